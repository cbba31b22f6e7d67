"""Reading and writing the values of ranges."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.batches import part
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets import data_filters, ranges, reshaping
from soundstage_replicas.services.google.drive.sheets.api import Args, editing, opened, route
from soundstage_replicas.services.google.drive.sheets.appending import table_in
from soundstage_replicas.services.google.drive.sheets.areas import COLUMNS, ROWS, Area, Position, column_name
from soundstage_replicas.services.google.drive.sheets.entering import bounds, put_values
from soundstage_replicas.services.google.drive.sheets.methods import value_messages as m
from soundstage_replicas.services.google.drive.sheets.moved_rows import clear_cells
from soundstage_replicas.services.google.drive.sheets.objects import check_editable
from soundstage_replicas.services.google.drive.sheets.ranges import Band, Range
from soundstage_replicas.services.google.drive.sheets.rendering import Rendering
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_VALUES = "spreadsheets/{spreadsheetId}/values"

Options = m.Update | m.BatchUpdateValuesRequest


class Written(NamedTuple):
    where: Range  # from the start of the range that was asked for
    positions: Sequence[Position]
    major_dimension: str
    echoed: Range  # what `updatedData` gives


@route("spreadsheets.values.get", f"GET {_VALUES}/{{range}}", m.ValueRange)
def get(call: Call, args: m.Get) -> Json:
    book = opened(call, args.spreadsheet_id)
    return _rendering(args).value_range(book, ranges.named(book, args.range))


@route("spreadsheets.values.batchGet", f"GET {_VALUES}:batchGet", m.BatchGetValuesResponse)
def batch_get(call: Call, args: m.BatchGet) -> Json:
    book = opened(call, args.spreadsheet_id)
    return _reply(book, valueRanges=[_rendering(args).value_range(book, ranges.named(book, it)) for it in args.ranges])


@route(
    "spreadsheets.values.batchGetByDataFilter",
    f"POST {_VALUES}:batchGetByDataFilter",
    m.BatchGetValuesByDataFilterResponse,
)
def batch_get_by_filter(call: Call, args: Args, body: m.BatchGetValuesByDataFilterRequest) -> Json:
    book, matched = opened(call, args.spreadsheet_id), dict[Range, list[Json]]()
    for it in body.data_filters:
        for where in data_filters.cells_of(book, it):
            matched.setdefault(where._replace(area=where.clipped), []).append(it)
    found = [
        {"valueRange": _rendering(body).value_range(book, where), "dataFilters": it} for where, it in matched.items()
    ]
    return _reply(book, valueRanges=found)


@route("spreadsheets.values.update", f"PUT {_VALUES}/{{range}}", m.UpdateValuesResponse)
def update(call: Call, args: m.Update, body: m.ValueRange) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        written = _write(book, _agreed_range(book, args.range, body), body.plain(), args)
    return _reply(book, **_update_reply(book, written, args))


@route("spreadsheets.values.append", f"POST {_VALUES}/{{range}}:append", m.AppendValuesResponse)
def append(call: Call, args: m.Append, body: m.ValueRange) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        where = _agreed_range(book, args.range, body)
        table = table_in(where)
        start = Area.at(table.bottom, table.left) if table else Area.at(*where.area[:2])
        if args.insert_data_option == "INSERT_ROWS" and (given := _by_position(body.plain(), start)):
            above = start.top - 1 if table else None
            reshaping.insert(book, Band(where.sheet, ROWS, start.top, bounds(given).bottom), like=above)
        written = _write(book, Range(where.sheet, start), body.plain(), args)
    updates = _reply(book, **_update_reply(book, written, args))
    return _reply(book, tableRange=table and where.sheet.a1(table), updates=updates)


@route("spreadsheets.values.batchUpdate", f"POST {_VALUES}:batchUpdate", m.BatchUpdateValuesResponse)
def batch_update(call: Call, args: Args, body: m.BatchUpdateValuesRequest) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        _is_typed(body)
        written = []
        for index, it in enumerate(body.data):
            with part(f"data[{index}]"):
                written.append(_write(book, ranges.named(book, it.get("range", "")), it, body))
    return _reply(book, **_totals(written), responses=[_reply(book, **_update_reply(book, it, body)) for it in written])


@route(
    "spreadsheets.values.batchUpdateByDataFilter",
    f"POST {_VALUES}:batchUpdateByDataFilter",
    m.BatchUpdateValuesByDataFilterResponse,
)
def batch_update_by_filter(call: Call, args: Args, body: m.BatchUpdateValuesByDataFilterRequest) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        _is_typed(body)
        written = []
        for index, it in enumerate(body.data):
            with part(f"data[{index}]"):
                found = data_filters.cells_of(book, it.get("dataFilter", {}))
                written += [(_write(book, where, it, body), it["dataFilter"]) for where in found]
    responses = [_update_reply(book, it, body) | {"dataFilter": data_filter} for it, data_filter in written]
    return _reply(book, **_totals([it for it, _ in written]), responses=responses)


@route("spreadsheets.values.clear", f"POST {_VALUES}/{{range}}:clear", m.ClearValuesResponse)
def clear(call: Call, args: m.Clear, body: m.ClearValuesRequest) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        return _reply(book, clearedRange=_clear(book, ranges.named(book, args.range)))


@route("spreadsheets.values.batchClear", f"POST {_VALUES}:batchClear", m.BatchClearValuesResponse)
def batch_clear(call: Call, args: Args, body: m.BatchClearValuesRequest) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        cleared = []
        for index, it in enumerate(body.ranges):
            with part(f"range[{index}]"):
                cleared.append(_clear(book, ranges.named(book, it)))
        return _reply(book, clearedRanges=cleared)


@route(
    "spreadsheets.values.batchClearByDataFilter", f"POST {_VALUES}:batchClearByDataFilter", m.BatchClearValuesResponse
)
def batch_clear_by_filter(call: Call, args: Args, body: m.BatchClearValuesByDataFilterRequest) -> Json:
    with editing(call, args.spreadsheet_id) as book:
        found = [where for it in body.data_filters for where in data_filters.cells_of(book, it)]
        return _reply(book, clearedRanges=[_clear(book, it) for it in found])


def _rendering(options: m.Reading | m.BatchGetValuesByDataFilterRequest) -> Rendering:
    return Rendering(options.value_render_option, options.date_time_render_option, options.major_dimension)


def _reply(book: Workbook, **fields: Any) -> Json:
    return {"spreadsheetId": book.file["id"], **{name: it for name, it in fields.items() if it}}


def _agreed_range(book: Workbook, text: str, body: m.ValueRange) -> Range:
    where = ranges.named(book, text)
    if body.range and body.range != text and ranges.named(book, body.range) != where:
        raise invalid_argument(f"Request range[{text[:200]}] does not match value's range[{body.range[:200]}]")
    return where


def _is_typed(options: Options) -> bool:
    if options.value_input_option not in ("RAW", "USER_ENTERED"):
        raise invalid_argument("'valueInputOption' is required but not specified")
    return options.value_input_option == "USER_ENTERED"


def _by_position(value_range: Json, start: Area) -> dict[Position, Any]:
    """A null leaves its cell alone."""
    found, is_by_column = {}, value_range.get("majorDimension") == COLUMNS
    for line, values in enumerate(value_range.get("values", ())):
        for at, value in enumerate(values):
            if isinstance(value, list | dict):
                raise invalid_argument(f"Invalid values[{line}][{at}]: {_as_protobuf(value)}"[:2000])
            if value is not None:
                found[(start.top + at, start.left + line) if is_by_column else (start.top + line, start.left + at)] = (
                    value
                )
    return found


def _as_protobuf(value: Any, depth: int = 0) -> str:
    """A value as Google's errors quote it. A large one is cut short."""
    pad = "  " * depth
    if not isinstance(value, list | dict):
        kind = {str: "string", bool: "bool", type(None): "null"}.get(type(value), "number")
        return f"{pad}{kind}_value: {'NULL_VALUE' if value is None else json.dumps(value, ensure_ascii=False)}\n"
    most = 20 if depth < 4 else 0
    if isinstance(value, list):
        items = (f"{pad}  values {{\n{_as_protobuf(it, depth + 2)}{pad}  }}\n" for it in value[:most])
        return f"{pad}list_value {{\n{''.join(items)}{pad}}}\n"
    items = (
        f'{pad}  fields {{\n{pad}    key: "{key}"\n'
        f"{pad}    value {{\n{_as_protobuf(it, depth + 3)}{pad}    }}\n{pad}  }}\n"
        for key, it in list(value.items())[:most]
    )
    return f"{pad}struct_value {{\n{''.join(items)}{pad}}}\n"


