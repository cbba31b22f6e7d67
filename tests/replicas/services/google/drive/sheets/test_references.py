import pytest

from soundstage_replicas.services.google.drive.sheets.areas import END, Area
from soundstage_replicas.services.google.drive.sheets.formulas.references import renamed, rewritten, shifted


@pytest.mark.parametrize(
    ("formula", "rows", "columns", "expected"),
    [
        ("=A1+$A1+A$1+$A$1", 2, 1, "=B3+$A3+B$1+$A$1"),
        ("=sum( a1:b2 , 'É 1'!Z9 )&\"A1\"", 1, 1, "=sum( B2:C3 , 'É 1'!AA10 )&\"A1\""),
        ("=SUM(A:A,2:2,A2:A,B1:1)", 1, 1, "=SUM(B:B,3:3,B3:B,C2:2)"),
        ("=LOG10(A1)+Total+1E3", 1, 0, "=LOG10(A2)+Total+1E3"),
        ("=SUM(A$3:A3)", -2, 0, "=SUM(A1:A$3)"),
        ("=A1+Data!B2:B3+B3", -2, 0, "=#REF!+#REF!+B1"),
        ("=ZZZ1", 0, 1, "=#REF!"),
        ("=Data!#REF!+A1", 1, 0, "=Data!#REF!+A2"),
        ('=A1&"open', 1, 0, '=A1&"open'),
    ],
)
def test_a_copy_moves_relative_references(formula, rows, columns, expected):
    assert shifted(formula, rows, columns) == expected


def test_each_reference_is_given_with_its_title_and_what_stays_keeps_its_spelling():
    formula, seen = "=sum(a1 , 'It''s'!$b$2:c, data!3:4,B2:A1, 'x'!A:A, name)", []

    assert rewritten(formula, lambda *it: seen.append(it) or it) == formula
    assert seen == [
        (None, Area(0, 0, 1, 1)),
        ("It's", Area(1, 1, END, 3)),
        ("data", Area(2, 0, 4, END)),
        (None, Area(0, 0, 2, 2)),
        ("x", Area(0, 0, END, 1)),
    ]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda title, area: (title, area.moved(1, 0)), "=$A$2+SUM(data!B$3:C4,A3:A,A:A,3:3)"),
        (lambda title, area: (title and "Q1 '26", area), "=$A$1+SUM('Q1 ''26'!B$2:C3,A2:A,A:A,2:2)"),
        (lambda title, area: None if title else (title, area), "=$A$1+SUM(#REF!,A2:A,A:A,2:2)"),
        (lambda title, area: (title, Area.at(1, 1) if title else area), "=$A$1+SUM(data!B$2:B2,A2:A,A:A,2:2)"),
    ],
)
def test_references_follow_a_change(change, expected):
    assert rewritten("=$A$1+SUM(data!B$2:C3,A2:A,A:A,2:2)", change) == expected


def test_a_name_is_renamed_only_where_it_is_one():
    assert renamed('=rate*Rates+RATE(1,2,3)&"rate"', "Rate", "Tax") == '=Tax*Rates+RATE(1,2,3)&"rate"'
