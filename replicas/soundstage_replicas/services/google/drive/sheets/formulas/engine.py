"""The library, formualizer, which calculates. It sees only expressions, and copies of what they read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import formualizer

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets.areas import Area, cell_name
from soundstage_replicas.services.google.drive.sheets.formulas.budget import (
    CHARACTERS_A_STEP,
    SCANNED_A_STEP,
    Budget,
    over_limit,
)
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Range
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    TOO_LONG,
    Array,
    Error,
    Rows,
    Scalar,
    format_of,
    with_format,
)
from soundstage_replicas.services.google.drive.sheets.limits import MAX_CELL_CHARACTERS

_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384  # of the library's sheets
_MAX_NESTING = 20  # well within what the library parses
_SHORT = 16  # rows. A taller range is kept for the next formula
_STEPS_A_CALL = 3

_KINDS = {"NULL_VALUE": "Null", "DIVIDE_BY_ZERO": "Div", "VALUE": "Value", "REF": "Ref", "NAME": "Name", "NUM": "Num"}
_KINDS |= {"N_A": "Na", "ERROR": "Error"}
_TYPES = {kind: name for name, kind in _KINDS.items()}
_MESSAGES = {
    "DIVIDE_BY_ZERO": "Evaluation of function {} caused a divide by zero error.",
    "NUM": "Function {} has a parameter or a result that is out of range.",
    "N_A": "Function {} has no value for these parameters.",
    "REF": "Function {} has a parameter that is out of bounds.",
}


class Code(NamedTuple):
    """An expression for the library. It has one value unless it stands for a range.

    Attributes:
        name: Of its outermost function.
        format: The NumberFormat that its result gets.
        errors: By their types, those that it may pass on. The library drops their messages.
    """

    text: str
    name: str = ""
    is_number: bool = False
    format: Json | None = None
    errors: Mapping[str, Error] = {}
    depth: int = 0


@dataclass
class _Copy:
    """Rows in one of the library's sheets, with the first format and the first error of each type, and their rows."""

    sheet: str
    top: int = 0
    height: int = 0
    characters: int = 0
    format: tuple[int, Json | None] | None = None
    errors: dict[str, tuple[int, Error]] = field(default_factory=dict)


