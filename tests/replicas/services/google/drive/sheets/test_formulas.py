import random
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from soundstage_replicas.plugin import Database, Ids
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking
from soundstage_replicas.services.google.drive.schema import SCHEMA
from soundstage_replicas.services.google.drive.sheets.areas import ROWS, Area, cell_name, parse_area
from soundstage_replicas.services.google.drive.sheets.formats.display import shown
from soundstage_replicas.services.google.drive.sheets.formats.entry import parse_entry
from soundstage_replicas.services.google.drive.sheets.formulas.recalculation import recalculate
from soundstage_replicas.services.google.drive.sheets.grid import Cell
from soundstage_replicas.services.google.drive.sheets.styles import Styles
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range
from tests.replicas.services.google.drive.sheets.ledger import grid, rows

NOW = datetime(2026, 3, 2, 5, 30, tzinfo=UTC)
DATA = [
    ["Name", "Amount", "Due", "Price", "Paid"],
    ["Ann", "10", "2026-03-02", "$1.50", "TRUE"],
    ["Bob", "20", "2026-03-10", "$2.50", "FALSE"],
    ["ann", "30", "2026-03-20", "$3.00"],
    ["Cleo", "40", "2026-04-01", "$4.00"],
]
LINES = (Path(__file__).parent / "formula_answers.txt").read_text(encoding="utf-8").splitlines()
ANSWERS = {formula: answer.strip() for formula, _, answer in (it.partition(" ->") for it in LINES if it[:1] == "=")}


class Spreadsheet:
    """Each write is a request of its own."""

    def __init__(self, rows=20, columns=12):
        self.db, self.now, self.ids = Database(SCHEMA), NOW, Ids("seed", 0)
        self.file = self.db.insert("drive_files", id="file", name="Sums", mime_type="sheet")
        book = self.open()
        self.db.update(book.record, time_zone="America/Los_Angeles")
        book.add_sheet("Data", rows, columns)

    def open(self):
        return Workbook(self.db, self.file, self.now, self.ids)

    def write(self, title="Data", **typed):
        book = self.open()
        sheet, cells = book.titled(title), {}
        for a1, text in typed.items():
            position = parse_area(a1)[:2]
            value, formula, number_format = parse_entry(str(text), date(2026, 3, 1))
            cells[position] = Cell(value, formula) if text != "" else None
            if number_format:
                Styles(sheet, Area.at(*position)).put(
                    {position: {"userEnteredFormat": {"numberFormat": number_format}}}
                )
        sheet.enter(cells)
        recalculate(book)
        return book

    def cells(self, a1="A:ZZ"):
        return {cell_name(at): it for at, it in self.open().sheets[0].cells(parse_area(a1)).items()}

    def values(self, a1="A:ZZ"):
        return {name: it.value for name, it in self.cells(a1).items()}

    def shown(self, a1):
        area, cells = parse_area(a1), self.cells(a1)
        lines = ([cells.get(cell_name((y, x))) for x in range(area.left, area.right)] for y in range(*area.span(ROWS)))
        return ";".join("|".join(map(_shown, it)).rstrip("|") for it in lines).rstrip(";")


def _shown(cell):
    return shown(cell.value, (cell.result or {}).get("numberFormat")) if cell and cell.value is not None else ""


@pytest.fixture(scope="module")
def filled():
    it = Spreadsheet()
    it.write(**{cell_name((y, x)): text for y, row in enumerate(DATA) for x, text in enumerate(row)})
    book = it.open()
    book.add_sheet("It's Other", 5, 5)
    spec = {"name": "Amounts", "range": grid_range(book.sheets[0], parse_area("B2:B5"))}
    it.db.insert("drive_sheet_objects", file_id="file", kind="namedRange", spec=spec)
    it.write("It's Other", A1=7)
    return it


@pytest.fixture
def sheet():
    return Spreadsheet()


