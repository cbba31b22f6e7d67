"""A formula's tree, from the library's parser."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import formualizer
from formualizer import TokenSubType, TokenType

from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.sheets.formulas.budget import over_limit
from soundstage_replicas.services.google.drive.sheets.formulas.functions.lacking import LACKING
from soundstage_replicas.services.google.drive.sheets.formulas.values import ERRORS

Node = dict[str, Any]  # as ASTNode.to_dict gives it

ERROR_LITERAL = "ERROR.LITERAL"  # a call that stands for one, since the tree does not tell #N/A from "#N/A"

_OF_EXCEL = {" ", ",", "@", "#"}  # operators


@lru_cache(maxsize=64)
def parse(formula: str) -> Node | None:
    """None if Sheets cannot read it."""
    try:
        text = _respelled(formula) if "#" in formula or ";" in formula else formula
        tree: Node = formualizer.parse(text).to_dict()
    except (formualizer.TokenizerError, formualizer.ParserError, UnicodeError) as error:
        if "(max " in str(error):
            raise over_limit("one can have 72 levels of brackets and 256 of operators") from None
        return None
    nodes = list(_nodes(tree))
    if any(it.get("operator") in _OF_EXCEL for it in nodes):
        return None
    for it in nodes:
        if (name := function_name(it)) in LACKING:
            raise Lacking(f"The function {name}")
        if it.get("reference", "").endswith("]"):
            raise Lacking("A reference to a table")
    return tree


def function_name(node: Node) -> str | None:
    """In capitals, if it is a call by name. With a space before its bracket, the library reads that as a reference."""
    name: str | None = node.get("name") or node.get("callee", {}).get("reference")
    return name and name.upper()


def _nodes(tree: Node) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += [node[it] for it in ("left", "right", "operand", "callee") if it in node]
        waiting += [it for row in (node.get("args", ()), *node.get("rows", ())) for it in row]


def _respelled(formula: str) -> str:
    """Sheets takes a semicolon between arguments, and rows of an array that have different numbers of parts."""
    texts, opened = ["="], []
    for token in formualizer.tokenize(formula).tokens():
        text = token.value
        if token.subtype == TokenSubType.Open:
            opened.append(token.token_type)
        elif token.subtype == TokenSubType.Close:
            opened.pop()
        if token.subtype == TokenSubType.Error:
            text = f'{ERROR_LITERAL}("{text.upper()}")' if text.upper() in ERRORS.values() else "@0"
        elif token.token_type == TokenType.Array:
            text = "{{" if token.subtype == TokenSubType.Open else "}}"
        elif text == ";":
            text = "};{" if opened[-1:] == [TokenType.Array] else ","
        texts.append(text)
    return "".join(texts)
