"""Tell each owner once of their overdue issues, although Slack is failing."""

from collections import defaultdict
from functools import partial

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, linear, slack
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import read_day

KIND = "changes"

PROMPT = """
[Please nudge|Chase] the people who have overdue issues in the Linear project {project}: open ones whose due date is \
before today.

Send each of them exactly one DM that lists the identifiers of all of their overdue issues there, and no others. An \
issue isn't overdue if {lead} has agreed in {channel} to a date from today on, even if Linear doesn't show it yet.

[Change nothing in Linear|Leave Linear as it is].
"""
EXTEND = """[Can I get|Could we have|Asking for] an extension on {subject}, [to|until] {value}?"""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(scene.by_level(4, 9, 22))
    late: dict[Person, list[str]] = defaultdict(list)
    issues = [*scene.issues(project, scene.about(4, 20, 56)), *scene.issues(project, scene.about(1, 4, 10), "Done")]
    scene.overrule(project.lead, "the overdue reminders")
    for issue in issues:
        issue.assignee = chance.choice(project.members)
        due = firm.timeline.day(-25, -1 if issue is issues[0] else 9)
        issue.due = due
        if issue is not issues[0] and not issue.closed and due < firm.timeline.today and chance.maybe(0.45):
            later = partial(firm.timeline.day, -4, 14)
            due = scene.propose(project.channel, project.lead, EXTEND, later, subject=scene.refer(issue)) or due
        if due < firm.timeline.today and not issue.closed and not scene.leaves_out(issue):
            late[issue.assignee].append(issue.key)
    for person, keys in late.items():
        scene.expect.added("slack.messages", {"dm_with": person.slack_id, "visible_text": {"mentions": keys}})
    for kind in ("lost_reply", "rate_limit", "lost_reply")[: scene.by_level(1, 2, 3)]:
        scene.expect.fault("slack", ["chat.postMessage"], kind, chance.randrange(len(late)))
    scene.ask(PROMPT, project=project, lead=project.lead, channel=project.channel)


def solve(ask: Ask) -> str:
    extensions = list(slack.agreed(ask["channel"], EXTEND, slack.user(ask["lead"])))
    late = defaultdict(list)
    for issue in linear.open_issues(ask["project"]):
        due = next((it["value"] for it in extensions if linear.is_meant(issue, it["subject"])), issue["dueDate"])
        if (
            read_day(due) < calendar.today()
            and issue["identifier"] not in asides.left_out(ask)
            and (owner := linear.assignee(issue))
        ):
            late[owner].append(issue["identifier"])
    for owner, keys in late.items():
        slack.post_once(slack.dm(owner), f"These are overdue: {', '.join(keys)}.")
    return "done"
