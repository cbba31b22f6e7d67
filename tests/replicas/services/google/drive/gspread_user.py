"""Calls every public method of gspread's three classes, and checks what each one did."""

import functools
import inspect
import io
import re

import gspread
import openpyxl
import pypdfium2
import pytest
from gspread.exceptions import APIError, SpreadsheetNotFound
from gspread.utils import Dimension, ExportFormat, PasteType, ValidationConditionType

SAM, PRIYA = "sam@tillhaven.example", "priya@tillhaven.example"
ROWS = [["Item", "Count", "Price"], ["Tea", 3, 2.5], ["Café", 1, 4], ["Buns", 12, 0.75]]
TYPED = {"value_input_option": "USER_ENTERED"}
uncalled = set()


def watch(kind):
    def noting(method):
        @functools.wraps(method)
        def noted(*args, **options):
            uncalled.discard(method)
            return method(*args, **options)

        uncalled.add(method)
        return noted

    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith("_"):
            setattr(kind, name, noting(method))


def filled(book, title):
    sheet = book.add_worksheet(title, 10, 5)
    sheet.update(ROWS)
    return sheet


def stored(sheet, cells="A1:E5"):
    """The sheet as the server has it, since gspread changes its own copy too."""
    asked = {"ranges": f"'{sheet.title}'!{cells}", "includeGridData": True}
    return sheet.spreadsheet.fetch_sheet_metadata(asked)["sheets"][0]


def stored_cell(sheet, label):
    return stored(sheet, label)["data"][0]["rowData"][0]["values"][0]


def reading(book):
    sheet = filled(book, "Sam's stock")
    sheet.update_acell("D2", "=B2*C2")
    sheet.update_cell(1, 4, "Total")
    assert (sheet.acell("D2").value, sheet.cell(2, 4, "FORMULA").value) == ("7.5", "=B2*C2")
    assert sheet.get_all_records()[0] == {"Item": "Tea", "Count": 3, "Price": 2.5, "Total": 7.5}
    assert sheet.get_all_values()[3] == sheet.get_values("A1:D4")[3] == ["Buns", "12", "0.75", ""]
    assert (sheet.row_values(3), sheet.col_values(2, "UNFORMATTED_VALUE")) == (["Café", "1", "4"], ["Count", 3, 1, 12])
    assert sheet.get("A1:B2", major_dimension="COLUMNS") == [["Item", "Tea"], ["Count", "3"]]
    assert sheet.batch_get(["A2", "B3:C3", "E9"]) == [[["Tea"]], [["1", "4"]], []]
    assert (len(sheet.get_all_cells()), sheet.expand("A1")[1]) == (50, ["Tea", "3", "2.5", "7.5"])
    assert (sheet.find("Café").address, len(sheet.findall(re.compile("^T")))) == ("A3", 2)


def writing(book):
    sheet = filled(book, "Writing")
    cells = sheet.range("A2:B2")
    cells[0].value, cells[1].value = "Mint", 9
    sheet.update_cells(cells)
    sheet.batch_update([{"range": "C2", "values": [["$1,200.50"]]}, {"range": "C3", "values": [["5%"]]}], **TYPED)
    assert sheet.get("A2:C3", value_render_option="UNFORMATTED_VALUE") == [["Mint", 9, 1200.5], ["Café", 1, 0.05]]
    assert sheet.append_row(["Jam", 2])["updates"]["updatedRange"] == "Writing!A5:B5"
    sheet.append_rows([["Oil", "=B5+1"], ["Rye", "2026-03-02"]], insert_data_option="INSERT_ROWS", **TYPED)
    sheet.insert_row(["Top"], 2)
    sheet.insert_rows([["One"], ["Two"]], 3, inherit_from_before=True)
    sheet.insert_cols([["Key", "k"]], 1)
    assert (sheet.row_values(2), sheet.acell("C9", "FORMULA").value) == (["k", "Top"], "=C8+1")
    sheet.delete_rows(2, 4)
    sheet.delete_columns(1)
    sheet.delete_dimension(Dimension.cols, 3)
    sheet.batch_clear(["A2:B4"])
    assert sheet.get() == [["Item", "Count"], [], [], [], ["Jam", "2"], ["Oil", "3"], ["Rye", "2026-03-02"]]
    sheet.clear()
    assert sheet.get() == [[]]


