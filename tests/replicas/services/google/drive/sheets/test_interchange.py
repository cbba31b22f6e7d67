import random
import time
import zipfile
from datetime import date, datetime
from io import BytesIO

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.formula import ArrayFormula

from soundstage_replicas.services.google.drive.sheets.interchange.model import CSV, TSV, XLSX, Page, PageCell
from soundstage_replicas.services.google.drive.sheets.interchange.reading import read
from soundstage_replicas.services.google.drive.sheets.interchange.writing import EXPORTS, WRITTEN, write

TODAY = date(2026, 3, 2)
SHEET = "xl/worksheets/sheet1.xml"
TABLE = 'Name,Due,Paid\n"Café, ""Ltd""\nParis",2020-01-01,$5\n\n,,=C2\n'
STYLE = {
    "numberFormat": {"type": "DATE", "pattern": "yyyy-mm-dd"},
    "backgroundColor": {"red": 1, "green": 0.8, "blue": 0},
    "borders": {"top": {"style": "DASHED", "color": {"red": 0, "green": 0, "blue": 1}}},
    "horizontalAlignment": "CENTER",
    "verticalAlignment": "MIDDLE",
    "wrapStrategy": "WRAP",
    "textFormat": {"fontFamily": "Georgia", "fontSize": 14, "bold": True, "underline": True},
}


def contents(data, media_type=CSV, max_cells=1000):
    return {place: it.formula or it.value for place, it in read(data, media_type, TODAY, max_cells)[0].cells.items()}


def page_of(*rows, title="Data"):
    cells = {(r, c): PageCell(it, shown=str(it)) for r, row in enumerate(rows) for c, it in enumerate(row) if it != ""}
    return Page(title, cells)


