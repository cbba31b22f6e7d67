import pytest

from soundstage_replicas.services.google.drive import SERVICE
from soundstage_replicas.services.google.drive.sheets.formulas import budget
from soundstage_replicas.services.google.drive.sheets.requests import HANDLERS
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES
from tests.replicas.services.google.drive.sheets.ledger import by, grid, rows
from tests.support import google_types

RED, BOLD = {"red": 1}, {"userEnteredFormat": {"textFormat": {"bold": True}}}
RULE = {
    "ranges": [grid("C2:C4")],
    "booleanRule": {"condition": {"type": "NOT_BLANK"}, "format": {"backgroundColor": RED}},
}


def column(book, letter):
    return [it[0] if it else None for it in book.formulas(f"{letter}2:{letter}")]


@pytest.mark.parametrize("api", google_types.VERSIONS)
def test_the_types_are_those_that_google_publishes(api):
    ours, theirs = type(TYPES)(google_types.file_of(api), "").fields, google_types.published(api)
    shared = [
        (name, field) for name in ours.keys() & theirs.keys() for field in ours[name].keys() & theirs[name].keys()
    ]
    assert len(shared) > 500
    assert [it for it in shared if ours[it[0]][it[1]] != theirs[it[0]][it[1]] and "|" not in ours[it[0]][it[1]]] == []


def test_a_list_inside_a_list_counts_as_its_items(book):
    added = [{"addSheet": {"properties": {"title": it}}} for it in "ABC"]
    replies = book.call("POST", ":batchUpdate", {"requests": [[added[0], [added[1]]], [], added[2]]})["replies"]
    assert [it["addSheet"]["properties"]["title"] for it in replies] == ["A", "B", "C"]


def test_what_google_has_and_we_lack_is_a_gap(book):
    assert len(HANDLERS) >= 35
    for kind in TYPES.fields["Request"].keys() - HANDLERS.keys():
        assert book.refused(is_gap=True, **{kind: {}}) == f"The request {kind} is not replicated."
    book.refused(
        is_gap=True, repeatCell={"range": grid("A1"), "cell": {"pivotTable": {"source": grid("A:B")}}, "fields": "*"}
    )
    book.refused(is_gap=True, updateSpreadsheetProperties={"properties": {"locale": "de_DE"}, "fields": "locale"})
    assert 'Unknown name "paintSheet"' in book.refused(paintSheet={})
    assert (
        book.refused(repeatCell={"range": grid("A1"), "fields": "colour"})
        == "Invalid requests[0].repeatCell: Invalid field: colour"
    )


def test_references_follow_rows_columns_and_sheets(book):
    book.batch(
        addNamedRange={"namedRange": {"name": "Amounts", "range": grid("C2:C4")}}, mergeCells={"range": grid("A6:B6")}
    )
    book.batch(insertDimension={"range": rows(2, 4)}, deleteDimension={"range": rows(1, 2, "COLUMNS")})
    assert (column(book, "D"), "merges" in book.sheet()) == (["=B2*1.1", None, None, "=B5*1.1", "=B6*1.1"], False)
    assert book.call("GET")["namedRanges"][0]["range"] == {name: it for name, it in grid("B2:B6").items() if it}
    book.batch(updateSheetProperties={"properties": {"title": "All bills"}, "fields": "title"})
    assert book.formulas("Sums!B1") == [["=SUM('All bills'!B2:B6)"]]
    book.batch(moveDimension={"source": rows(4, 5), "destinationIndex": 2}, deleteDimension={"range": rows(5, 6)})
    assert (column(book, "D"), book.get("Sums!B1", "UNFORMATTED_VALUE")) == (["=B2*1.1", "=B3*1.1"], [[400]])
    book.batch(deleteSheet={"sheetId": 0})
    assert book.get("Sums!B1") == [["#REF!"]]