def test_formulas_give_googles_answers(filled):
    found = {}
    for formula in ANSWERS:
        filled.write(H2=formula)
        found[formula] = filled.shown("H2:L20")

    assert {it: (found[it], answer) for it, answer in ANSWERS.items() if found[it] != answer} == {}


def test_an_error_has_its_type_and_passes_on_its_message(sheet):
    sheet.write(A1="=1/B1", A2="=SUM(A1:B1)+1", A3='=VLOOKUP("x",C:C,1,0)', A4='="a"*2')

    by_zero = {"type": "DIVIDE_BY_ZERO", "message": "Function DIVIDE parameter 2 cannot be zero."}
    reason = "But 'a' is a text and cannot be coerced to a number."
    assert {name: it.result["error"] for name, it in sheet.cells().items()} == {
        "A1": by_zero,
        "A2": by_zero,
        "A3": {"type": "N_A", "message": "Did not find value 'x' in VLOOKUP evaluation."},
        "A4": {"type": "VALUE", "message": f"Function MULTIPLY parameter 1 expects number values. {reason}"},
    }


@pytest.mark.parametrize(
    "formula", ['=query(A1:B2,"select A")', '=IF(TRUE,1,IMPORTRANGE("a","b"))', "=SUM(Sales[Sum])"]
)
def test_what_google_has_and_we_lack_is_a_gap(sheet, formula):
    with pytest.raises(Lacking):
        sheet.write(D1=formula)


def test_an_array_spills_is_blocked_and_spills_again(sheet):
    sheet.write(A1=3, B1="=SEQUENCE(A1)", C1="=SUM(B2:B)")
    assert sheet.values() == {"A1": 3, "B1": 1, "B2": 2, "B3": 3, "C1": 5}
    assert sheet.cells()["B2"].is_spilled

    sheet.write(B3=10)
    assert sheet.values() == {"A1": 3, "B1": "#REF!", "B3": 10, "C1": 10}
    assert sheet.cells()["B1"].result["error"]["message"].endswith("would overwrite data in B3.")

    sheet.write(B3="", A1=2)
    assert sheet.values() == {"A1": 2, "B1": 1, "B2": 2, "C1": 2}

    sheet.write(B1="")
    assert sheet.values() == {"A1": 2, "C1": 0}


def test_an_array_spills_once_another_makes_way(sheet):
    sheet.write(B1="={1;2;3}")
    sheet.write(A2="={7,8}")
    assert sheet.values("A2") == {"A2": "#REF!"}

    sheet.write(B1=1)
    assert sheet.values() == {"B1": 1, "A2": 7, "B2": 8}


def test_an_array_adds_rows_unless_it_would_grow_with_them(sheet):
    sheet.write(B2="=ARRAYFORMULA(ROW(A:A))", C1="=ROWS(A:A)", D1="=SEQUENCE(30)")

    assert sheet.values("B1:C2") | sheet.values("D30") == {"B2": "#REF!", "C1": 30, "D30": 30}


def test_a_cycle_is_an_error_until_it_is_broken(sheet):
    sheet.write(A1="=B1+1", B1="=IFERROR(A1,0)", C1="=A1*2")
    assert set(sheet.values().values()) == {"#REF!"}

    sheet.write(B1=1)
    assert sheet.values() == {"A1": 2, "B1": 1, "C1": 4}


def test_a_cycle_through_a_spilled_cell_is_an_error(sheet):
    sheet.write(A1="=SEQUENCE(2,1,B1)", B1="=A2+1")
    assert sheet.values("A:A") == {"A1": "#REF!"}

    sheet.write(B1=5)
    assert sheet.values("A:A") == {"A1": 5, "A2": 6}


def test_a_reference_works_once_its_sheet_exists(sheet):
    sheet.write(A1="=later!A1+1")
    book = sheet.open()
    book.add_sheet("Later", 5, 5)
    recalculate(book)
    sheet.write("Later", A1=4)

    assert sheet.values() == {"A1": 5}


