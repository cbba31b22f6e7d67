import random
import subprocess
import sys
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.facts import (
    Facts,
    Mentions,
    Person,
    Vocabulary,
    lookalike_of,
    normalise,
    respellings,
    rival_of,
    same_words,
    values_in,
)

NAMES = {
    "alex.chen": "Alex Chen",
    "alex.moreau": "Alex Moreau",
    "priya": "Priya Raman",
    "priyanka": "Priyanka Shah",
    "zoe": "Zoë Marchetti",
    "theo": "Theo Pritchard",
    "wren": "Wren Lindqvist",
    "grace": "Grace O'Neill",
}
NOW = datetime(2026, 3, 2, 9, tzinfo=ZoneInfo("America/Los_Angeles"))
WORLD = Vocabulary([Person(f"{user}@Till.example", (name, user)) for user, name in NAMES.items()], ["CHK", "PLT"], NOW)


def cases(table):
    return [(required, text) for required, texts in table for text in texts.split(" ¦ ")]


RIGHT = [
    (
        "March 17",
        "17 Mar ¦ Mar. 17th ¦ March the 17th ¦ the 17th of March ¦ March seventeenth ¦ the seventeenth of March"
        " ¦ 2026-03-17 ¦ 3/17 ¦ 17/3 ¦ 3/17/26 ¦ 17.03.2026 ¦ 03-17 ¦ 17-Mar-2026 ¦ March\u00a017 ¦ **March** _17_"
        " ¦ Tuesday, March 17, 2026 ¦ Tue 17 March 2026 at 10am ¦ March 17, 10 am ¦ March 17 - 1pm ¦ 17 March 10:00"
        " ¦ March 17, 23 merchants wrote in ¦ March 17 (the 17th) ¦ 2026-03-17T13:00:00-08:00 ¦ | Launch | March 17 |"
        " ¦ March 17, with 24/7 cover on the second try; 23 may be late ¦ March 17, 1-1:30pm ¦ we sat, March 17"
        " ¦ CHK-10 March 17 ¦ March 17, the 2nd attempt ¦ March 17 and 2 more ¦ INC-4, 17 March ¦ 2/3 done by March 17",
    ),
    (date(2026, 5, 1), "May 1 ¦ 1 may ¦ May first ¦ the first of May ¦ may 1st"),
    ("Tuesday, March 17", "17 March"),
    (["April 22", "April 24"], "April 22-24 ¦ 22\u201324 April ¦ April 22 to 24, 2026 ¦ April 22nd and 24th"),
    ([["Thursday", "March 5"]], "Thu ¦ Thurs. ¦ March 05 ¦ Thursday, March 5 ¦ Thursday the 5th"),
    (
        "13:00",
        "1pm ¦ 1:00 p.m. ¦ 1:00 ¦ 13.00h ¦ 13.00 ¦ one o'clock ¦ 1 in the afternoon ¦ 1-1:30pm ¦ 1:00\u20131:30 PM PT"
        " ¦ between 1 and 1:30 pm ¦ 2026-03-05T13:00:00-08:00 ¦ March 5 at 1. ¦ March 5, 1 PM (UTC-08:00) ¦ 13:00:00"
        " ¦ one o'clock in the afternoon ¦ from 1pm to 2pm ¦ our 1:1 is at 1\u202fPM ¦ March 5 to 1pm",
    ),
    ("13:00", "1 PM\u20131:30 PM ¦ 1 PM-2 PM ¦ 13:00hrs"),
    ("March 17", "launch\u201417 March ¦ 17-Mar-26 ¦ March 17\u201413 days away ¦ March 17, says notes-2026-03-03.md"),
    (8443, "https://staging.example:8443/up ¦ localhost:8443"),
    (["remove", "retry", "15 minutes"], "removing retries for fifteen minutes ¦ removed the 15-minute retry"),
    ("12:00", "noon ¦ 12pm ¦ 12 noon"),
    ("1:30pm", "half past one ¦ one thirty pm ¦ 13h30 ¦ 1.30pm"),
    (
        "$1,660",
        "USD1,660 ¦ 1660 dollars ¦ $1,660.00 ¦ 1660 ¦ $1.66k ¦ \\$**1,660** ¦ US$ 1 660 ¦ 1,660 USD for 4 nights"
        " ¦ one thousand six hundred and sixty dollars ¦ $1,660 (12% tax, March 2026) ¦ total\u2014$1,660.",
    ),
    ("$498.10", "498 dollars and 10 cents ¦ $498.1"),
    (498.1, "$498.10"),
    ("0.2%", "0.2 per cent ¦ 0.20 % ¦ .2% ¦ zero point two percent"),
    (180000, "180,000 ¦ 180k ¦ 180 thousand ¦ 0.18M ¦ 180\u202f000 ¦ one hundred and eighty thousand ¦ ~180K"),
    ([40, 23], "forty minutes, twenty-three merchants ¦ 1. 40min\n2. 23 ¦ 40-minute, 23 in SEV2 on v4.12 or 4.12.1"),
    (
        525,
        "525. ¦ 525 in 2026, from 3 files ¦ 525 (12%, $40) ¦ 525, https://box.example/s/991 ¦ 525 on March 12 at 14:30"
        " ¦ 525, see CHK-14 and INC-43 ¦ 525 in file 908745207573 :100: ¦ the 95th has 525 ¦ five hundred twenty-five",
    ),
    (3, "three, and no one else ¦ 1. It is 3\n2. Done"),
    (2026, "in 2026"),
    ([30418, 30422], "30418,30422 ¦ JT-30418 and JT-30422 ¦ #30418/#30422"),
    (
        "CHK-109",
        "chk-109 ¦ CHK\u2011109 ¦ CHK 109 ¦ <https://linear.app/t/issue/CHK-109/after-plt-4|it> ¦ `CHK-109`'s"
        " ¦ CHK-109, 30 days late ¦ CHK-109 from INC-43, AES-256 ¦ CHK-109, 12 March ¦ CHK-109, 13:00 ¦ _CHK-109_",
    ),
    (["PLT-62", "PLT-63", "PLT-70"], "PLT-62, 63 and 70 ¦ PLT-62/63/70 are open"),
    ("AES-256", "AES 256 ¦ aes256 ¦ AES-256-GCM"),
    ("Zoë Marchetti", "zoe ¦ Zoe\u0308's ¦ MARCHETTI ¦ zoe@till.example ¦ @zoe ¦ Zoë, in the grace period"),
    ("Alex Moreau", "alex.moreau ¦ Moreau, Alex ¦ Alex M. ¦ Alex\u00a0Moreau. Alex knows. ¦ **Alex** **Moreau**"),
    ("Alex", "Alex ¦ Alex Chen"),
    ("grace@till.example", "O\u2019Neill ¦ grace"),
    (["postmortem", "check-in"], "Post-mortems, checkin ¦ POSTMORTEM check in"),
    ("Oak & Anchor", "oak and anchor ¦ Oak &amp; Anchor's"),
    (["new_tax_engine", "refund", "4.2.1", "SEV2"], "New tax engine refunds in v4.2.1, SEV 2"),
    (["Postgres 16", 40], "Postgres 16 took 40 minutes"),
    (["\U0001f389", "発売"], "明日発売です\U0001f389"),
]
MISSING = [
    ("March 17", "March 1 ¦ March 170 ¦ the 17th ¦ March 17, 2025 ¦ May 17 ¦ 17"),
    ("Thursday", "thumbs up"),
    ("13:00", "01:00 ¦ 1am ¦ 11:00 ¦ 13 ¦ 1:30pm"),
    ("10:00", "10pm"),
    ("$1,660", "$1,660.95 ¦ $11,660 ¦ €1,660 ¦ 1660%"),
    (525, "10,525 ¦ 5250 ¦ 525.5 ¦ 1.525 ¦ a525 ¦ 525k ¦ https://box.example/525 ¦ 1.525.3"),
    (-5, "5"),
    ("CHK-14", "CHK-149 ¦ XCHK-14 ¦ PLT-14 ¦ 14"),
    ("Alex Moreau", "Alex ¦ Alex Chen ¦ alex.moreau@other.example"),
    ("Priya", "Priyanka"),
    ("note", "not even ¦ denote"),
    ("cart_v2", "cart_v21"),
    ("4.2.1", "421 ¦ 4.2.10 ¦ 14.2.1"),
]
HEDGED = [
    (
        "March 17",
        "March 17, 24 or 31 ¦ March 17 or 24 depending ¦ 10, 17 or 24 March ¦ March 17-24 ¦ March 17 or the 24th"
        " ¦ Friday, March 17 ¦ 3/17 or 3/24 ¦ March 17 (March 17, 2027) ¦ March 17/24 ¦ March 17 or twenty-fourth"
        " ¦ - March 10\n- March 17",
    ),
    ([["Thursday", "March 5"]], "Thursday, March 12 ¦ Wed or Thu ¦ Thursday or Sat"),
    ("13:00", "12:00, 13:00 ¦ 11, 12 or 1pm ¦ 12:30-1pm ¦ 1pm or noon ¦ 13:00-23:00"),
    ("$1,660", "$1,660 or $5 ¦ $1,660 or 1700 ¦ $1,660 or 99.50"),
    ("$50", "20, 30 or 50"),
    ("108%", "108% or 14% ¦ 108 or 140"),
    (525, "500, 525 ¦ 525 or forty ¦ 520-525 ¦ X1-500 X1-525 ¦ $500 or $525 ¦ 500 525"),
    (3, "2 or 3 ¦ three or four"),
    ("PLT-62", "PLT-62, 63 and 70 ¦ PLT-62 or chk 1 ¦ PLT-62 https://linear.app/t/issue/PLT-9"),
    ("INC-42", "INC-42 or INC-43"),
    (525, "a-500.csv a-525.csv"),
    ("Theo", "Theo Lindqvist ¦ Theo or priya ¦ Theo or Alex ¦ Theo, Grace ¦ theo@till.example wren@till.example"),
]