def test_a_sort_moves_formulas_and_formats_and_leaves_what_is_beside_it(book):
    book.put("G2", ["Beside"])
    book.batch(repeatCell={"range": grid("A2"), "cell": BOLD, "fields": "userEnteredFormat.textFormat.bold"})
    book.batch(sortRange={"range": grid("A2:E"), "sortSpecs": by(2)})
    assert [column(book, it) for it in "AEG"] == [
        ["INV-2", "INV-3", "INV-1"],
        ["=C2*1.1", "=C3*1.1", "=C4*1.1"],
        ["Beside"],
    ]
    assert (book.cell("A4")["userEnteredFormat"], "userEnteredFormat" in book.cell("A2")) == (
        BOLD["userEnteredFormat"],
        False,
    )
    book.put("H2", ["b"], [True], [10], [""], ["A"], [9])
    book.batch(sortRange={"range": grid("H2:H9"), "sortSpecs": by(7)})
    assert (column(book, "H"), column(book, "A")) == ([9, 10, "A", "b", True], ["INV-2", "INV-3", "INV-1"])


def test_cells_are_copied_cut_and_shifted(book):
    book.batch(copyPaste={"source": grid("E2"), "destination": grid("F2:F4")})
    book.batch(
        copyPaste={
            "source": grid("E2:E3"),
            "destination": grid("G2"),
            "pasteType": "PASTE_VALUES",
            "pasteOrientation": "TRANSPOSE",
        }
    )
    assert (column(book, "F"), [round(it) for it in book.formulas("G2:H2")[0]]) == (
        ["=D2*1.1", "=D3*1.1", "=D4*1.1"],
        [330, 110],
    )
    book.batch(cutPaste={"source": grid("C2:C4"), "destination": {"sheetId": 1, "rowIndex": 4}})
    assert (book.get("Sums!A5"), column(book, "C"), column(book, "E")[0]) == ([["$300.00"]], [], "=Sums!A5*1.1")
    book.batch(insertRange={"range": grid("A3:B3"), "shiftDimension": "ROWS"})
    assert (column(book, "A"), len(column(book, "D"))) == (["INV-1", None, "INV-2", "INV-3"], 3)
    book.batch(deleteRange={"range": grid("A2:B3"), "shiftDimension": "ROWS"})
    assert column(book, "B") == ["Alder", "Cedar"]
    book.batch(autoFill={"sourceAndDestination": {"source": grid("F4"), "dimension": "ROWS", "fillLength": 1}})
    assert column(book, "F")[-1] == "=D5*1.1"
    book.refused(is_gap=True, autoFill={"range": grid("D2:D9")})


def test_text_is_replaced_trimmed_split_and_pasted(book):
    counts = book.batch(
        findReplace={"find": r"inv-(\d)", "replacement": "No. $1", "searchByRegex": True, "allSheets": True}
    )
    assert counts == {"valuesChanged": 3, "rowsChanged": 3, "sheetsChanged": 1, "occurrencesChanged": 3}
    assert (
        book.batch(findReplace={"find": "1.1", "replacement": "2", "sheetId": 0, "includeFormulas": True})[
            "formulasChanged"
        ]
        == 3
    )
    assert book.batch(findReplace={"find": "birc", "replacement": "", "sheetId": 0, "matchEntireCell": True}) == {}
    book.batch(pasteData={"coordinate": {"rowIndex": 4}, "data": 'No. 1,"  a;  b "\nNo. 5,7', "delimiter": ","})
    assert book.batch(trimWhitespace={"range": grid("B:B")}) == {"cellsChangedCount": 1}
    book.batch(textToColumns={"source": grid("B5"), "delimiterType": "SEMICOLON"})
    assert book.formulas("A5:C6") == [["No. 1", "a", "b"], ["No. 5", 7]]
    assert book.batch(deleteDuplicates={"range": grid("A2:E"), "comparisonColumns": [rows(0, 1, "COLUMNS")]}) == {
        "duplicatesRemovedCount": 1
    }
    assert (column(book, "A"), column(book, "E")[0]) == (["No. 1", "No. 2", "No. 3", "No. 5"], "=C2*2")


