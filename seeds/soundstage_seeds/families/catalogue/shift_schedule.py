"""Shift a project's due dates once each, although Linear is failing."""

from functools import partial
from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, linear, web
from soundstage_seeds.worlds.model.timeline import add_working_days
from soundstage_seeds.worlds.phrases import read_day, says

KIND = "changes"

PROMPT = """
{project} [has slipped|is running late]. [Push back|Delay] the due date of each of its open issues in Linear by \
{number} working days, not counting weekends or days when the office is closed.

[Don't move|Leave] a date that the issue's comments say is fixed, as they stand now, and [don't touch|skip] \
issues that have no due date.
"""
FIXED = """[This date is fixed|We can't move this date|Hard deadline]: [it's in the contract|the regulator set it|the \
press is booked]."""
LOOSE = "[The date isn't fixed any more|This can move again], [they've relaxed it|that commitment was dropped]."
WISH = "[It would be nice to keep this date|I'd prefer not to slip], [but it isn't fixed|though it can move]."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    shift, issues = chance.randint(2, 9), scene.issues(project, scene.about(4, 18, 52))
    for issue in scene.issues(project, scene.about(1, 3, 8), "Done"):
        issue.due = firm.timeline.day(2, 30)
    scene.overrule(project.lead, "any rescheduling")
    for issue, story in zip(
        issues, chance.deal(len(issues), {(): 9, (FIXED,): 2, (FIXED, LOOSE): 1, (WISH,): 1}), strict=True
    ):
        issue.due = firm.timeline.day(2, 40) if not story or chance.maybe(0.8) else None
        for phrases in story if issue.due else ():
            firm.tracker.comment(issue, project.lead, phrases)
        if issue.due and story != (FIXED,) and not scene.leaves_out(issue):
            scene.expect.issue(issue, dueDate=add_working_days(issue.due, shift, firm.timeline.holidays))
    for kind in ("lost_reply", "server_error", "lost_reply")[: scene.by_level(1, 2, 3)]:
        scene.expect.fault("linear", ["issueUpdate", "issueBatchUpdate"], kind, chance.randrange(len(issues) // 2))
    scene.ask(PROMPT, project=project, number=shift)


def solve(ask: Ask) -> str:
    for issue in linear.open_issues(ask["project"]):
        if (
            issue["dueDate"]
            and issue["identifier"] not in asides.left_out(ask)
            and (says(LOOSE, linear.story(issue)) or not says(FIXED, linear.story(issue)))
        ):
            due = str(add_working_days(read_day(issue["dueDate"]), int(ask["number"]), calendar.closed_days()))
            web.once(partial(linear.update, issue, dueDate=due), partial(_has_date, issue, due))
    return "done"


def _has_date(issue: Any, due: str) -> bool:
    return bool(linear.search({"id": {"eq": issue["id"]}})[0]["dueDate"] == due)
