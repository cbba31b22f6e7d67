import random
from datetime import date

import pytest

from soundstage_replicas.services.google.drive.sheets.formats.display import shown, type_of
from soundstage_replicas.services.google.drive.sheets.formats.entry import Entry, parse_entry, typed_again
from soundstage_replicas.services.google.drive.sheets.formats.locales import LOCALES

TODAY = date(2026, 3, 2)
MOMENT = 42465 + (16 * 3600 + 8 * 60 + 53.528) / 86400  # on Tuesday 5 April 2016
ELAPSED = (3 * 3600 + 13 * 60 + 41.255) / 86400
ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'

TYPED = [
    ("53", 53, None, "53"),
    (" 007 ", 7, None, "7"),
    ("1.50", 1.5, None, "1.5"),
    ("+5", 5, None, "5"),
    ("-.5", -0.5, None, "-0.5"),
    ("(12)", -12, None, "-12"),
    ("tRue", True, None, "TRUE"),
    ("'007", "007", None, "007"),
    ("'=A1", "=A1", None, "=A1"),
    ("1,234", 1234, "NUMBER", "1,234"),
    ("1,234.5", 1234.5, "NUMBER", "1,234.50"),
    ("1e3", 1000, "SCIENTIFIC", "1.00E+03"),
    ("7%", 0.07, "PERCENT", "7%"),
    ("12.5%", 0.125, "PERCENT", "12.50%"),
    ("$1,200.50", 1200.5, "CURRENCY", "$1,200.50"),
    ("($40)", -40, "CURRENCY", "-$40"),
    ("$-40", -40, "CURRENCY", "-$40"),
    ("9.5 €", 9.5, "CURRENCY", "9.50 €"),
    ("2020-01-01", 43831, "DATE", "2020-01-01"),
    ("1999-01-02", 36162, "DATE", "1999-01-02"),
    ("2020/1/2", 43832, "DATE", "2020/1/2"),
    ("1/2/2020", 43832, "DATE", "1/2/2020"),
    ("01/02/20", 43832, "DATE", "01/02/20"),
    ("1/2/99", 36162, "DATE", "1/2/99"),
    ("3/2", 46083, "DATE", "3/2"),
    ("jan 2, 2020", 43832, "DATE", "Jan 2, 2020"),
    ("2-Jan-2020", 43832, "DATE", "2-Jan-2020"),
    ("Thursday, January 2, 2020", 43832, "DATE", "Thursday, January 2, 2020"),
    ("January 2020", 43831, "DATE", "January 2020"),
    ("2020-01", 43831, "DATE", "2020-01"),
    ("18:00", 0.75, "TIME", "18:00"),
    ("6:00:00 pm", 0.75, "TIME", "6:00:00 PM"),
    ("12 AM", 0, "TIME", "12 AM"),
    ("36:00", 1.5, "TIME", "36:00:00"),
    ("-6:00:00", -0.25, "TIME", "-6:00:00"),
    ("2020-01-01 06:00:00", 43831.25, "DATE_TIME", "2020-01-01 6:00:00"),
    ("2020-01-01T06:00:00", 43831.25, "DATE_TIME", "2020-01-01T06:00:00"),
    ("Jan 1, 2020 6:00 PM", 43831.75, "DATE_TIME", "Jan 1, 2020 6:00 PM"),
]

PATTERNS = [
    (12345.125, "####.#", "12345.1"),
    (12, "####.#", "12."),
    (12.4, "000.0000", "012.4000"),
    (0.5, "#.0#", ".5"),
    (12.5, ".00", "12.50"),
    (1.5, "??.??", " 1.5 "),
    (1.005, "0.00", "1.01"),
    (-2.5, "0", "-3"),
    (-0.001, "0.00", "0.00"),
    (1234567, "#,###", "1,234,567"),
    (5, "0,000", "0,005"),
    (1230000, '0.0,,"M"', "1.2M"),
    (0.25, "0.00%", "25.00%"),
    (5551234567, "(000) 000-0000", "(555) 123-4567"),
    (1234500000, "0.00e+00", "1.23e+09"),
    (0.00099999, "0.00E+00", "1.00E-03"),
    (12345, "##0.0E-0", "12.3E3"),
    (0, "0.0E+0", "0.0E+0"),
    (5.125, "# ???/???", "5   1/8  "),
    (23.25, "0 #/8", "23 2/8"),
    (23.25, "0 #/3", "23 1/3"),
    (1.3, "#/10", "13/10"),
    (-1.5, "?/?", "-3/2"),
    (2, "# ?/?", "2    "),
    (-5, "0;[Red](0)", "(5)"),
    (0, '0;(0);"nil"', "nil"),
    (-5, "0;;", ""),
    (-1234.5, ACCOUNTING, " $(1,234.50)"),
    (0, ACCOUNTING, " $-   "),
    ("due", ACCOUNTING, " due "),
    ("due", '0.0;"Note: "@', "Note: due"),
    (-2, '0.0;"Note: "@', "-2.0"),
    ("due", "0.00", "due"),
    (1.5, "@", "1.5"),
    (True, "0.00", "TRUE"),
    (1.5, 'General" kg"', "1.5 kg"),
    (5, "[$€-407]0.00", "€5.00"),
    (1005, '[>1000]"HIGH";[Color43][<=200]"LOW";0000', "HIGH"),
    (32, '[>1000]"HIGH";[Color43][<=200]"LOW";0000', "LOW"),
    (527, '[>1000]"HIGH";[Color43][<=200]"LOW";0000', "0527"),
    (-5, '[>=1000]0,"k";0', "-5"),
    (MOMENT, "h:mm:ss.00 a/p", "4:08:53.53 p"),
    (MOMENT, 'hh:mm A/P".M."', "04:08 P.M."),
    (MOMENT, "mmmm d \\[dddd\\]", "April 5 [Tuesday]"),
    (MOMENT, "ddd, m/d/yy at h:mm", "Tue, 4/5/16 at 16:08"),
    (MOMENT, "mmmmm mmm DD.MM.YYYY", "A Apr 05.04.2016"),
    (MOMENT, "mm:ss", "08:54"),
    (ELAPSED, "[hh]:[mm]:[ss].000", "03:13:41.255"),
    (ELAPSED, "[mmmm]:[ss].000", "0193:41.255"),
    (2.5, "yyyy-mm-dd hh:mm", "1900-01-01 12:00"),
    (-1.25, "yyyy-mm-dd hh:mm", "1899-12-28 18:00"),
    (1e9, "yyyy-mm-dd", "1000000000"),
    (1.5, "0" * 300, "1.5"),
]