def _write(book: Workbook, where: Range, value_range: Json, options: Options) -> Written:
    """One cell is an anchor from which the values spread. Any other range is a bound."""
    (sheet, area), is_typed = where, _is_typed(options)
    given = _by_position(value_range, area)
    for row, column in (it for it in given if area.size > 1 and not area.has(it)):
        past = f"row [{row + 1}]" if row >= area.bottom else f"column [{column_name(column)}]"
        raise invalid_argument(f"Requested writing within range [{sheet.a1(area)}], but tried writing to {past}")
    put_values(book, sheet, given, is_typed=is_typed)
    reached = Area(*area[:2], *bounds(given)[2:]) if given else Area.at(*area[:2])
    echoed = where if area.size > 1 else Range(sheet, reached)
    return Written(Range(sheet, reached), list(given), value_range.get("majorDimension", ROWS), echoed)


def _update_reply(book: Workbook, written: Written, options: Options) -> Json:
    rows, columns = (len({it[at] for it in written.positions}) for at in (0, 1))
    counts = {"updatedRows": rows, "updatedColumns": columns, "updatedCells": len(written.positions)}
    reply: Json = {"updatedRange": written.where.sheet.a1(written.where.area), **(counts if rows else {})}
    if options.include_values_in_response:
        forms = options.response_value_render_option, options.response_date_time_render_option
        reply["updatedData"] = Rendering(*forms, written.major_dimension).value_range(book, written.echoed)
    return reply


def _totals(written: Sequence[Written]) -> Json:
    cells = {(it.where.sheet.key, *position) for it in written for position in it.positions}
    return {
        "totalUpdatedRows": len({(sheet, row) for sheet, row, _ in cells}),
        "totalUpdatedColumns": len({(sheet, column) for sheet, _, column in cells}),
        "totalUpdatedCells": len(cells),
        "totalUpdatedSheets": len({sheet for sheet, _, _ in cells}),
    }


def _clear(book: Workbook, where: Range) -> str:
    check_editable(book, *where)
    clear_cells(where.sheet, where.area)
    return where.a1
