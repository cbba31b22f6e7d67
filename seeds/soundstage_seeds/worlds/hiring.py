"""Founding a firm: its trade, its present and its people."""

import unicodedata
from datetime import date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo

from faker import Faker

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.industries import INDUSTRIES, Industry, stem
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person, Voice
from soundstage_seeds.worlds.model.timeline import DAY, Timeline
from soundstage_seeds.worlds.phrases import YEAR

TEAM_SIZE = 7  # the reports of one manager

_LOCALES = ("en_US", "en_US", "en_GB", "en_IE", "de_DE", "es_MX", "fr_FR", "pt_BR", "en_IN", "sv_SE", "it_IT")
_OFFICES = (
    {"America/New_York": 5, "America/Chicago": 2, "America/Los_Angeles": 2, "Europe/London": 2},
    {"America/Los_Angeles": 5, "America/Denver": 2, "America/New_York": 3, "America/Sao_Paulo": 1},
    {"Europe/London": 5, "Europe/Berlin": 3, "America/New_York": 2, "Asia/Kolkata": 1},
    {"Europe/Berlin": 5, "Europe/Lisbon": 2, "Asia/Kolkata": 2, "America/Sao_Paulo": 2},
    {"America/Chicago": 5, "America/New_York": 3, "America/Phoenix": 2, "Europe/Dublin": 1},
)
_ENGINEERING = "[Software Engineer|Senior Software Engineer|Product Designer|Product Manager|QA Engineer|Data Engineer]"
_TITLES = {
    "Support": "[Support Specialist|Support Engineer|Onboarding Specialist]",
    "Sales": "[Account Executive|Account Manager|Solutions Consultant]",
    "Finance": "[Accountant|Financial Analyst]",
    "People": "[Recruiter|People Partner]",
    "Operations": "[IT Administrator|Office Manager|Security Analyst|Legal Counsel]",
}
# A text that has one of these words must not seem to name someone.
_NO_NAMES = (
    "april august june may march day days week will mark bill case page long short young best good price black white "
    "green brown gray grey king hall hill wood field lane love hope grace summer autumn dawn chase grant power rich "
    "read reed west north booth close cook cross law low moon rose still strong ward way wells max pay small"
)


def found_firm(chance: Chance, headcount: int) -> Firm:
    industry, offices = chance.choice(INDUSTRIES), chance.choice(_OFFICES)
    home = ZoneInfo(next(iter(offices)))
    today = date(YEAR, 5, 11) + DAY * (7 * chance.randrange(23) + chance.randrange(3))
    timeline = Timeline(chance, datetime.combine(today, time(10), home))
    word = stem(chance)
    recruiter = _Recruiter(chance, timeline, f"{word.lower()}.example", offices)
    me = recruiter.hire("Operations", chance.say("[Chief of Staff|Business Operations Manager|Programme Manager]"))
    me.zone = home
    heads = {it: recruiter.hire(it, f"Head of {it}") for it in (*industry.teams.values(), *_TITLES)}
    chief = recruiter.hire("Operations", "Chief Executive Officer")
    for person in me, *heads.values():
        person.manager = chief
    _fill_departments(recruiter, industry, heads, headcount)
    name = f"{word} {chance.say(industry.firm)}"
    return Firm(chance, timeline, industry, name, recruiter.domain, recruiter.people, heads, me)


def _fill_departments(recruiter: "_Recruiter", industry: Industry, heads: dict[str, Person], headcount: int) -> None:
    chance, timeline, rare = recruiter.chance, recruiter.timeline, max(headcount // 20, 1)
    sizes = dict.fromkeys(industry.teams.values(), 5) | {"Support": 3, "Sales": 3, "Finance": 1, "People": 1}
    kinds = ["namesake", *["first name"] * (rare + 1), *["leaver"] * (rare + 1), *["new"] * rare, *["guest"] * rare]
    regulars = max(headcount - len(recruiter.people) - len(kinds), 2)
    managers, reports = dict(heads), dict.fromkeys(heads, 0)
    for index, kind in enumerate(["regular"] * regulars + kinds):
        department = chance.weighted(sizes | {"Operations": 1})
        title = chance.say(_TITLES.get(department, _ENGINEERING))
        twin = recruiter.people[1 + index % (len(heads) + regulars)] if "name" in kind else None
        person = recruiter.hire(department, title, twin, shares_surname=kind == "namesake", is_guest=kind == "guest")
        person.manager, reports[department] = managers[department], reports[department] + 1
        if kind == "regular" and reports[department] > TEAM_SIZE:
            person.title, person.manager = f"{department} Manager", heads[department]
            managers[department], reports[department] = person, 0
        person.left = timeline.ago(person, 40, 12) if kind == "leaver" else None
        person.joined = timeline.ago(person, 100, 45) if kind == "new" else person.joined


class _Recruiter:
    def __init__(self, chance: Chance, timeline: Timeline, domain: str, offices: dict[str, int]) -> None:
        self.chance, self.timeline, self.domain, self._offices = chance, timeline, domain, offices
        self.people: list[Person] = []
        for locale in _LOCALES:
            _faker(locale).seed_instance(chance.getrandbits(64))

    def hire(
        self,
        department: str,
        title: str,
        twin: Person | None = None,
        *,
        shares_surname: bool = False,
        is_guest: bool = False,
    ) -> Person:
        """A `twin` is someone with the same first name."""
        chance, locale = self.chance, self.chance.choice(_LOCALES)
        first = twin.first if twin else chance.fresh(lambda: self._name(locale, "first_name"))
        last = twin.last if twin and shares_surname else chance.fresh(lambda: self._name(locale, "last_name"))
        handle = chance.fresh(
            lambda: _plain(chance.say("[{a}.{b}|{a}.{b}|{c}{b}|{a}{d}]", a=first, b=last, c=first[0], d=last[0]))
        )
        person = Person(
            first,
            last,
            handle,
            f"{handle}@{f'{stem(chance).lower()}.example' if is_guest else self.domain}",
            ZoneInfo(chance.weighted(self._offices)),
            department,
            f"{title} (contractor)" if is_guest else title,
            Voice(chance.choice((0, 0, 0.2, 0.9)), chance.choice((0.1, 0.5, 0.9)), chance.choice((0, 0, 0.05, 0.15))),
            self.timeline.now - DAY * chance.randint(410, 1800),
            f"U0{chance.code(9)}",
            chance.uuid(),
            chance.digits(11),
            is_guest=is_guest,
        )
        if twin and shares_surname:
            twin.has_namesake = person.has_namesake = True
        self.people.append(person)
        return person

    def _name(self, locale: str, kind: str) -> str:
        """One word. A locale with few names is soon used up, so others are mixed in."""
        while True:
            name: str = _faker(locale if self.chance.maybe(0.8) else "en_US").format(kind)
            if name.isalpha() and len(name) > 2 and _plain(name).isascii() and name.lower() not in _NO_NAMES.split():
                return name


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale, use_weighting=False)


def _plain(text: str) -> str:
    return "".join(it for it in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(it))