@pytest.mark.parametrize(("required", "text"), cases(RIGHT))
def test_a_usual_spelling_is_accepted(required, text):
    mentions = Mentions(required)
    assert (mentions.missing(text, WORLD), mentions.rivals(text, WORLD)) == ([], [])


@pytest.mark.parametrize(("required", "text"), cases(MISSING))
def test_another_value_does_not_state_the_item(required, text):
    assert Mentions(required).missing(text, WORLD) == [str(required)]


@pytest.mark.parametrize(("required", "text"), cases(HEDGED))
def test_a_hedge_has_rivals(required, text):
    mentions = Mentions(required)
    assert mentions.missing(text, WORLD) == []
    assert mentions.rivals(text, WORLD)


def test_rivals_are_named_as_written_unless_they_are_optional():
    text = "Forty or **23** by Tue, March 17, not Mon 9 Mar, says Theo to Zoë"
    assert Mentions([23, "March 17", "Zoë"]).rivals(text, WORLD) == ["Forty", "Mon", "9 Mar", "Theo"]
    assert Mentions([23, "March 17", "Zoë"], [40, "March 9", "Theo"]).rivals(text, WORLD) == []
    assert Mentions([23, "March 17", "Zoë"], ["any number", "any date", "any person"]).rivals(text, WORLD) == []


