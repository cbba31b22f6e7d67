"""Requests about banding and conditional formats."""

from functools import partial

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import objects, ranges
from soundstage_replicas.services.google.drive.sheets.areas import area_of
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.requests.marks import add_mark, delete_mark, update_mark
from soundstage_replicas.services.google.drive.sheets.requests.registry import needed, request
from soundstage_replicas.services.google.drive.sheets.shapes import public, stored
from soundstage_replicas.services.google.drive.sheets.views import object_view
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range

request("deleteBanding")(partial(delete_mark, "bandedRange", "bandedRangeId"))


@request("addBanding")
def add_banding(book: Workbook, body: Json) -> Json:
    given = needed(body, "bandedRange")
    sheet, area = ranges.located(book, given.get("range"))
    if not given.keys() & {"rowProperties", "columnProperties"}:
        raise invalid_argument("At least one of rowProperties or columnProperties must be specified.")
    if any(area.overlaps(area_of(it["spec"]["range"])) for it in book.objects("bandedRange", sheet)):
        raise invalid_argument(
            "You cannot add alternating background colors to a range that already has alternating background colors."
        )
    return {"bandedRange": add_mark(book, "bandedRange", given)}


@request("updateBanding")
def update_banding(book: Workbook, body: Json) -> None:
    update_mark(book, "bandedRange", needed(body, "bandedRange"), body.get("fields"))


@request("addConditionalFormatRule")
def add_conditional_format_rule(book: Workbook, body: Json) -> None:
    sheet, spec = _rule(book, body)
    rules = book.objects("conditionalFormat", sheet)
    rules.insert(max(body.get("index", 0), 0), objects.add(book, "conditionalFormat", sheet, spec))
    _renumber(book, rules)


@request("updateConditionalFormatRule")
def update_conditional_format_rule(book: Workbook, body: Json) -> Json:
    index, view = body.get("index", 0), partial(public, "ConditionalFormatRule")
    if "rule" in body:
        sheet, spec = _rule(book, body)
        old = _rules_with(book, sheet, index)[index]
        book.db.update(old, spec=spec)
        return {"newRule": view(spec), "oldRule": view(old["spec"])} | ({"newIndex": index} if index else {})
    to = body.get("newIndex", 0)
    rules = _rules_with(book, book.sheet(body.get("sheetId", 0)), index, to)
    rules.insert(to, rules.pop(index))
    book.db.update(rules[to], position=to)
    _renumber(book, rules)
    return {
        name: it for name, it in (("newRule", view(rules[to]["spec"])), ("newIndex", to), ("oldIndex", index)) if it
    }


@request("deleteConditionalFormatRule")
def delete_conditional_format_rule(book: Workbook, body: Json) -> Json:
    index = body.get("index", 0)
    book.db.delete(rule := _rules_with(book, book.sheet(body.get("sheetId", 0)), index)[index])
    return {"rule": object_view(book, rule)}


def _rule(book: Workbook, body: Json) -> tuple[Sheet, Json]:
    spec = stored("ConditionalFormatRule", needed(body, "rule"))
    places = [ranges.located(book, it) for it in spec.get("ranges", ())]
    if len({it.sheet.key for it in places}) != 1:
        raise invalid_argument("A rule must have at least one range, and all must be on the same grid.")
    if "gradientRule" not in spec and "type" not in spec.get("booleanRule", {}).get("condition", {}):
        raise invalid_argument("Either a booleanRule with a condition or a gradientRule is required.")
    return places[0].sheet, spec | {"ranges": [grid_range(it.sheet, it.clipped) for it in places]}


def _rules_with(book: Workbook, sheet: Sheet, *indexes: int) -> list[Row]:
    rules = book.objects("conditionalFormat", sheet)
    for index in (it for it in indexes if not 0 <= it < len(rules)):
        raise invalid_argument(f"No conditional format on sheet: {sheet.id} at index: {index}")
    return rules


def _renumber(book: Workbook, rules: list[Row]) -> None:
    moved = [(position, it) for position, it in enumerate(rules) if it["position"] != position]
    book.work.write(2 * len(moved))
    with book.db.automatic():
        for position, it in moved:
            book.db.update(it, position=position)