class Engine:
    """It serves one round of recalculation, in which a range that has been read does not change."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._given: list[object] = []
        self._kept: list[object] = []
        self._tall: dict[object, _Copy] = {}
        self._arrays: dict[Array, _Copy] = {}
        self._used = 0
        config = formualizer.EvaluationConfig()
        config.enable_parallel = False
        mode = formualizer.WorkbookMode.Ephemeral
        self._book = formualizer.Workbook(config=formualizer.WorkbookConfig(mode=mode, eval_config=config))
        self._book.set_temporal_egress("serial")
        self._book.add_sheet("formula")
        self._book.add_sheet("scratch")
        given, kept = self._given, self._kept
        self._book.register_function("GIVEN", lambda index: given[int(index)], deterministic=False)
        # A cell would turn a blank into 0, and spill an array.
        self._book.register_function("KEEP", kept.append, deterministic=False)

    def start_formula(self) -> None:
        self._given.clear()
        self._arrays.clear()
        self._used = 0

    def code(self, name: str, arguments: Sequence[Scalar | Array | Code], layout: str = "") -> Code:
        """A call of the library's function, or with a `layout` such as `{}+{}` of its operator."""
        codes = [self.operand(it) for it in arguments]
        texts = [it.text for it in codes]
        text = f"({layout.format(*texts)})" if layout else f"{name}({','.join(texts)})"
        errors = {kind: error for it in reversed(codes) for kind, error in it.errors.items()}
        return Code(text, name, errors=errors, depth=1 + max((it.depth for it in codes), default=0))

    def call(self, name: str, *arguments: Scalar | Array) -> Scalar | Array:
        return self.result(self.code(name, arguments))

    def value(self, code: Code) -> Scalar:
        result = self.result(code)
        return result.at(0, 0) if isinstance(result, Array) else result

    def result(self, code: Code) -> Scalar | Array:
        self._budget.spend(_STEPS_A_CALL)
        self._kept.clear()
        self._book.set_formula("formula", 1, 1, f"=KEEP({code.text})")
        outcome = self._book.evaluate_cell("formula", 1, 1)
        found = self._kept[0] if self._kept else outcome
        if not isinstance(found, list):
            return self._scalar(found, code)
        if not (found and found[0]):
            return Error("N_A", _MESSAGES["N_A"].format(code.name))
        self._budget.make_array(len(found) * len(found[0]))
        return Array([[self._scalar(it, code) for it in row] for row in found])

    def operand(self, term: Scalar | Array | Code) -> Code:
        if isinstance(term, Code):
            return term if term.depth < _MAX_NESTING else self.operand(self.value(term))
        if isinstance(term, Array):
            return self._range(term)
        if isinstance(term, bool):
            return Code(str(term).upper())
        if isinstance(term, float):
            return Code(f"({float(term)!r})", is_number=True, format=format_of(term))
        if isinstance(term, str):
            self._budget.spend(len(term) / SCANNED_A_STEP)
        self._given.append(_for_library(term))
        return Code(f"GIVEN({len(self._given) - 1})", errors={term.type: term} if isinstance(term, Error) else {})

    def expect_pattern(self, pattern: Scalar, among: Array) -> None:
        """The library may compare each character of a pattern with each of a text."""
        if isinstance(pattern, str) and ("*" in pattern or "?" in pattern):
            self._budget.spend(len(pattern) * self._copy(among).characters / 10 / SCANNED_A_STEP)

    def _copy(self, array: Array) -> _Copy:
        return self._of_tall(array) if isinstance(array, Range) and array.height > _SHORT else self._of_other(array)

    def _range(self, array: Array) -> Code:
        copy = self._copy(array)
        self._budget.spend((array.size + copy.characters * array.height / copy.height / 20) / SCANNED_A_STEP)
        area = Area.at(copy.top, 0, array.height, array.width)
        return Code(
            f"{copy.sheet}!{cell_name((area.top, 0))}:{cell_name((area.bottom - 1, area.right - 1))}",
            format=copy.format[1] if copy.format and copy.format[0] < array.height else None,
            errors={kind: error for kind, (row, error) in copy.errors.items() if row < array.height},
        )

    def _of_tall(self, cells: Range) -> _Copy:
        """Ranges that differ only in their ends, as those of a running total do, share one."""
        key = cells.sheet.key, cells.area.top, cells.area.left, cells.area.right, cells.view
        if key not in self._tall:
            self._budget.spend(30)
            self._tall[key] = _Copy(f"tall_{len(self._tall)}")
            self._book.add_sheet(self._tall[key].sheet)
        copy = self._tall[key]
        self._budget.expect_array(cells.size)
        cells.cells.read(cells.sheet.key, cells.area)
        if cells.height > copy.height:
            self._budget.make_array((cells.height - copy.height) * cells.width)
            self._extend(copy, cells.rows_from(copy.height))
        return copy

    def _of_other(self, array: Array) -> _Copy:
        if array not in self._arrays:
            rows = array.rows
            self._arrays[array] = _Copy("scratch", self._used)
            self._extend(self._arrays[array], rows)
            self._used += array.height
        return self._arrays[array]

    def _extend(self, copy: _Copy, rows: Rows) -> None:
        if copy.top + copy.height + len(rows) > _MAX_ROWS or len(rows[0]) > _MAX_COLUMNS:
            raise over_limit(f"the ranges of one formula can have {_MAX_ROWS} rows and {_MAX_COLUMNS} columns")
        characters = 0
        for row, values in enumerate(rows, copy.height):
            for it in values:
                if isinstance(it, str):
                    characters += len(it)
                elif isinstance(it, float):
                    copy.format = copy.format or (row, format_of(it))
                elif isinstance(it, Error):
                    copy.errors.setdefault(it.type, (row, it))
        data = [[_for_library(it) for it in row] for row in rows]
        while data and copy.sheet != "scratch" and all(it is None for it in data[-1]):  # it has never held any
            data.pop()
        self._budget.spend(_STEPS_A_CALL + (1 + len(data) / 3) * len(rows[0]) + characters / CHARACTERS_A_STEP)
        if data:
            self._book.set_values_batch(copy.sheet, copy.top + copy.height + 1, 1, data)
        copy.height += len(rows)
        copy.characters += characters

    def _scalar(self, found: Any, code: Code) -> Scalar:
        if isinstance(found, dict):
            return _error(found["kind"], code)
        if isinstance(found, str):
            self._budget.spend(len(found) / CHARACTERS_A_STEP)
            return found if len(found) <= MAX_CELL_CHARACTERS else TOO_LONG
        if found is None or isinstance(found, bool):
            return found
        return with_format(float(found), code.format) if math.isfinite(found) else _error("Num", code)


def _error(kind: str, code: Code) -> Error:
    if kind == "NImpl":
        raise Lacking(f"This use of the function {code.name}")
    name = _TYPES.get(kind, "N_A")
    message = _MESSAGES.get(name, "Function {} has a parameter that is not valid.").format(code.name)
    return code.errors.get(name) or Error(name, message)


def _for_library(value: Scalar) -> object:
    return {"type": "Error", "kind": _KINDS[value.type]} if isinstance(value, Error) else value