def saved(book):
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def edited(old, new, part=SHEET):
    """A small workbook with one change to its XML."""
    file = BytesIO()
    with zipfile.ZipFile(BytesIO(write([page_of(["a", 1])], XLSX))) as source, zipfile.ZipFile(file, "w") as archive:
        assert old in source.read(part)
        for name in source.namelist():
            xml = source.read(name)
            archive.writestr(name, xml.replace(old, new) if name == part else xml, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def test_a_text_file_reads_the_same_however_it_was_saved():
    expected = {(0, 0): "Name", (0, 1): "Due", (0, 2): "Paid", (1, 1): 43831, (1, 2): 5, (3, 2): "=C2"}
    expected[1, 0] = 'Café, "Ltd"\nParis'
    split_by = {it: TABLE.replace(",", it).replace(f"é{it}", "é,") for it in ";\t|"}
    texts = [TABLE.rstrip(), split_by[";"], split_by["\t"], f"sep=|\r\n{split_by['|']}"]
    texts += [TABLE.replace("\n", it) for it in ("\r", "\r\n", "\r\r\n")]
    for data in [*map(str.encode, texts), *map(TABLE.encode, ("utf-8-sig", "utf-16", "cp1252"))]:
        assert contents(data) == expected, data
    assert contents(split_by["\t"].encode(), TSV) == expected


def test_a_field_keeps_the_format_of_its_spelling():
    cell = PageCell(0.125, None, "12.50%", {"numberFormat": {"type": "PERCENT", "pattern": "0.00%"}})
    assert read(b"12.5%", CSV, TODAY, 1) == [Page("", {(0, 0): cell})]
    assert read(b"", CSV, TODAY, 1) == [Page("")]


def test_marks_in_text_are_not_taken_for_syntax():
    assert contents(b"Tags\nx;y\nz")[1, 0] == "x;y"
    assert contents(b"Name,Tags\na,x;y;z")[1, 1] == "x;y;z"
    assert contents(b'"Big" Al\t"5\n', TSV) == {(0, 0): '"Big" Al', (0, 1): '"5'}


def test_a_bad_text_file_is_refused_with_its_cause():
    for data, cause in [
        (b'a\n"b,c\nd', "line 2 is never closed"),
        (b"1," * 1001, "more than 1,000 cells"),
        (b"x" * 50_001, "50,000 characters"),
        (b"x" * 200_000, "50,000 characters"),
        (b"," * 20_000 + b"x", "outside a sheet"),
        (b"PK\x03\x04", "not text"),
    ]:
        with pytest.raises(ValueError, match=cause):
            contents(data)


def test_csv_and_tsv_hold_what_the_first_sheet_shows():
    pages = [page_of(["a1", 'x,"y"'], [], ["two\nlines"]), page_of(["other"])]
    pages[0].cells[9, 9] = PageCell(format=STYLE)
    assert write(pages, CSV) == b'a1,"x,""y"""\r\n,\r\n"two\nlines",'
    assert write(pages, TSV) == b'a1\tx,"y"\r\n\t\r\ntwo lines\t'
    assert write([page_of(["a"], [], ["b"])], CSV) == b"a\r\n\r\nb"
    assert write([Page("Blank")], CSV) == b""


def test_zipped_html_has_a_safe_page_for_each_sheet():
    archive = zipfile.ZipFile(BytesIO(write([page_of(["<b>"], title="../a"), Page(".._a")], "application/zip")))
    assert archive.namelist() == [".._a.html", ".._a_.html"]
    assert b"<td>&lt;b&gt;</td>" in archive.read(".._a.html")


def test_a_workbook_comes_back_as_it_was_written():
    cells = {
        (0, 0): PageCell(43831, None, "2020-01-01", STYLE, note="Ask <Priya>"),
        (1, 0): PageCell(True, None, "TRUE"),
        (1, 1): PageCell(2.5, '=IFS(A2,2.5,TRUE,"_xlfn.")', "2.5"),
        (1, 2): PageCell("ab", '=TEXTJOIN("",TRUE,"a","b")', "ab"),
        (5, 5): PageCell(format={"textFormat": {"italic": True}}),
    }
    pages = [Page("Old", is_hidden=True), Page("Q1 & Q2", cells, 1, 2, merges=[(2, 0, 4, 3)])]
    assert read(write(pages, XLSX), XLSX, TODAY, 100) == pages


def test_any_text_stays_text_in_a_workbook():
    chance = random.Random(26)
    words = [*"=+'\"<>& \n\r\t\x01\x1f\ufffeé😀1", "<r>", "</r>", "_x0041_", "{=A1}", "http://a.example", "#N/A"]
    texts = ["".join(chance.choices(words, k=chance.randint(1, 4))) for _ in range(300)] + ["<r>&</r>", "x" * 50_000]
    cells = read(write([page_of(texts)], XLSX), XLSX, TODAY, 1000)[0].cells
    assert [(it.value, it.formula) for it in cells.values()] == [(it, None) for it in texts]


def test_another_reader_sees_results_and_titles_that_excel_allows():
    formula = "=SUM('Q1/Q2'!A2:A)&\"'Q1/Q2'!\x01\""
    pages = [Page("Q1/Q2", {(0, 0): PageCell(6, formula, "6", note="\x01")}), Page("q1q2"), Page("x" * 40)]
    data = write(pages, XLSX)
    book = openpyxl.load_workbook(BytesIO(data))
    assert book.sheetnames == ["Q1Q2", "q1q2 2", "x" * 31]
    assert book.active["A1"].value == "=SUM('Q1Q2'!A2:A1048576)&\"'Q1/Q2'!\ufffd\""
    assert openpyxl.load_workbook(BytesIO(data), data_only=True).active["A1"].value == 6


def test_exports_do_not_depend_on_the_clock(monkeypatch):
    pages = [Page("Data", {(0, 0): PageCell(1, None, "1", STYLE, note="n")})]
    first = [write(pages, it) for it in WRITTEN]
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert [write(pages, it) for it in WRITTEN] == first
    assert b">2000-01-01T" in zipfile.ZipFile(BytesIO(write(pages, XLSX))).read("docProps/core.xml")
    assert set(WRITTEN) < set(EXPORTS)


def test_workbooks_of_other_programs():
    book = openpyxl.Workbook()
    book.epoch = MAC_EPOCH
    wrapped = '=IFERROR(__xludf.DUMMYFUNCTION("SPLIT(B1,"&"""i"")"),"r")'
    book.active.append([datetime(2020, 1, 1, 6), CellRichText("ri", "ch"), "007", wrapped])
    book.active.append([ArrayFormula("A2:B2", "=_xlfn._xlws.SORT(A1:B1)"), "spilled"])
    assert contents(saved(book), XLSX) == {
        (0, 0): 43831.25,
        (0, 1): "rich",
        (0, 2): "007",
        (0, 3): '=SPLIT(B1,"i")',
        (1, 0): "=ARRAYFORMULA(SORT(A1:B1))",
    }
    shared = b'<c r="C1"><f t="shared" si="0" ref="C1:D1">B1*2</f></c><c r="D1"><f t="shared" si="0"/></c></row>'
    assert contents(edited(b"</row>", shared), XLSX)[0, 3] == "=C1*2"


def test_what_a_sheet_only_declares_costs_nothing():
    assert contents(edited(b'ref="A1:B1"', b'ref="A1:XFD1048576"'), XLSX) == {(0, 0): "a", (0, 1): 1}
    merged = edited(b"</sheetData>", b'</sheetData><mergeCells><mergeCell ref="A1:I1000000"/></mergeCells>')
    assert read(merged, XLSX, TODAY, 10)[0].merges == [(0, 0, 1_000_000, 9)]


def test_a_bad_workbook_is_refused_with_its_cause():
    for data, cause in [
        (b"a,b", "no XLSX workbook"),
        (write([Page("Data")], "application/zip"), "no XLSX workbook"),
        (b"\xd0\xcf\x11\xe0", "password"),
        (edited(b"</row>", b""), "damaged"),
        (edited(b"<v>1</v>", b"<v>one</v>"), "damaged"),
        (edited(b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet'), "document type"),
        (edited(b"</row>", b" " * 34_000_000), "unzipped"),
        (edited(b"</row>", b"<a/>" * 2_000_001), "XML elements"),
        (edited(b"</row>", b"<a/>" * 200_001), "besides its cells"),
        (edited(b"</row>", b"<c><v>1</v></c>" * 1000 + b"</row>"), "more than 1,000 cells"),
        (edited(b'r="B1"', b'r="XFD1048576"'), "outside a sheet"),
    ]:
        with pytest.raises(ValueError, match=cause):
            contents(data, XLSX)