def test_what_is_volatile_follows_the_clock_and_the_seed_at_each_write():
    first, second = Spreadsheet(), Spreadsheet()
    for it in first, second:
        it.write(A1="=TODAY()", A2="=RAND()", A3="=RAND()", B1="=ARRAYFORMULA(RANDBETWEEN({1;1},1e9))")
    before = first.values()
    assert before == second.values()
    assert len(set(before.values())) == 5

    first.now, first.file = NOW.replace(day=3), first.db.update(first.file, version=2)
    first.write(L9=1)
    assert first.values()["A1"] == before["A1"] + 1
    assert first.values()["A2"] != before["A2"]


def test_formulas_follow_formats_filters_and_hidden_rows(book):
    book.batch(addSheet={"properties": {"sheetId": 77, "title": "New"}})
    totals = "=SUBTOTAL(9,A2:A6)", "=SUBTOTAL(109,A2:A6)", "=SUM(A2:A4)", "=LEFT(A2,2)"
    book.put("New!A1", ["Amount", *totals], [1], [2], [4], ["=SUBTOTAL(9,A2:A4)"])
    assert book.get("New!B1:E1") == [["7", "7", "7", "1"]]

    rule = {"columnIndex": 0, "filterCriteria": {"hiddenValues": ["2"]}}
    book.batch(setBasicFilter={"filter": {"range": grid("A1:A4", 77), "filterSpecs": [rule]}})
    hidden = {"range": rows(3, 4, sheet=77), "properties": {"hiddenByUser": True}, "fields": "hiddenByUser"}
    book.batch(updateDimensionProperties=hidden)
    assert book.get("New!B1:E1") == [["5", "1", "7", "1"]]

    book.batch(clearBasicFilter={"sheetId": 77})
    money = {"userEnteredFormat": {"numberFormat": {"type": "CURRENCY", "pattern": "$0"}}}
    book.batch(repeatCell={"range": grid("A2:A4", 77), "cell": money, "fields": "userEnteredFormat"})
    assert book.get("New!B1:E1") == [["$7", "$3", "$7", "$1"]]


def test_a_spilled_array_moves_with_its_rows(book):
    book.batch(addSheet={"properties": {"sheetId": 77, "title": "New"}})
    book.put("New!A1", [1, "=ARRAYFORMULA(A1:A3*2)"], [2], [3])

    book.batch(insertDimension={"range": rows(1, 2, sheet=77)})
    assert book.get("New") == [["1", "2"], ["", "0"], ["2", "4"], ["3", "6"]]

    book.batch(deleteDimension={"range": rows(0, 1, sheet=77)})
    assert book.get("New") == [[], ["2"], ["3"]]


def test_a_write_costs_the_same_however_many_other_formulas_there_are():
    def cost(rows):
        it = Spreadsheet(rows)
        formulas = {f"B{row}": f"=A{row}*$E$1+SUM(D$1:D$90)" for row in range(1, rows + 1)}
        it.write(**formulas, E1=2)
        it.db.begin()
        steps = []
        it.db._connection.set_progress_handler(lambda: steps.append(1), 10)
        it.write(A70=5, C70=1)
        written = [(each.automatic, each.rows[0].table) for each in it.db.statements]
        return len(steps), written, it.values("B70")

    few, many = cost(100), cost(1000)
    assert few[1:] == many[1:] == ([(False, "drive_cells")] * 2 + [(True, "drive_cells")], {"B70": 10})
    assert many[0] < few[0] * 1.2


def test_a_write_that_no_formula_reads_does_not_import_the_library():
    program = f"import sys, {__name__} as it; it.Spreadsheet().write(A1=1); sys.exit('formualizer' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[6], check=False).returncode == 0


