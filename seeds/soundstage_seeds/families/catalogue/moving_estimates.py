"""Copy estimates from a thread that is still being corrected."""

from soundstage_seeds.families.expectations import Json
from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import linear, slack
from soundstage_seeds.worlds.model.chat import Message
from soundstage_seeds.worlds.model.tracker import POINTS, Issue, Project

KIND = "changes"

PROMPT = """
{lead} has been posting estimates for {project} in {channel}. [Enter them in Linear|Please put them on the Linear \
issues].

[Only theirs count, and they are still going through the list right now|They're online and still revising as I write, \
and nobody else's figures count]. When you finish, Linear must match their latest word on each issue.
"""
ESTIMATE = """{subject} is [worth |about |]{number} points.
[Put|Let's put] {number} points on {subject}."""
CORRECTED = "[Correction|Changed my mind|Second thoughts]: {subject} [should be|is really] {number} points."

OPENING = "[Estimates|Sizing] for {project}, in this thread."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    issues, points, lead = scene.issues(project, scene.about(3, 14, 36), "Todo"), dict[Issue, int](), project.lead
    thread = firm.chat.post(project.channel, lead, OPENING, firm.timeline.ago(lead, 12, 6), project=project)
    for issue in [*issues, *chance.some(issues, len(issues) // 4)]:
        phrases, issue.estimate = CORRECTED if issue in points else ESTIMATE, None
        points[issue] = chance.choice([it for it in POINTS if it != points.get(issue)])
        firm.chat.reply(thread, lead, phrases, subject=scene.refer(issue), number=points[issue])
        if chance.maybe(scene.by_level(0, 0.1, 0.2)):
            other = scene.member(project.channel, lead)
            firm.chat.reply(thread, other, ESTIMATE, subject=issue, number=chance.choice(POINTS))
    _correct_meanwhile(scene, project, thread, points)
    for issue, estimate in points.items():
        scene.expect.issue(issue, estimate=estimate)
    scene.ask(PROMPT, lead=lead, project=project, channel=project.channel)


def solve(ask: Ask) -> str:
    while True:
        said = [
            it
            for it in slack.statements(ask["channel"], f"{ESTIMATE}\n{CORRECTED}")
            if it["user"] == slack.user(ask["lead"]).id
        ]
        latest = [
            (issue, [int(it["number"]) for it in said if linear.is_meant(issue, it["subject"])][-1])
            for issue in linear.issues(ask["project"])
        ]
        if not (wrong := [(issue, points) for issue, points in latest if issue["estimate"] != points]):
            return "done"
        for issue, points in wrong:
            linear.update(issue, estimate=points)


def _correct_meanwhile(scene: Scene, project: Project, thread: Message, points: dict[Issue, int]) -> None:
    """The agent's first write cues a correction, and entering each correction cues the next."""
    where: Json = {"projectId": project.id}
    for issue in scene.chance.some(points, scene.by_level(1, 2, 3)):
        points[issue] = scene.chance.choice([it for it in POINTS if it != points[issue]])
        text = scene.chance.say(CORRECTED, subject=issue, number=points[issue])
        reply = {"channel": thread.channel.id, "thread_ts": thread.ts, "text": text}
        cue = {"diff_type": "changed", "entity": "linear.issues", "where": where}
        scene.expect.colleague(cue, {"as": project.lead.email, "slack": "chat.postMessage", "with": reply})
        where = {"identifier": issue.key, "estimate": points[issue]}
