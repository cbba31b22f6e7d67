"""Making, reading and changing whole spreadsheets."""

from collections.abc import Sequence
from functools import partial

from pydantic import Field

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import Lacking, invalid_argument
from soundstage_replicas.services.google.common.field_masks import EVERYTHING, parse_fields
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.batches import apply_each
from soundstage_replicas.services.google.drive.files.creating import insert_file
from soundstage_replicas.services.google.drive.kinds import SPREADSHEET
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets import building, data_filters, ranges, views
from soundstage_replicas.services.google.drive.sheets.api import Args, Body, editing, opened, route
from soundstage_replicas.services.google.drive.sheets.copying import copy_sheet, unused_title
from soundstage_replicas.services.google.drive.sheets.limits import READS_A_PART
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.requests import HANDLERS
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_COMMENTS = "COMMENTS_VIEW_MODE_INCLUDED"


class Spreadsheet(Body):
    properties: Json = Field({}, description="SpreadsheetProperties, such as `title`.")
    sheets: list[Json] = Field([], description="Each a Sheet.")
    named_ranges: list[Json] = []
    developer_metadata: list[Json] = []
    data_sources: list[Json] = []


class BatchUpdateSpreadsheetRequest(Body):
    requests: list[Json] = Field([], description="Each a Request, such as `{addSheet: AddSheetRequest}`.")
    include_spreadsheet_in_response: bool = False
    response_ranges: list[str] = []
    response_include_grid_data: bool = False
    comments_view_mode: str = ""


class GetSpreadsheetByDataFilterRequest(Body):
    data_filters: list[Json] = []
    include_grid_data: bool = False
    comments_view_mode: str = ""


class CopySheetToAnotherSpreadsheetRequest(Body):
    destination_spreadsheet_id: str = ""


class BatchUpdateSpreadsheetResponse(Body):
    pass


class SheetProperties(Body):
    pass


class Get(Args):
    ranges: list[str] = []
    include_grid_data: bool = False
    exclude_tables_in_banded_ranges: bool = False
    comments_view_mode: str = ""


class OfSheet(Args):
    sheet_id: int


@route("spreadsheets.create", "POST spreadsheets", Spreadsheet)
def create(call: Call, body: Spreadsheet) -> Json:
    refuse_others({"dataSources": body.data_sources}, (), "spreadsheet")
    file = insert_file(call, body.properties.get("title") or "Untitled spreadsheet", SPREADSHEET)
    with editing(call, file["id"]) as book:
        building.build(book, body.plain())
    return _view(call, book, (), with_cells=any("data" in it for it in body.sheets))


@route("spreadsheets.get", "GET spreadsheets/{spreadsheetId}", Spreadsheet)
def get(call: Call, args: Get) -> Json:
    _check_comments(args.comments_view_mode)
    book = opened(call, args.spreadsheet_id)
    return _view(call, book, [ranges.named(book, it) for it in args.ranges], with_cells=args.include_grid_data)


@route("spreadsheets.getByDataFilter", "POST spreadsheets/{spreadsheetId}:getByDataFilter", Spreadsheet)
def get_by_filter(call: Call, args: Args, body: GetSpreadsheetByDataFilterRequest) -> Json:
    _check_comments(body.comments_view_mode)
    book = opened(call, args.spreadsheet_id)
    found = [where for it in body.data_filters for where in data_filters.cells_of(book, it)]
    return _view(call, book, found, with_cells=body.include_grid_data)


@route("spreadsheets.batchUpdate", "POST spreadsheets/{spreadsheetId}:batchUpdate", BatchUpdateSpreadsheetResponse)
def batch_update(call: Call, args: Args, body: BatchUpdateSpreadsheetRequest) -> Json:
    _check_comments(body.comments_view_mode)
    with editing(call, args.spreadsheet_id) as book:
        replies = apply_each(body.requests, HANDLERS, partial(_apply, book), oneof="kind")
    reply: Json = {"spreadsheetId": book.file["id"], "replies": replies}
    if body.include_spreadsheet_in_response:
        wanted = [ranges.named(book, it) for it in body.response_ranges]
        reply["updatedSpreadsheet"] = views.spreadsheet(book, wanted, with_cells=body.response_include_grid_data)
    return reply


@route("spreadsheets.sheets.copyTo", "POST spreadsheets/{spreadsheetId}/sheets/{sheetId}:copyTo", SheetProperties)
def copy_to(call: Call, args: OfSheet, body: CopySheetToAnotherSpreadsheetRequest) -> Json:
    source = opened(call, args.spreadsheet_id)
    sheet = source.sheet(args.sheet_id)
    if not body.destination_spreadsheet_id:
        raise invalid_argument("Invalid destinationSpreadsheetId []")
    with editing(call, body.destination_spreadsheet_id) as book:
        return views.sheet_properties(copy_sheet(source, sheet, book, unused_title(book, f"Copy of {sheet.title}")))


def _view(call: Call, book: Workbook, wanted: Sequence[Range], *, with_cells: bool) -> Json:
    """Where there is a field mask, that alone says whether cells are wanted."""
    fields = dict(call.request.query).get("fields")
    mask = parse_fields(fields, Spreadsheet) if fields else EVERYTHING
    return views.spreadsheet(book, wanted, with_cells=with_cells or bool(fields), mask=mask)


def _check_comments(view_mode: str) -> None:
    if view_mode == _COMMENTS:
        raise Lacking("Reading comments through Sheets' API")


def _apply(book: Workbook, kind: str, body: Json) -> Json | None:
    book.work.read(READS_A_PART)
    return HANDLERS[kind](book, body)