def _random_entry(chance):
    def cell():
        return f"{chance.choice('ABCD')}{chance.randint(1, 24)}"

    column, number = chance.choice("ABCD"), chance.randint(1, 3)
    entries = "", number, number, "text", "$5", "3/2/2026", f"={cell()}+{cell()}", f"=SUM({column}{number}:{column})"
    entries += f"=IF({cell()}>1,{cell()},{cell()})", f"=IFERROR(1/{cell()},0)", f"=COUNT({cell()}:{cell()})"
    entries += f'=INDIRECT("{column}"&{cell()})', f"=VLOOKUP({number},{column}:E,2,0)", f"=SUM(F{number}:F)"
    return chance.choice(entries)


@pytest.mark.parametrize("seed", [0, 1, 2, *(pytest.param(it, marks=pytest.mark.slow) for it in range(3, 40))])
def test_recalculating_what_changed_equals_calculating_everything(seed):
    chance, edited = random.Random(seed), Spreadsheet(24)
    # Arrays do not meet, since the one that spills first keeps its cells.
    arrays = {"E1": ["=FILTER(G1:G9,G1:G9>1)", "=SORT(G:G)", "", 3], "F2": ["=ARRAYFORMULA(E1:E5*2)", "={1;G2}", ""]}
    arrays |= {it: ["", "", 1, 2, 3] for it in ("E3", "F4", "G1", "G2", "G5")} | {"H1": ["=ARRAYFORMULA(A1:B9)", ""]}
    for _ in range(25):
        typed = {f"{chance.choice('ABCD')}{chance.randint(1, 24)}": _random_entry(chance) for _ in range(3)}
        name = chance.choice(sorted(arrays))
        edited.write(**typed, **{name: chance.choice(arrays[name])})
        incremental = edited.cells()

        book = edited.open()
        book.changed.is_reshaped = True
        edited.db.begin()
        for row in edited.db.find("formula_precedents", sheet_key=book.sheets[0].key):
            edited.db.delete(row)
        for position, cell in book.sheets[0].cells().items():
            book.sheets[0].store_result(position, cell.entered)
        recalculate(book)
        assert edited.cells() == incremental
        edited.db.rollback()
        edited.db.commit()


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("=SEQUENCE(1e9)", "1000000 cells"),
        ("=MAKEARRAY(1e5,1e5,LAMBDA(r,c,1))", "1000000 cells"),
        ("=SUMPRODUCT(A:A*TRANSPOSE(A:A))", "1000000 cells"),
        ("=SUM(SEQUENCE(1e4)*1,WRAPROWS(1,1e9))", "1000000 cells"),
        ('=SORT(IF(SEQUENCE(2000),REPT("é",30000)))', "1000000 steps"),
        ("=SEQUENCE(20001,10)", "200000 cells"),
        ("=FACT(1e9)", "1000000 steps"),
        ("=WORKDAY(1,1e12)", "1000000 steps"),
        ("=LET(f,LAMBDA(f,f(f)),f(f))", "72 deep"),
        ("=" + "(" * 5000 + "1" + ")" * 5000, "72 levels"),
        ("=" + "1+" * 5000 + "1", "256 of operators"),
    ],
    ids=lambda it: it[:30],
)
def test_a_formula_past_a_limit_is_refused(formula, limit):
    with pytest.raises(GoogleError) as refused:
        Spreadsheet(5000).write(B1=formula)

    assert refused.value.reply.status == 400
    assert limit.encode() in refused.value.reply.body


def test_the_deepest_formula_is_refused_within_pythons_stack(book):
    formula = "=LET(f,LAMBDA(f," + "MAP(1,LAMBDA(x," * 30 + "f(f)" + "))" * 30 + "),f(f))"

    assert "72 deep" in book.refusal("PUT", "/values/Z1", {"values": [[formula]]}, valueInputOption="USER_ENTERED")


@pytest.mark.slow
def test_a_chain_as_long_as_the_limit_is_calculated():
    it = Spreadsheet(50_001, 1)
    it.write(**{f"A{row}": f"=A{row + 1}+1" for row in range(1, 50_001)})

    assert it.values("A1") == {"A1": 50_000}