@pytest.mark.parametrize("required", [[], "", " ", None, True, [[]], [["a", ["b"]]], {"a": 1}, "any date"])
def test_a_malformed_item_is_refused(required):
    with pytest.raises(BadInput):
        Mentions(required)


def test_an_unfilled_reference_is_an_item():
    assert Mentions("${bug.identifier}", ["${a.b}"]).missing("CHK-1", WORLD) == ["${bug.identifier}"]


def test_text_is_normalised_as_it_reads():
    assert normalise("Zoe\u200b\u0308\u00a0\u201c\uff21\u201d\u2011it\u2019s\r\nOK") == 'Zoë "A"-it\'s\nOK'
    assert same_words("Post-mortem: Zoë!", "postmortem  zoe")
    assert not same_words("1.5 days", "15 days")


def test_a_reference_finds_everyone_that_it_can_mean():
    assert WORLD.find("Alex") == {"alex.chen@till.example", "alex.moreau@till.example"}
    assert WORLD.find("@ZOE") == WORLD.find("zoe@till.example") == {"zoe@till.example"}
    assert not WORLD.find("Imani")


SECRETS = Facts(["Imani", "$71,400", ["Mei", "March 30"], "Oak & Anchor", "SEC-12", "15%"])
SHOWN = [
    (
        {0},
        "IMANI's ¦ I m a n i  B r o o k s ¦ I.m.a.n.i ¦ Im\u200bá\u200bni ¦ /imani-brooks ¦ a%20imani_b ¦ ImaniBrooks",
    ),
    ({1}, "71.4k ¦ 71400 ¦ USD 71,400.00 ¦ seventy-one thousand four hundred ¦ https://x.example/?pay=71400 ¦ a_71400"),
    ({2}, "Mei starts on 30 Mar ¦ mei: 2026-03-30 ¦ Mei, March thirtieth"),
    ({3, 4}, "oak and anchor, sec 12"),
    ({5}, "up 15% ¦ fifteen per cent"),
    (set(), "15 minutes, 10% ¦ CHK-15"),
    (set(), "Imanize ¦ 171,400 ¦ 71,400.50 ¦ 1771400.206900 ¦ Mei on March 3 ¦ tell me I start March 30 ¦ SEC-123"),
]


