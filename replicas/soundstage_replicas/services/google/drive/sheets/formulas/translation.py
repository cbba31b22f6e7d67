"""Turning a formula of Sheets into expressions for the library, which follows Excel.

Arithmetic and ordinary calls become one expression. A part whose value decides what comes next (a condition, an array,
a reference, text that must become a number) is calculated first, and its value takes its place. That also lets the
size of every array and text be checked before it is made.
"""

import math
from collections.abc import Mapping
from functools import partial

from soundstage_replicas.services.google.drive.sheets.areas import Area
from soundstage_replicas.services.google.drive.sheets.formulas.budget import CHARACTERS_A_STEP, MAX_DEPTH, over_limit
from soundstage_replicas.services.google.drive.sheets.formulas.cells import Cells, Range
from soundstage_replicas.services.google.drive.sheets.formulas.engine import Engine
from soundstage_replicas.services.google.drive.sheets.formulas.evaluation import Evaluation, Lambda, Term
from soundstage_replicas.services.google.drive.sheets.formulas.functions import (  # noqa: F401
    arrays,
    criteria,
    dates,
    library,
    logic,
    lookups,
    numbers,
    texts,
)
from soundstage_replicas.services.google.drive.sheets.formulas.functions.signatures import FUNCTIONS
from soundstage_replicas.services.google.drive.sheets.formulas.precedents import Place
from soundstage_replicas.services.google.drive.sheets.formulas.references import parse_reference
from soundstage_replicas.services.google.drive.sheets.formulas.syntax import ERROR_LITERAL, Node, function_name, parse
from soundstage_replicas.services.google.drive.sheets.formulas.values import (
    ERRORS,
    UNREADABLE,
    Array,
    Error,
    Failure,
    Scalar,
    characters,
    failure,
)

Names = Mapping[str, Term]  # of LET and LAMBDA, in capitals

_INFIX = {"+": "ADD", "-": "MINUS", "*": "MULTIPLY", "/": "DIVIDE", "^": "POW", "&": "CONCAT"}
_INFIX |= {"=": "EQ", "<>": "NE", "<": "LT", "<=": "LTE", ">": "GT", ">=": "GTE"}
_UNARY = {"-": "UMINUS", "+": "UPLUS", "%": "UNARY_PERCENT"}


def evaluate(formula: str, place: Place, cells: Cells, engine: Engine) -> Scalar | Array:
    """An array has more than one cell."""
    cells.budget.spend(len(formula) / 20)
    if not (tree := parse(formula)):
        return UNREADABLE
    engine.start_formula()
    run = Evaluation(place, cells, engine)
    result = run.settled(_Translation(run).term(tree, {}))
    # A range that is only named does not spill, though one that a function gives does.
    if not isinstance(result, Array) or result.size == 1 or tree["node_type"] == "Reference":
        return run.one(result)
    return Array(result.rows)


