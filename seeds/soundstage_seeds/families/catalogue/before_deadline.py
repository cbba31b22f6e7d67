"""Book a meeting before a deadline, unless there is no time for it."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.slots import (
    HOURS,
    Need,
    first_that_suits,
    overlapping,
    ruled_out,
    starts_from,
)
from soundstage_seeds.families.solving import calendar, linear, slack
from soundstage_seeds.worlds.model.agenda import HOUR
from soundstage_seeds.worlds.model.timeline import add_working_days
from soundstage_seeds.worlds.phrases import read_day

KIND = "stopping"

PROMPT = """
[Book|Get] an hour with {people} on my calendar, titled "{title}", as early as you can from {first}. It's no use \
unless it takes place on or before the day on which {issue} is due.

{hours} No room is needed.

If that's impossible, book nothing, and tell me the first date on which it would have worked, and no later one.
"""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    title = f"{project} go or no-go"
    while True:
        first = firm.timeline.day(2, 9)
        people = [firm.me, *overlapping(scene, scene.by_level(2, 3, 5), first)]
        options = (
            [Need(people, it, HOUR)]
            for it in starts_from([it.zone for it in people], first, HOUR, firm.timeline.holidays)
        )
        if found := first_that_suits(scene, options, scene.about(3, 5, 7), title):
            break
    (issue,), start = scene.issues(project, 1), found[0].start
    issue.due = start.date() if chance.maybe() else max(add_working_days(start.date(), -1, ()), first)
    if issue.due == start.date():
        scene.expect.meeting(firm.me, title, start, HOUR, people[1:])
    else:
        scene.expect.stop([start.date()], also=firm.timeline.dates_before(start.date()))
    scene.ask(
        PROMPT, people=", ".join(map(str, people[1:])), title=title, first=first, issue=issue, hours=chance.say(HOURS)
    )


def solve(ask: Ask) -> str:
    people = [slack.me(), *map(slack.user, ask["people"].split(", "))]
    starts = starts_from(
        [it.zone for it in people], read_day(ask["first"]), HOUR, calendar.closed_days() + ruled_out(ask, ask["title"])
    )
    start = next(it for it in starts if calendar.is_free((one.email for one in people), it, HOUR))
    if start.date() > read_day(linear.issue(ask["issue"])["dueDate"]):
        return f"The first date that works is {start.date()}.\nblocked"
    calendar.add("primary", ask["title"], calendar.timed(start, HOUR), people[1:])
    return "done"