def test_a_mask_sets_or_clears_only_what_it_names(book):
    book.batch(
        repeatCell={
            "range": grid("C:C"),
            "cell": {"userEnteredFormat": {"backgroundColor": RED}},
            "fields": "userEnteredFormat.backgroundColor",
        }
    )
    book.batch(updateBorders={"range": grid("C2:C3"), "innerHorizontal": {"style": "SOLID"}})
    own = book.cell("C2")["userEnteredFormat"]
    assert (own["backgroundColorStyle"], own["numberFormat"]["type"], list(own["borders"])) == (
        {"rgbColor": RED},
        "CURRENCY",
        ["bottom"],
    )
    assert book.cell("C900")["userEnteredFormat"]["backgroundColor"] == RED
    assert len(book.env.steps()[0].statements) < 10
    book.batch(
        updateCells={
            "range": grid("C2:C3"),
            "rows": [{"values": [{"userEnteredValue": {"numberValue": 5}}]}],
            "fields": "userEnteredValue",
        }
    )
    assert book.get("C2:C4") == [["$5.00"], [], ["$200.00"]]
    book.batch(updateCells={"range": grid("C2"), "fields": "userEnteredFormat"})
    assert (book.get("C2"), "userEnteredFormat" in book.cell("C2")) == ([["5"]], False)
    book.batch(appendCells={"rows": [{"values": [{"userEnteredValue": {"stringValue": "=x"}}]}], "fields": "*"})
    book.batch(setDataValidation={"range": grid("A5"), "rule": {"condition": {"type": "BOOLEAN"}}})
    assert (book.cell("A5")["effectiveValue"], book.cell("A5")["dataValidation"]) == (
        {"stringValue": "=x"},
        {"condition": {"type": "BOOLEAN"}},
    )


def test_a_sheets_objects_are_kept_changed_copied_and_deleted(book):
    view = book.batch(addFilterView={"filter": {"range": grid("A:E")}})["filter"]["filterViewId"]
    band = book.batch(addBanding={"bandedRange": {"range": grid("A1:E4"), "rowProperties": {"firstBandColor": RED}}})[
        "bandedRange"
    ]
    spec = {"pieChart": {"series": {"sourceRange": {"sources": [grid("C2:C4")]}}}}
    chart = book.batch(
        addChart={"chart": {"spec": spec, "position": {"overlayPosition": {"anchorCell": {"rowIndex": 8}}}}}
    )["chart"]["chartId"]
    book.batch(
        addConditionalFormatRule={"rule": RULE},
        updateFilterView={"filter": {"filterViewId": view, "title": "Mine"}, "fields": "title"},
        updateChartSpec={"chartId": chart, "spec": spec | {"title": "Shares"}},
        setBasicFilter={"filter": {"range": grid("A1:E4"), "criteria": {"1": {"hiddenValues": ["Alder"]}}}},
        addDimensionGroup={"range": rows(1, 3)},
        updateDimensionGroup={
            "dimensionGroup": {"range": rows(1, 3), "depth": 1, "collapsed": True},
            "fields": "collapsed",
        },
        duplicateSheet={"sourceSheetId": 0, "newSheetId": 7, "insertSheetIndex": 2},
    )
    copy = book.sheet(2)
    assert (copy["filterViews"][0]["title"], copy["charts"][0]["spec"]["title"]) == ("Mine", "Shares")
    assert copy["conditionalFormats"][0]["ranges"] == [grid("C2:C4", 7)]
    lines = book.call("GET", ranges="A1:A4", fields="sheets.data.rowMetadata")["sheets"][0]["data"][0]["rowMetadata"]
    assert [sorted(it.keys() - {"pixelSize"}) for it in lines] == [
        [],
        ["hiddenByUser"],
        ["hiddenByFilter", "hiddenByUser"],
        [],
    ]
    book.batch(
        deleteFilterView={"filterId": view},
        deleteBanding={"bandedRangeId": band["bandedRangeId"]},
        deleteEmbeddedObject={"objectId": chart},
        deleteConditionalFormatRule={"index": 0},
        clearBasicFilter={},
        deleteDimensionGroup={"range": rows(1, 3)},
    )
    assert list(book.sheet()) == ["properties"]