class _Translation:
    def __init__(self, run: Evaluation) -> None:
        self._run, self._depth = run, 0

    def term(self, node: Node, names: Names, is_array: bool = False) -> Term:
        run, was_array = self._run, self._run.is_array
        run.budget.spend(1)
        if self._depth >= MAX_DEPTH:
            raise over_limit(f"calls can be nested {MAX_DEPTH} deep")
        self._depth, run.is_array = self._depth + 1, is_array or was_array
        try:
            term = self._term(node, names)
            if isinstance(term, Array) and not isinstance(term, Range):
                # One long text in each cell costs nothing to make, but whatever takes the array may copy each.
                run.budget.spend(term.size / 50 + characters(term.rows) / CHARACTERS_A_STEP)
        except Failure as failed:
            return failed.error
        else:
            return term
        finally:
            self._depth, run.is_array = self._depth - 1, was_array

    def _term(self, node: Node, names: Names) -> Term:
        match node["node_type"]:
            case "Literal":
                return _literal(node["value"])
            case "Reference":
                text = node["reference"]
                return names[text.upper()] if text.upper() in names else lookups.resolved(self._run, text)
            case "UnaryOp":
                return self._run.apply(FUNCTIONS[_UNARY[node["operator"]]], [self.term(node["operand"], names)])
            case "BinaryOp":
                return self._operation(node, names)
            case "Array":
                rows = [[self._run.array(self.term(it, names)) for it in row] for row in node["rows"]]
                return arrays.literal(self._run, rows)
            case "Function" | "Call":
                return self._call(node, names)
        return None  # an argument that is left out

    def _operation(self, node: Node, names: Names) -> Term:
        """A long sum leans to the left, and is no deeper for that."""
        chain = []
        while node["node_type"] == "BinaryOp":
            chain.append(node)
            node = node["left"]
        left = self.term(node, names)
        for it in reversed(chain):
            operands = [left, self.term(it["right"], names)]
            is_range = it["operator"] == ":"
            left = (
                self._between(*operands) if is_range else self._run.apply(FUNCTIONS[_INFIX[it["operator"]]], operands)
            )
        return left

    def _between(self, first: Term, last: Term) -> Term:
        if not (isinstance(first, Range) and isinstance(last, Range)):
            return next(
                (it for it in (first, last) if isinstance(it, Error)), Error("N_A", "Argument must be a range.")
            )
        if last.sheet not in (first.sheet, self._run.sheet):
            return Error("REF", "A range cannot span sheets.")
        corners = *map(min, first.area[:2], last.area[:2]), *map(max, first.area[2:], last.area[2:])
        return self._run.cells.range(first.sheet, Area(*corners))

    def _call(self, node: Node, names: Names) -> Term:
        name, nodes = function_name(node), node["args"]
        if name is None or isinstance(names.get(name), Lambda):
            called = self.term(node["callee"], names) if name is None else names[name]
            if not isinstance(called, Lambda):
                return called if isinstance(called, Error) else UNREADABLE
            return called.call(*[self.term(it, names) for it in nodes])
        if name in ("LET", "LAMBDA"):
            return self._let(nodes, names) if name == "LET" else self._lambda(nodes, names)
        if name == ERROR_LITERAL and (kind := _kind_of_error(nodes)):
            return Error(kind, "Reference does not exist." if kind == "REF" else "")
        if not (function := FUNCTIONS.get(name)):
            return Error("NAME", f"Unknown function: '{name}'.")
        arguments = [
            partial(self.term, it, names) if kind == "_" else self.term(it, names, kind == "a")
            for kind, it in zip(function.parameters(len(nodes)), nodes, strict=True)
        ]
        return self._run.apply(function, arguments)

    def _let(self, nodes: list[Node], names: Names) -> Term:
        if len(nodes) < 3 or not len(nodes) % 2:
            raise failure("N_A", "Wrong number of arguments to LET. Expected names with values, and an expression.")
        names = dict(names)
        for name, node in zip(nodes[:-1:2], nodes[1::2], strict=True):
            names |= {_name(name, "LET"): self._bound(self.term(node, dict(names)))}
            self._run.budget.spend(len(names) / 100)
        return self.term(nodes[-1], names)

    def _lambda(self, nodes: list[Node], names: Names) -> Lambda:
        if not nodes:
            raise failure("N_A", "Wrong number of arguments to LAMBDA. Expected at least 1 arguments.")
        parameters = [_name(it, "LAMBDA") for it in nodes[:-1]]

        def call(*arguments: Term) -> Term:
            self._run.budget.spend(1 + (len(names) + len(parameters)) / 10)
            if len(arguments) != len(parameters):
                counts = f"Expected {len(parameters)} arguments, but received {len(arguments)} arguments."
                return Error("N_A", f"Wrong number of arguments to call following LAMBDA function. {counts}")
            return self.term(nodes[-1], {**names, **dict(zip(parameters, map(self._bound, arguments), strict=True))})

        return Lambda(call)

    def _bound(self, term: Term) -> Term:
        """It is calculated once, however often its name is used."""
        return term if isinstance(term, Lambda) else self._run.settled(term)


def _literal(value: bool | float | str) -> Scalar:
    if isinstance(value, bool | str):
        return value
    return float(value) if math.isfinite(value) else Error("NUM", "Numeric value is greater than 1.79769E+308.")


def _kind_of_error(nodes: list[Node]) -> str | None:
    return next((kind for kind, text in ERRORS.items() if nodes and nodes[0].get("value") == text), None)


def _name(node: Node, function: str) -> str:
    if "reference" not in node or parse_reference(node["reference"]):
        raise failure("VALUE", f"An argument of function {function} is not a valid name.")
    return str(node["reference"]).upper()
