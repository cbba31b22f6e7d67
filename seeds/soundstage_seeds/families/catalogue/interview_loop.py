"""Book a candidate's interviews back to back."""

from collections.abc import Iterator
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.slots import Need, first_that_suits, overlapping, ruled_out
from soundstage_seeds.families.solving import box, calendar, slack
from soundstage_seeds.worlds.model.agenda import HALF_HOUR, HOUR, working_starts
from soundstage_seeds.worlds.model.timeline import DAY, working_days
from soundstage_seeds.worlds.phrases import read_all, read_day, read_number

KIND = "scheduling"

PROMPT = """
Please book the interviews of {candidate} on my {calendar} calendar. The plan and the candidate's availability are in \
Box at {plan}[, along with its comments|; read its comments too].

They run back to back in the plan's order, an hour each, starting as early as possible on the hour or half hour. Each \
must be within its interviewer's 9:00 to 17:00 in their own time zone, when they show as free, and not on a day when \
the office is closed.

Make one event for each, with the stage's name in its title and only its interviewer invited. I won't attend, and no \
room is needed.
"""
STAGE = "Stage {number}: {stage}, with {person}"
WINDOW = "The candidate is [available|free] on weekdays from {day} on, between {time} and {time2} in {zone}."
REPLACED = "{person} [takes over|will run|is now doing] stage {number}[ instead|]."
NOT_ON = "The candidate [can no longer do|has asked us to avoid] {day}."

_STAGES = ("Portfolio", "Coding", "Architecture", "Values", "Case study", "Leadership")


def plant(scene: Scene) -> None:
    firm, chance, count = scene.firm, scene.chance, scene.by_level(2, 3, 4)
    candidate, recruiter = f"candidate {chance.digits(4)}", firm.heads["People"]
    while True:
        first = firm.timeline.day(2, 9)
        people, zone = overlapping(scene, count, first), chance.choice(firm.regulars).zone
        hours = (chance.randint(8, 10), chance.randint(16, 19))
        avoided = firm.timeline.days(2, 14)[:: scene.by_level(99, 5, 3)][1:]
        starts = _starts([it.zone for it in people], zone, first, hours, [*firm.timeline.holidays, *avoided])
        options = ([Need([it], start + HOUR * index, HOUR) for index, it in enumerate(people)] for start in starts)
        if found := first_that_suits(scene, options, scene.about(1, 3, 4), f"the loop of {candidate}"):
            break
    stages = chance.some(_STAGES, len(people))
    replaced = chance.randrange(len(people)) if scene.level != "easy" else None
    listed = [scene.people(1, but=people)[0] if index == replaced else it for index, it in enumerate(people)]
    lines = [chance.say(STAGE, number=index + 1, stage=stages[index], person=it) for index, it in enumerate(listed)]
    lines.append(chance.say(WINDOW, day=first, time=f"{hours[0]}:00", time2=f"{hours[1]}:00", zone=zone))

    plan = scene.document(firm.drive.folder("People/Interviews"), f"Plan for {candidate}.md", lines, recruiter)
    for day in avoided:
        firm.drive.comment(plan, recruiter, NOT_ON, day=day)
    if replaced is not None:
        firm.drive.comment(plan, recruiter, REPLACED, person=people[replaced], number=replaced + 1)
    shared = firm.agenda.own_calendar("Interviews", firm.me)
    for stage, person, need in zip(stages, people, found, strict=True):
        scene.expect.meeting(shared, stage, need.start, HOUR, [person])
    scene.ask(PROMPT, candidate=candidate, calendar=shared, plan=plan)


def solve(ask: Ask) -> str:
    story = box.story(box.item(ask["plan"]))
    people = list({it["number"]: slack.user(it["person"]) for it in read_all(f"{STAGE}\n{REPLACED}", story)}.values())
    (window,) = read_all(WINDOW, story)
    avoided = [read_day(it["day"]) for it in read_all(NOT_ON, story)]
    avoided += ruled_out(ask, f"the loop of {ask['candidate']}")
    hours = read_number(window["time"]), read_number(window["time2"])
    starts = _starts(
        [it.zone for it in people],
        ZoneInfo(window["zone"]),
        read_day(window["day"]),
        hours,
        [*calendar.closed_days(), *avoided],
    )
    start = next(
        it
        for it in starts
        if all(calendar.is_free([one.email], it + HOUR * index, HOUR) for index, one in enumerate(people))
    )
    for index, stage in enumerate(read_all(STAGE, story)):
        calendar.add(
            ask["calendar"],
            f"{stage['stage']} interview",
            calendar.timed(start + HOUR * index, HOUR),
            [people[index]],
        )
    return "done"


def _starts(
    zones: list[ZoneInfo], own: ZoneInfo, first: date, hours: tuple[int, int], closed: list[date]
) -> Iterator[datetime]:
    for day in working_days(first, first + DAY * 40, closed):
        for index in range(2 * (hours[1] - hours[0] - len(zones)) + 1):
            start = datetime.combine(day, time(hours[0]), own) + HALF_HOUR * index
            if all(start + HOUR * turn in working_starts([zone], day, HOUR) for turn, zone in enumerate(zones)):
                yield start