def test_typed_text_gets_its_value_and_is_shown_as_sheets_would():
    for text, value, kind, display in TYPED:
        entry = parse_entry(text, TODAY)
        assert (entry.value, type(entry.value), entry.formula) == (value, type(value), None), text
        assert (entry.number_format or {}).get("type") == kind, text
        assert shown(entry.value, entry.number_format) == display
        assert not kind or type_of(entry.number_format["pattern"]) == kind


def test_other_text_stays_as_it_is():
    words = "= + nan inf 1e999 1_000 0x1F ١٢ 1,23 1.2.3 13/13/2020 2021-02-29 555-1234 1:75 May -abc $5% (-5) INV-12"
    for text in [*words.split(), " two  words ", "2020-01-01T06:00:00Z", "4111111111111111", "9" * 100_000, "1\n"]:
        assert parse_entry(text, TODAY) == Entry(text, None, None)


def test_formulas_and_nothing_have_no_value():
    assert parse_entry("=sum(A1:A3)", TODAY) == Entry(None, "=sum(A1:A3)", None)
    assert parse_entry("+A1*2", TODAY) == Entry(None, "=+A1*2", None)
    assert parse_entry("", TODAY) == Entry(None, None, None)


def test_the_locale_orders_day_and_month():
    assert {"en_US", "en_GB"} <= LOCALES
    entry = parse_entry("02/01/2020", TODAY, "en_GB")
    assert (entry.value, shown(entry.value, entry.number_format, "en_GB")) == (43832, "02/01/2020")
    assert shown(43832, {"type": "DATE"}, "en_GB") == "02/01/2020"
    assert shown(5, {"type": "CURRENCY"}, "en_GB") == "£5.00"


def test_the_automatic_format():
    numbers = [2.0, 1 / 3, 0.1 + 0.2, -1234.56789012, 123456789012, 1e15, 1234567890123456, 1e-5, 1e-17, 10**400]
    texts = "2 0.3333333333 0.3 -1234.56789 123456789012 1E+15 1.23457E+15 0.00001 0 #NUM!"
    assert [shown(it, None) for it in numbers] == texts.split()


def test_each_type_has_a_default_pattern():
    assert shown(1000.12, {"type": "NUMBER"}) == "1,000.12"
    assert shown(0.1012, {"type": "PERCENT"}) == "10.12%"
    assert shown(1000.12, {"type": "CURRENCY"}) == "$1,000.12"
    assert shown(1010, {"type": "SCIENTIFIC"}) == "1.01E+03"
    assert shown(43832.75, {"type": "DATE"}) == "1/2/2020"
    assert shown(43832.75, {"type": "TIME"}) == "6:00:00 PM"
    assert shown(43832.75, {"type": "DATE_TIME"}) == "1/2/2020 18:00:00"


def test_patterns():
    assert [(value, pattern, shown(value, {"pattern": pattern})) for value, pattern, _ in PATTERNS] == PATTERNS


def test_no_pattern_raises_or_gives_endless_text():
    chance = random.Random(26)
    words = [*'0#?.,%/@;"\\_*[] 19dmyhs', "E+", "[h]", "[<0]", "[>1e999]", "am/pm", "General", "0" * 60, "%" * 60]
    values = [0, -1, 0.5, 1e308, -1e308, 5e-324, 2958465.9999999, -693593, 2958465, 10**400, float("nan"), "nan"]
    for _ in range(1500):
        number_format = {"pattern": "".join(chance.choices(words, k=chance.randint(1, 9)))}
        for value in chance.sample(values, 4):
            assert len(shown(value, number_format)) < 2000
            assert typed_again(value, number_format)


@pytest.mark.parametrize("locale", ["en_US", "en_GB"])
def test_what_is_typed_again_gives_the_same_value(locale):
    chance = random.Random(26)
    words = [*"0123456789/-:.,%$ '+=e", "2020", "12", "Jan", "pm", "true"]
    texts = ["".join(chance.choices(words, k=chance.randint(1, 6))) for _ in range(2000)]
    for text in texts + [it[0] for it in TYPED]:
        assert parse_entry(typed_again(text, None, locale), TODAY, locale).value == text
        value, _, number_format = parse_entry(text, TODAY, locale)
        if isinstance(value, int | float) and not isinstance(value, bool):
            again = parse_entry(typed_again(value, number_format, locale), TODAY, locale).value
            assert again == pytest.approx(value, rel=1e-12), text
