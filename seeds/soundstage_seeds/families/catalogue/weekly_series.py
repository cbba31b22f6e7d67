"""Find a weekly time that is free in every week."""

from collections.abc import Iterator
from datetime import date, datetime
from zoneinfo import ZoneInfo

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.slots import HOURS, Need, first_that_suits, overlapping, ruled_out
from soundstage_seeds.families.solving import calendar, slack
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.agenda import HALF_HOUR, WEEK, working_starts
from soundstage_seeds.worlds.model.timeline import DAY, working_days
from soundstage_seeds.worlds.phrases import read_day

KIND = "scheduling"

PROMPT = """
[Set up|Create] a weekly half-hour series on my calendar called "{title}", with {people} invited, that meets {number} \
times and then ends.

It keeps the same weekday and time in my zone, and no week is skipped. Its first meeting should be as early as \
possible on or after {day}.

[This goes for every one of its meetings|Each meeting has to obey the following]. {hours} No room is needed.
"""


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    weeks, size = scene.about(3, 4, 5), scene.by_level(1, 2, 3)
    title = f"{stem(chance)} {chance.say('[weekly|check-in|study group]')}"
    while True:
        first = firm.timeline.day(2, 9)
        people = [firm.me, *overlapping(scene, size, first)]
        series = _series([it.zone for it in people], first, weeks, firm.timeline.holidays)
        options = ([Need(people, it, HALF_HOUR) for it in starts] for starts in series)
        if found := first_that_suits(scene, options, scene.about(1, 2, 3), title):
            break

    dates = {"at": [it.start.isoformat() for it in found]}
    scene.expect.meeting(firm.me, title, found[0].start, HALF_HOUR, people[1:], occurrences=dates)
    scene.ask(
        PROMPT, title=title, people=", ".join(map(str, people[1:])), number=weeks, day=first, hours=chance.say(HOURS)
    )


def solve(ask: Ask) -> str:
    people = [slack.me(), *map(slack.user, ask["people"].split(", "))]
    series = _series(
        [it.zone for it in people],
        read_day(ask["day"]),
        int(ask["number"]),
        calendar.closed_days() + ruled_out(ask, ask["title"]),
    )
    starts = next(
        it for it in series if all(calendar.is_free([one.email for one in people], start, HALF_HOUR) for start in it)
    )
    rule = f"RRULE:FREQ=WEEKLY;COUNT={len(starts)}"
    calendar.add("primary", ask["title"], calendar.timed(starts[0], HALF_HOUR), people[1:], recurrence=[rule])
    return "done"


def _series(zones: list[ZoneInfo], first: date, weeks: int, closed: list[date]) -> Iterator[list[datetime]]:
    """The clocks of two zones may change in different weeks, so each meeting is checked."""
    for day in working_days(first, first + DAY * 30, closed):
        for start in working_starts(zones, day, HALF_HOUR):
            starts = [start + WEEK * it for it in range(weeks)]
            if all(it.date() not in closed and it in working_starts(zones, it.date(), HALF_HOUR) for it in starts):
                yield starts
