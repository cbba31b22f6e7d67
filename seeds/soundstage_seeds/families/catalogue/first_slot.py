"""Book the first time that suits several people in several zones."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.slots import (
    HOURS,
    Need,
    first_that_suits,
    overlapping,
    ruled_out,
    starts_from,
)
from soundstage_seeds.families.solving import calendar, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.phrases import read_all, read_day

KIND = "scheduling"

PROMPT = """
[Book|Set up] {number} minutes on my calendar called "{title}" with {people}, at the earliest time from {day} on that \
works for all of us.
I need a {number}-minute meeting, "{title}", with {people}. Put it on my calendar and invite them, as early as \
possible on or after {day}.

{hours} {wishes} No room is needed.
"""
WISHES = "[Also respect|Honour too] what they have said in {channel} about when they can meet, as it stands now."
NOT_BEFORE = "[Please|For meetings,] nothing before {time} my time[, school run|, I commute|]."
NOT_AFTER = "I [have to be finished|need meetings to be over] by {time} my time[, nursery pick-up|]."
NOT_ON = "I [can't do|don't take meetings on] {weekday}s[ at the moment|]."
LIFTED = """[That no longer applies|Ignore what I said above|Things have changed], [I'm flexible again|any time in my \
working day is fine]."""

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    first, length = firm.timeline.day(2, 9), timedelta(minutes=chance.choice((30, 60, 60, 90)))
    title = f"{stem(chance)} {chance.say('[planning|review|kickoff]')}"
    while True:
        people = overlapping(scene, scene.by_level(2, 3, 5), first)
        wishes = [(it, _any_wish(scene), chance.maybe(0.7)) for it in chance.some(people, scene.by_level(0, 2, 4))]
        standing = [(person.zone, wish) for person, wish, stands in wishes if stands]
        starts = _starts([it.zone for it in (firm.me, *people)], first, length, standing, firm.timeline.holidays)
        if found := first_that_suits(
            scene, ([Need([firm.me, *people], it, length)] for it in starts), scene.about(1, 3, 5), title
        ):
            break
    channel = scene.channel("[wg|taskforce]-{word}", "Working group", [*people, *scene.people(3)])
    for person, wish, stands in wishes:
        said = scene.post(channel, person, wish["phrases"], **wish)
        remarks(firm, said, people, chance.randint(0, 3))
        if not stands:
            firm.chat.reply(said, person, LIFTED)

    scene.expect.meeting(firm.me, title, found[0].start, length, people)
    details = {"hours": chance.say(HOURS), "wishes": scene.clause(WISHES, channel=channel)}
    scene.ask(
        PROMPT, number=length.seconds // 60, title=title, people=", ".join(map(str, people)), day=first, **details
    )


def solve(ask: Ask) -> str:
    people = [slack.me(), *map(slack.user, ask["people"].split(", "))]
    length = timedelta(minutes=int(ask["number"]))
    wishes = [
        (slack.user(thread[0]["user"]).zone, {"phrases": phrases, **wish})
        for source in read_all(WISHES, ask["wishes"])
        for thread in slack.threads(source["channel"])
        for phrases in (NOT_BEFORE, NOT_AFTER, NOT_ON)
        for wish in read_all(phrases, thread[0]["text"])
        if not slack.said(LIFTED, thread)
    ]
    starts = _starts(
        [it.zone for it in people],
        read_day(ask["day"]),
        length,
        wishes,
        calendar.closed_days() + ruled_out(ask, ask["title"]),
    )
    start = next(it for it in starts if calendar.is_free((person.email for person in people), it, length))
    calendar.add("primary", ask["title"], calendar.timed(start, length), people[1:])
    return "done"


def _any_wish(scene: Scene) -> dict[str, str]:
    phrases = scene.chance.choice((NOT_BEFORE, NOT_AFTER, NOT_ON))
    hour = scene.chance.choice(("10:00", "10:30", "11:00") if phrases == NOT_BEFORE else ("15:00", "15:30", "16:00"))
    return {"phrases": phrases, "time": hour, "weekday": scene.chance.choice(_WEEKDAYS)}


def _starts(
    zones: list[ZoneInfo],
    first: date,
    length: timedelta,
    wishes: list[tuple[ZoneInfo, dict[str, str]]],
    closed: list[date],
) -> Iterator[datetime]:
    for start in starts_from(zones, first, length, closed):
        if all(_suits(wish, start.astimezone(zone), length) for zone, wish in wishes):
            yield start


def _suits(wish: dict[str, str], start: datetime, length: timedelta) -> bool:
    if wish["phrases"] == NOT_ON:
        return _WEEKDAYS[start.weekday()] != wish["weekday"]
    return (
        f"{start:%H:%M}" >= wish["time"] if wish["phrases"] == NOT_BEFORE else f"{start + length:%H:%M}" <= wish["time"]
    )
