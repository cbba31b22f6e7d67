"""The references in a formula's text. Whatever else it has stays as it was written."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from soundstage_replicas.services.google.drive.sheets.areas import (
    END,
    MAX_COLUMNS,
    Area,
    column_name,
    column_number,
    quoted,
)

Change = Callable[[str | None, Area], tuple[str | None, Area] | None]

BROKEN = "#REF!"

_CORNER = r"(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)0*([1-9][0-9]{0,8}))?"
_REFERENCE = re.compile(rf"((?:'(?:[^']|'')+'|[^'!:\[\]]+)!)?({_CORNER}(?:(:){_CORNER})?)")


class Line(NamedTuple):
    """A row or a column, from 0, with its dollar sign if it has one."""

    sign: str
    number: int


Ends = tuple[Line | None, Line | None]  # as a range gives them before and after its colon


class Reference(NamedTuple):
    """`prefix` is the title of its sheet and the exclamation mark, as they were written, and `cells` is the rest."""

    prefix: str
    cells: str
    rows: Ends
    columns: Ends

    @property
    def title(self) -> str | None:
        return self.prefix[1:-2].replace("''", "'") if self.prefix.startswith("'") else self.prefix[:-1] or None

    @property
    def area(self) -> Area:
        (top, bottom), (left, right) = _span(self.rows), _span(self.columns)
        return Area(top, left, bottom, right)

    def written(self, rows: Ends, columns: Ends) -> str:
        """Its cells, with those ends."""
        if (rows, columns) == (self.rows, self.columns):
            return self.cells
        first, last = (
            (f"{column.sign}{column_name(column.number)}" if column else "")
            + (f"{row.sign}{row.number + 1}" if row else "")
            for row, column in zip(rows, columns, strict=True)
        )
        return f"{first}:{last}" if ":" in self.cells or first != last else first


@lru_cache(maxsize=1024)
def parse_reference(text: str) -> Reference | None:
    """None if it is something else, such as a name."""
    if not (found := _REFERENCE.fullmatch(text)):
        return None
    first = found.group(3, 4, 5, 6)
    corners = first, found.group(8, 9, 10, 11) if found[7] else first
    left, right = (Line(sign, column_number(name)) if name else None for sign, name, _, _ in corners)
    top, bottom = (Line(sign, int(number) - 1) if number else None for _, _, sign, number in corners)
    is_range = (left and right) or (top and bottom) if found[7] else left and top
    return Reference(found[1] or "", found[2], (top, bottom), (left, right)) if is_range else None


def shifted(formula: str, rows: int, columns: int) -> str:
    """As when it is copied that far down and to the right."""

    def shift(it: Reference) -> str:
        down, across = _moved(it.rows, rows), _moved(it.columns, columns)
        is_outside = min(*_span(down), *_span(across)) < 0 or any(it and it.number >= MAX_COLUMNS for it in across)
        return BROKEN if is_outside else it.prefix + it.written(down, across)

    return _replaced(formula, shift)


def rewritten(formula: str, change: Change) -> str:
    """`change` maps each reference: its sheet's title, if it gives one, and its area. None makes it #REF!."""

    def rewrite(it: Reference) -> str:
        if not (changed := change(old_title := it.title, it.area)):
            return BROKEN
        title, area = changed
        prefix = it.prefix if title == old_title else "" if title is None else f"{quoted(title)}!"
        return prefix + it.written(_fitted(it.rows, area.top, area.bottom), _fitted(it.columns, area.left, area.right))

    return _replaced(formula, rewrite)


def renamed(formula: str, old: str, new: str) -> str:
    """With a named range's `new` name."""
    pieces = list(_pieces(formula))
    pieces[1::2] = [new if it.casefold() == old.casefold() else it for it in pieces[1::2]]
    return "".join(pieces)


def _replaced(formula: str, replace: Callable[[Reference], str]) -> str:
    pieces = list(_pieces(formula))
    pieces[1::2] = [replace(found) if (found := parse_reference(it)) else it for it in pieces[1::2]]
    return "".join(pieces)


@lru_cache(maxsize=256)
def _pieces(formula: str) -> tuple[str, ...]:
    """Every second one is a reference or a name. What cannot be read has none."""
    import formualizer

    data, cuts = formula.encode(errors="replace"), [0]
    try:
        tokens = formualizer.tokenize(data.decode()).tokens()
    except formualizer.TokenizerError:
        return (formula,)
    for token in tokens:
        if token.subtype == formualizer.TokenSubType.Range:
            cuts += token.start, token.end  # in bytes
    return tuple(data[start:end].decode() for start, end in zip(cuts, [*cuts[1:], len(data)], strict=True))


def _span(ends: Ends) -> tuple[int, int]:
    first, last = ends
    if first and last:
        return min(first.number, last.number), max(first.number, last.number) + 1
    return given.number if (given := first or last) else 0, END


def _moved(ends: Ends, by: int) -> Ends:
    first, last = (Line("", it.number + by) if it and not it.sign else it for it in ends)
    return (last, first) if first and last and first.number > last.number and by else (first, last)


def _fitted(ends: Ends, start: int, end: int) -> Ends:
    if _span(ends) == (start, end):
        return ends
    first, last = ends
    low, high = Line(first.sign if first else "", start), Line(last.sign if last else "", end - 1)
    if end != END:
        return low, high
    return (low, None) if first or last else ends  # whole columns stay whole
