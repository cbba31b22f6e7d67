"""Count the working days that a group has taken or booked off."""

from collections.abc import Iterator
from datetime import date

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import working_days
from soundstage_seeds.worlds.phrases import read_day

KIND = "totals"

PROMPT = """
[For payroll|For capacity planning], how many working days off do the members of {channel}, apart from me, have in \
total from {first} to {last} inclusive?

Count the out-of-office entries in their calendars, without weekends and days when the office is closed. [Some of \
them have posted corrections in that channel|Then apply the corrections that they posted in the channel].

[Answer with that one number|Give only the number of days], with no workings, dates or other figures.
"""
WORKED = """[Despite what my calendar says|My calendar is wrong:] I [am not off|don't have leave] on {day}[, it's a \
normal working day for me|]."""
EXTRA = """[It's not in my calendar, but|One missing from my calendar:] {day} [is a day off for me|counts as leave \
for me]."""
MAYBE = "I [was thinking of|had asked about] taking {day} off, [but dropped the idea|but it wasn't approved]."
UNRECORDED = "For the leave count of {channel}: {person} [also has|is to be counted as having] {day} off."


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    people = scene.people(scene.about(3, 9, 22))
    first, last = firm.timeline.day(-100, -60), firm.timeline.day(10, 40)
    channel, total = scene.channel("[leave|squad]-{word}", "Who is off when", people), 0
    days = working_days(first, last, firm.timeline.holidays)
    scene.overrule(firm.heads["People"])
    for person in people:
        away = firm.agenda.days_away[person]
        spare = chance.choice([it for it in days if it not in away])
        total += sum(it in away for it in days)
        if scene.at_times(UNRECORDED, channel=channel, person=person, day=spare):
            total += 1
        elif total < 2:  # so that the answer is never nothing
            scene.post(channel, person, EXTRA, day=spare)
            total += 1
        else:
            total += sum(change for day, change in _correct(scene, channel, person, people) if day in days)
    scene.expect.answer([total])
    scene.ask(PROMPT, channel=channel, first=first, last=last)


def solve(ask: Ask) -> str:
    days = working_days(read_day(ask["first"]), read_day(ask["last"]), calendar.closed_days())
    off = {(it.id, day) for it in slack.members(ask["channel"]) if it != slack.me() for day in calendar.days_away(it)}
    worked, extra = (
        {(it["user"], read_day(it["day"])) for it in slack.statements(ask["channel"], phrases)}
        for phrases in (WORKED, EXTRA)
    )
    extra |= {(slack.user(it["person"]).id, read_day(it["day"])) for it in asides.told(ask, UNRECORDED)}
    return f"{sum(day in days for _, day in (off | extra) - worked)}\ndone"


def _correct(scene: Scene, channel: Channel, person: Person, people: list[Person]) -> Iterator[tuple[date, int]]:
    """Each day that the person has spoken of, with what that adds to their leave."""
    chance, away = scene.chance, scene.firm.agenda.days_away[person]
    at_work = chance.shuffled(it for it in scene.firm.timeline.days(-110, 50) if it not in away)
    for phrases in chance.some((WORKED, EXTRA, MAYBE), chance.randint(0, scene.by_level(0, 1, 2))):
        day = chance.choice(away) if phrases == WORKED else at_work.pop()
        remarks(scene.firm, scene.post(channel, person, phrases, day=day), people, chance.randint(0, 2))
        yield day, {WORKED: -1, EXTRA: 1, MAYBE: 0}[phrases]