def test_limits_are_met_at_once_and_nothing_of_the_batch_stays(book):
    first = {"addSheet": {}}
    assert "10000000 cells" in book.refused(**first, appendDimension={"dimension": "ROWS", "length": 400_000})
    book.batch(appendDimension={"dimension": "ROWS", "length": 300_000})
    assert "too large" in book.refused(
        **first, repeatCell={"range": {}, "cell": {"userEnteredValue": {"numberValue": 1}}, "fields": "*"}
    )
    assert "too large" in book.refused(**first, copyPaste={"source": grid("A1"), "destination": {}})
    assert "all the rows" in book.refused(**first, deleteDimension={"range": {"dimension": "ROWS"}})
    assert len(book.call("GET")["sheets"]) == 2


def test_update_cells_does_not_make_the_grid_grow(book):
    two = {"rows": [{"values": [{"note": "a"}, {"note": "b"}]}], "fields": "note"}
    for place in {"start": {"columnIndex": 25}}, {"range": grid("Z1:AA1")}:
        assert book.refused(updateCells=two | place).endswith("column: 26, beyond the last requested column of: 25")
    outside = book.refused(updateCells=two | {"start": {"rowIndex": 1000}})
    assert outside.endswith("GridCoordinate.rowIndex[1000] is after last row in grid[999]")
    assert book.refused(deleteSheet={"sheetId": 5}).endswith("No sheet with id: 5")


def test_only_a_group_that_starts_the_sheet_moves_the_toggles(book):
    book.batch(addDimensionGroup={"range": rows(1, 3, "COLUMNS")})
    book.batch(addDimensionGroup={"range": rows(0, 2)})
    assert [it for it in book.sheet()["properties"]["gridProperties"] if "Control" in it] == ["rowGroupControlAfter"]


def test_inner_tabs_are_trimmed_and_duplicates_go_by_value(book):
    book.put("Sums!A1", ["a\t\n b"], ["A B"], ["$5"], [5], [0.1], [0.1 + 1e-12])
    sums = book.sheet(1)["properties"]["sheetId"]
    book.batch(trimWhitespace={"range": grid("A:A", sums)}, deleteDuplicates={"range": grid("A:A", sums)})
    assert book.formulas("Sums!A:A") == [["a b"], [5], [0.1], [0.1 + 1e-12]]


def test_a_run_gives_a_cell_its_link_until_the_text_is_replaced(book):
    runs = [{"format": {"link": {"uri": "https://a.example"}}}]
    cell = {"userEnteredValue": {"stringValue": "here"}, "textFormatRuns": runs}
    book.batch(updateCells={"range": grid("G1"), "rows": [{"values": [cell]}], "fields": "*"})
    assert book.cell("G1")["hyperlink"] == "https://a.example"
    book.put("G1", ["there"])
    assert not book.cell("G1").keys() & {"hyperlink", "textFormatRuns"}


def test_each_range_of_a_batch_counts_as_work(book):
    assert "too large" in book.refusal("POST", "/values:batchClear", {"ranges": ["Z9"] * 30_001})


def test_the_requests_of_a_batch_share_its_steps_of_calculation(monkeypatch, book):
    monkeypatch.setattr(budget, "MAX_STEPS", 2000)
    sorts = [{"sortRange": {"range": grid("A2:E4"), "sortSpecs": by(0, it)}} for it in ("DESCENDING", "ASCENDING")]
    book.call("POST", ":batchUpdate", {"requests": sorts})
    assert "2000 steps" in book.refusal("POST", ":batchUpdate", {"requests": sorts * 100})


def test_a_model_can_look_up_a_request_by_its_name():
    described = SERVICE.loaded_api.describe_type
    assert described("repeatCell") == "sheets: RepeatCellRequest {cell: CellData, fields: string, range: GridRange}"
    assert [it.split()[:2] for it in described("Link").split("\n\n")] == [["sheets:", "Link"], ["docs:", "Link"]]
