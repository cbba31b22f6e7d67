"""Requests about named ranges."""

import re

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.areas import parse_area
from soundstage_replicas.services.google.drive.sheets.following import rewrite_formulas
from soundstage_replicas.services.google.drive.sheets.formulas.references import renamed
from soundstage_replicas.services.google.drive.sheets.requests.marks import add_mark, delete_mark, update_mark
from soundstage_replicas.services.google.drive.sheets.requests.registry import needed, request
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_NAME = re.compile(r"[^\W\d][\w.]{0,249}")


@request("addNamedRange")
def add_named_range(book: Workbook, body: Json) -> Json:
    given = needed(body, "namedRange")
    _check_name(book, given.get("name", ""))
    book.changed.is_reshaped = True
    return {"namedRange": add_mark(book, "namedRange", given)}


@request("updateNamedRange")
def update_named_range(book: Workbook, body: Json) -> None:
    given = needed(body, "namedRange")
    old = objects.existing(book, "namedRange", given.get("namedRangeId"))["spec"]["name"]
    new = given.get("name", "") if ("name",) in TYPES.mask("NamedRange", body.get("fields")) else old
    if new.casefold() != old.casefold():
        _check_name(book, new)
    update_mark(book, "namedRange", given, body.get("fields"))
    rewrite_formulas(book, lambda home, formula: renamed(formula, old, new) if new != old else formula)


@request("deleteNamedRange")
def delete_named_range(book: Workbook, body: Json) -> None:
    delete_mark("namedRange", "namedRangeId", book, body)
    book.changed.is_reshaped = True


def _check_name(book: Workbook, name: str) -> None:
    if not _NAME.fullmatch(name) or parse_area(name) or name.lower() in ("true", "false"):
        raise invalid_argument("The name given to this range is invalid.")
    if name.casefold() in book.named_ranges():
        raise invalid_argument(f"Cannot add named range with name {name}, a named range with that name already exists.")