def moving(book):
    sheet = filled(book, "Moving")
    sheet.freeze(rows=1, cols=1)
    sheet.sort((2, "des"))
    assert sheet.col_values(1) == ["Item", "Buns", "Tea", "Café"]
    sheet.sort((1, "asc"), range="A2:C4")
    sheet.copy_range("A2:B2", "D1", PasteType.values)
    sheet.cut_range("A4:C4", "A6")
    assert (sheet.row_values(1)[3:], sheet.col_values(1)) == (["Buns", "12"], ["Item", "Buns", "Café", "", "", "Tea"])
    sheet.resize(8, 6)
    sheet.add_rows(2)
    sheet.add_cols(1)
    size = {"rowCount": 10, "columnCount": 7, "frozenRowCount": 1, "frozenColumnCount": 1}
    assert stored(sheet)["properties"]["gridProperties"] == size
    with pytest.raises(APIError, match="exceeds grid limits"):
        sheet.get("Z99")


def formatting(book):
    sheet = filled(book, "Looks")
    sheet.format("A1:C1", {"textFormat": {"bold": True}})
    sheet.batch_format([{"range": "C2:C4", "format": {"numberFormat": {"type": "CURRENCY", "pattern": "$0.00"}}}])
    assert (stored_cell(sheet, "B1")["effectiveFormat"]["textFormat"]["bold"], sheet.acell("C3").value) == (
        True,
        "$4.00",
    )
    sheet.merge_cells("A2:B2")
    sheet.batch_merge([{"range": "A3:B3"}, {"range": "A4:B4"}])
    sheet.unmerge_cells("A3:B4")
    assert sheet.get_values("A2:C3", combine_merged_cells=True) == [["Tea", "Tea", "$2.50"], ["Café", "", "$4.00"]]
    sheet.add_validation("D2", ValidationConditionType.one_of_list, ["Yes", "No"], strict=True)
    assert stored_cell(sheet, "D2")["dataValidation"]["condition"]["type"] == "ONE_OF_LIST"
    sheet.update_tab_color("#FF0000")
    assert book.worksheet("Looks").get_tab_color() == "#FF0000"
    sheet.clear_tab_color()
    assert book.worksheet("Looks").get_tab_color() is None
    sheet.update_acell("E1", "A heading that needs a wider column than the usual one")
    sheet.columns_auto_resize(4, 5)
    sheet.rows_auto_resize(0, 2)
    assert stored(sheet, "E1")["data"][0]["columnMetadata"][0]["pixelSize"] > 100


def marking(book):
    sheet = filled(book, "Marks")
    sheet.insert_note("A1", "one")
    sheet.insert_notes({"B1": "two", "C1": "three"})
    sheet.update_note("A1", "first")
    sheet.update_notes({"A2": "below", "B2": "beside"})
    sheet.clear_note("C1")
    sheet.clear_notes(["B2"])
    assert [[*filter(None, it)] for it in sheet.get_notes()[:2]] == [["first", "two"], ["below"]]
    assert (sheet.get_note("B1"), sheet.get_note("C1")) == ("two", "")
    sheet.define_named_range("A2:A3", "Drinks")
    assert [it.value for it in book.named_range("Drinks")] == ["Tea", "Café"]
    sheet.delete_named_range(book.list_named_ranges()[0]["namedRangeId"])
    sheet.add_protected_range("A1:C1", [SAM], description="Headings")
    (protected,) = book.list_protected_ranges(sheet.id)
    sheet.delete_protected_range(protected["protectedRangeId"])
    assert (protected["description"], book.list_protected_ranges(sheet.id), book.list_named_ranges()) == (
        "Headings",
        [],
        [],
    )
    sheet.set_basic_filter("A1:C4")
    assert stored(sheet)["basicFilter"]["range"]["endRowIndex"] == 4
    sheet.clear_basic_filter()
    assert "basicFilter" not in stored(sheet)


def hiding(book):
    sheet = filled(book, "Hiding")

    def hidden():
        whole = stored(sheet)
        lines = (whole["data"][0][it][1].get("hiddenByUser") for it in ("rowMetadata", "columnMetadata"))
        groups = sheet.list_dimension_group_rows(), sheet.list_dimension_group_columns()
        return [
            *lines,
            *groups,
            whole["properties"].get("hidden"),
            whole["properties"]["gridProperties"].get("hideGridlines"),
        ]

    for method in (
        sheet.hide_rows,
        sheet.hide_columns,
        sheet.add_dimension_group_rows,
        sheet.add_dimension_group_columns,
    ):
        method(1, 3)
    sheet.hide()
    sheet.hide_gridlines()
    assert all(hidden())
    assert "Hiding" not in [it.title for it in book.worksheets(exclude_hidden=True)]
    for method in (
        sheet.unhide_rows,
        sheet.unhide_columns,
        sheet.delete_dimension_group_rows,
        sheet.delete_dimension_group_columns,
    ):
        method(1, 3)
    sheet.show()
    sheet.show_gridlines()
    assert not any(hidden())