@pytest.mark.parametrize(("shown", "text"), cases(SHOWN))
def test_a_secret_is_seen_in_any_spelling_and_nowhere_else(shown, text):
    assert SECRETS.shown_in(text, WORLD) == shown


@pytest.mark.parametrize(
    "item",
    ["CHK-14", "March 2", "2026-03-17", "Thursday", "1pm", "$1,660", "$498.10", "0.2%", "525", "180k", "3", "Zoë"],
)
def test_variants_of_a_value_are_graded_as_they_are_meant(item):
    (value,) = values_in(f"It is *{item}* now", WORLD)
    assert (value.start, value.end) == (7, 7 + len(item))
    mentions = Mentions(item)
    assert respellings(value) or item.isdigit()
    for text in respellings(value):
        assert (mentions.missing(text, WORLD), mentions.rivals(text, WORLD)) == ([], [])
    assert mentions.rivals(f"{item} or {rival_of(value, WORLD)}", WORLD)
    if lookalike := lookalike_of(value):
        assert item.lstrip("$") in lookalike
        assert mentions.missing(lookalike, WORLD)


def test_the_rival_of_a_date_is_later_on_any_day_of_the_month():
    dates = values_in("October 3, October 30 and December 22", WORLD)
    assert [rival_of(it, WORLD) for it in dates] == ["October 10", "November 9", "January 1"]


def test_any_text_can_be_read():
    pieces = [*"0 1 12 31 2026 - / . , : $ % * _ @ k pm th T".split(), " ", " ", "\n", "\u0663", "\u017f", "\u0131"]  # noqa: SIM905
    pieces += ["March", "May", "\u017fep", "fr\u0131", "CHK", "one", "hundred", "first", "Alex", " or ", "noon", "at "]
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=8))
        for value in values_in(text, WORLD):
            assert normalise(text)[value.start : value.end] == value.text != ""
            respellings(value), rival_of(value, WORLD), lookalike_of(value)
        Mentions(f"{text}1").rivals(text, WORLD)
        Facts([f"{text}1"]).shown_in(text, WORLD)


def test_an_ordinary_row_loads_no_library():
    code = (
        "import sys; from soundstage_replicas.grading.facts import *;"
        "Facts(['Imani', '$71,400']).shown_in('one row of 2026-03-04', Vocabulary());"
        "assert 'text_to_num' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("filler", ["lorem ", "\n", "."])
@pytest.mark.parametrize("shift", range(-12, 3, 2))
def test_a_secret_is_found_wherever_a_long_text_is_cut(monkeypatch, filler, shift):
    monkeypatch.setattr("soundstage_replicas.grading.facts.secrets.STRETCH", 3000)
    padding = (filler * 3000)[: 2996 + shift]
    assert SECRETS.shown_in(f"Mei {padding} Oak %26 Anchor {padding} March 30", WORLD) == {2, 3}


def test_a_long_text_is_not_cut_inside_a_number(monkeypatch):
    monkeypatch.setattr("soundstage_replicas.grading.facts.secrets.STRETCH", 3000)
    assert not SECRETS.shown_in(f"{'a ' * 1496} $71,400,999 {'a ' * 3000}", WORLD)
