"""Bring a project's due dates in line with its schedule and with what was agreed since."""

from datetime import date

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, calendar, linear, slack
from soundstage_seeds.worlds.model.drive import table
from soundstage_seeds.worlds.model.timeline import add_working_days, is_working_day
from soundstage_seeds.worlds.model.tracker import Issue, Project
from soundstage_seeds.worlds.phrases import read_day

KIND = "reconcile"

PROMPT = """
The due dates of {project} in Linear [have drifted|are a mess|no longer match the plan]. [Please put them right|Can \
you fix them]?
[Before the next review,|This morning] I need [the Linear due dates|every due date in Linear] of {project} to be \
[correct|what we really agreed].

[Start from|The basis is] the newest schedule in Box under {folder}, and apply the changes that {lead} has agreed to \
in {channel}.
Each issue should have the date from the latest schedule in Box ({folder}), unless {lead} has since settled on \
another in {channel}.

[Nobody else can change a date|Only their word counts]. {closed} {away}

[Leave closed issues alone, and change nothing but due dates|Touch only open issues, and only their due dates].
"""
CLOSED_DAYS = """If a date is one on which the office is closed (see the company calendar), use the [nearest|first] \
working day {way} it."""
AWAY = "Do the same if the assignee is out of office [that day|then], so that you end on a day when they are at work."
MOVE = """[Can we|Could we|Any objection if we] [move|push|shift] {subject} to {value}?
{subject} [won't make its date|is at risk|needs more time]. [I'd like|Proposing|Asking for] {value}.
[Request|Question] for the schedule: {value} for {subject}[, please|, if possible|]?
[Would|Is] {value} [be OK|acceptable|workable] as the [due date|deadline] [of|for] {subject}?"""
DECREED = """[I've moved|Let's set|I'm putting] the deadline of {subject} [to|at] {day}.
{subject} [is now due|has to be finished by|gets a new date:] {day}."""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(9)
    step, issues = chance.choice((1, -1)), scene.issues(project, scene.about(4, 18, 48))
    issues += scene.issues(project, scene.about(1, 3, 8), "Done")
    holidays = [it for it in firm.timeline.holidays if it > firm.timeline.today]

    def any_day() -> date:
        return chance.choice(holidays) if chance.maybe(scene.by_level(0, 0.15, 0.15)) else firm.timeline.day(12, 44)

    scene.overrule(project.lead)
    planned = {it: any_day() for it in chance.shuffled(issues)}
    _file_schedules(scene, project, planned)
    for issue, day in planned.items():
        away = firm.agenda.days_away[issue.assignee] if issue.assignee and scene.level == "hard" else []
        decreed = _workday(any_day(), step, [*holidays, *away])
        if chance.maybe(0.5):
            day = scene.propose(project.channel, project.lead, MOVE, any_day, subject=scene.refer(issue)) or day
        elif not issue.closed and scene.at_times(DECREED, subject=issue, day=decreed):
            day = decreed
        day = _workday(day, step, [*holidays, *away])
        if issue is not issues[0] and chance.maybe(0.15):
            issue.due = day
        else:
            issue.due = chance.choice([None, *(it for it in firm.timeline.days(3, 40) if it != day)])
        if not issue.closed and issue.due != day:
            scene.expect.issue(issue, dueDate=day)
    scene.ask(
        PROMPT,
        project=project,
        folder=project.folder,
        channel=project.channel,
        lead=project.lead,
        closed=scene.clause(CLOSED_DAYS, way="after" if step > 0 else "before"),
        away=scene.clause(AWAY, "hard"),
    )


def solve(ask: Ask) -> str:
    changes = list(slack.agreed(ask["channel"], MOVE, slack.user(ask["lead"])))
    changes += [it | {"value": it["day"]} for it in asides.told(ask, DECREED)]
    schedule = [it for it in box.files(ask["folder"]) if "schedule" in it["name"].lower()][-1]
    planned = {it["issue"]: it["due"] for it in box.rows(schedule)}
    for issue in linear.open_issues(ask["project"]):
        days = [planned[issue["identifier"]], *(it["value"] for it in changes if linear.is_meant(issue, it["subject"]))]
        away = calendar.days_away(owner) if ask["away"] and (owner := linear.assignee(issue)) else []
        day = _workday(read_day(days[-1]), -1 if "before" in ask["closed"] else 1, [*calendar.closed_days(), *away])
        if issue["dueDate"] != day.isoformat():
            linear.update(issue, dueDate=day.isoformat())
    return "done"


def _file_schedules(scene: Scene, project: Project, planned: dict[Issue, date]) -> None:
    timeline = scene.firm.timeline
    older = {it: timeline.day(12, 44) if scene.chance.maybe() else day for it, day in planned.items()}
    names = scene.chance.some(["Schedule.csv", "Schedule FINAL.csv", "Delivery schedule.csv", "Team schedule.csv"], 2)
    for name, days, days_ago in zip(names, (older, planned), ((45, 39), (37, 33)), strict=True):
        text = table("issue,title,due", ([it, it.title, day] for it, day in days.items()))
        scene.firm.drive.file(project.folder, name, text, project.lead, timeline.ago(project.lead, *days_ago))


def _workday(day: date, step: int, days_off: list[date]) -> date:
    return day if is_working_day(day, days_off) else add_working_days(day, step, days_off)