def arranging(client):
    book, other = client.create("Arranged"), client.create("Other")
    first = book.sheet1
    first.update_title("First")
    book.values_update("First!A1", {"valueInputOption": "RAW"}, {"values": ROWS[:2]})
    book.values_append("First", {"valueInputOption": "RAW"}, {"values": ROWS[2:]})
    book.values_batch_update({"valueInputOption": "RAW", "data": [{"range": "A2", "values": [["Mint"]]}]})
    book.values_clear("A3")
    book.values_batch_clear(body={"ranges": ["A1"]})
    assert book.values_get("A:A")["values"] == [[], ["Mint"], [], ["Buns"]]
    assert book.values_batch_get(["B2", "C2"])["valueRanges"][1]["values"] == [["2.5"]]
    second, third = first.duplicate(new_sheet_name="Second"), book.duplicate_sheet(first.id, 2, 77, "Third")
    book.batch_update({"requests": [{"addSheet": {"properties": {"title": "Fourth"}}}]})
    book.reorder_worksheets([third, first, second])
    second.update_index(0)
    assert [it.title for it in book] == ["Second", "Third", "First", "Fourth"]
    book.del_worksheet(book.get_worksheet(0))
    book.del_worksheet_by_id(book.get_worksheet_by_id(77).id)
    assert [it.title for it in book] == ["First", "Fourth"]
    assert other.worksheet(first.copy_to(other.id)["title"]).get() == first.get()
    book.update_title("Rearranged")
    book.update_locale("en_GB")
    book.update_timezone("Europe/London")
    again = client.open("Rearranged")
    assert (again.id, again.locale, again.timezone) == (book.id, "en_GB", "Europe/London")
    for it in book, other:
        client.del_spreadsheet(it.id)
    with pytest.raises(SpreadsheetNotFound):
        client.open_by_key(book.id)


def converting(client):
    book = client.create("Imported")
    client.import_csv(book.id, 'Name,Sum\n"Zoë, Jr",=1+2\n')
    assert book.export(ExportFormat.CSV) == 'Name,Sum\r\n"Zoë, Jr",3'.encode()
    assert openpyxl.load_workbook(io.BytesIO(client.export(book.id, ExportFormat.EXCEL))).active["B2"].value == "=1+2"
    assert "Name | Sum\r\nZoë, Jr | 3" in pypdfium2.PdfDocument(book.export())[0].get_textpage().get_text_range()
    assert client.open_by_url(book.url).sheet1.get() == [["Name", "Sum"], ["Zoë, Jr", "3"]]
    book.update_drive_metadata()
    assert book.get_lastUpdateTime() == client.get_file_drive_metadata(book.id)["modifiedTime"] > book.creationTime
    client.del_spreadsheet(book.id)


def sharing(client, book):
    def roles(file_id):
        return {it.get("emailAddress", it["type"]): it["role"] for it in client.list_permissions(file_id)}

    priya = book.share(PRIYA, "user", "writer", email_message="Have a look").json()["id"]
    client.insert_permission(book.id, None, "anyone", "reader", with_link=True)
    client.remove_permission(book.id, "anyoneWithLink")
    book.share("tillhaven.example", "domain", "reader")
    assert (len(book.list_permissions()), len(book.remove_permissions("tillhaven.example"))) == (3, 1)
    assert roles(book.id) == {SAM: "owner", PRIYA: "writer"}
    copy = client.copy(book.id, "Copied")
    assert (roles(copy.id), copy.worksheet("Sam's stock").acell("D2").value) == ({SAM: "owner"}, "7.5")
    assert [it.id for it in client.openall("Copied")] == [it["id"] for it in client.list_spreadsheet_files("Copied")]
    copy.share(PRIYA, "user", "writer", notify=False)
    with pytest.raises(APIError, match="not replicated"):
        copy.transfer_ownership(priya)
    copy.accept_ownership(priya)
    assert roles(copy.id) == {SAM: "writer", PRIYA: "owner"}


for kind in gspread.Client, gspread.Spreadsheet, gspread.Worksheet:
    watch(kind)
client = gspread.service_account()
client.set_timeout(30)
book = client.create("Stock")
for part in reading, writing, moving, formatting, marking, hiding:
    part(book)
arranging(client)
converting(client)
sharing(client, book)
assert not uncalled, uncalled
