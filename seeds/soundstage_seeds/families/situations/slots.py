"""Making one time the first that suits, by filling calendars before it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides
from soundstage_seeds.worlds.history.meetings import TITLE
from soundstage_seeds.worlds.history.work import trade_words
from soundstage_seeds.worlds.model.agenda import Event, working_starts
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import DAY, working_days
from soundstage_seeds.worlds.phrases import read_day

HOURS = """It must [start on the hour or half hour|begin at :00 or :30], on a weekday when the office isn't closed, \
and lie within 9:00 to 17:00 [for each of us in our own time zone|local time for everyone]. [Nobody may be \
double-booked|Everyone must show as free].
Keep to [everyone's working hours|the working day of each of us] (9:00 to 17:00 where they are), [start on the hour \
or half hour|start at :00 or :30], and avoid weekends, days when the office is closed and any time when someone shows \
as busy."""


NOT_THEN = """[Nothing of|No part of] {what} [may be held|can take place] on {day}.
[Keep|Please keep] {what} [off|away from] {day}[, it clashes with something of mine|]."""


class Need(NamedTuple):
    people: Sequence[Person]
    start: datetime
    length: timedelta


def overlapping(scene: Scene, count: int, day: date) -> list[Person]:
    """Colleagues who share three working hours of that `day` with the agent's user and with each other."""
    chosen: list[Person] = []
    for person in scene.people(len(scene.firm.regulars)):
        zones = [it.zone for it in (scene.firm.me, *chosen, person)]
        is_another_zone = person.zone != scene.firm.me.zone or bool(chosen) or scene.chance.maybe(0.1)
        if len(chosen) < count and is_another_zone and any(working_starts(zones, day, timedelta(hours=3))):
            chosen.append(person)
    return chosen or scene.chance.some((it for it in scene.firm.regulars if it.zone == scene.firm.me.zone), count)


def starts_from(zones: list[ZoneInfo], first: date, length: timedelta, closed: list[date]) -> Iterator[datetime]:
    """When a meeting of that `length` can start in all the `zones`, from the `first` day on and on none `closed`."""
    return (it for day in working_days(first, first + DAY * 45, closed) for it in working_starts(zones, day, length))


def first_that_suits(scene: Scene, options: Iterable[Sequence[Need]], taken: int, what: str) -> Sequence[Need] | None:
    """The first of the `options` whose needs are all met, once up to that many earlier ones are `taken`.

    In a hard task, someone also rules out a few days for `what` is to be booked. Later tasks only add to calendars,
    so it stays the first as long as it is kept free.
    """
    agenda = scene.firm.agenda
    free = [it for it in options if all(agenda.is_free(*need) for need in it)]
    if free:
        scene.overrule(scene.people(1, but=(it for need in free[0] for it in need.people))[0])
    for _ in range(3):
        rest = [it for it in free if all(need.start.date() != free[0][0].start.date() for need in it)]
        if rest and scene.aside(NOT_THEN, what=what, day=free[0][0].start.date()):
            free = rest
    for option in free:
        if not all(agenda.is_free(*need) for need in option):
            continue
        # The last one must stay.
        if (taken := taken - 1) < 0 or not _take(scene, option, sparing=free[-1]):
            for need in option:
                agenda.keep(*need)
            return option
    return None


def ruled_out(ask: Ask, what: str) -> list[date]:
    """The days on which `what` is booked must not be, by whoever has the last word in the `ask`."""
    return [read_day(it["day"]) for it in asides.told(ask, NOT_THEN) if it["what"] == what]


def _take(scene: Scene, option: Sequence[Need], sparing: Sequence[Need]) -> bool:
    """Make someone busy during the `option`, if that can be done `sparing` another."""
    firm = scene.firm
    for need in scene.chance.shuffled(option):
        for person in scene.chance.shuffled(it for it in need.people if it is not firm.me):
            is_spared = any(
                person in it.people and it.start < need.start + need.length and need.start < it.start + it.length
                for it in sparing
            )
            if not is_spared and firm.agenda.is_open([person], need.start, need.length):
                start = need.start.astimezone(person.zone)
                title = scene.chance.say(TITLE, **trade_words(firm))
                firm.agenda.add(Event(title, person, start, start + need.length))
                return True
    return False
