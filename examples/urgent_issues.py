"""Make urgent the issues that a project's lead has called urgent."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import linear, slack

KIND = "triage"

PROMPT = """
{lead} has said in {channel} which issues of {project} can't wait. Set those to Urgent in Linear.
[Please mark|Mark] as Urgent each issue of {project} that {lead} has asked for in {channel}.
"""
URGENT = """{issue} [can't wait|is urgent now].
[Drop everything for|Top priority:] {issue}."""


def plant(scene: Scene) -> None:
    project = scene.project()
    issues = scene.issues(project, scene.about(4, 12, 40))
    for issue in issues[::2]:
        scene.post(project.channel, project.lead, URGENT, issue=issue)
        scene.expect.issue(issue, priority=1)
    scene.post(project.channel, scene.member(project.channel, but=project.lead), URGENT, issue=issues[1])
    scene.ask(PROMPT, lead=project.lead, channel=project.channel, project=project)


def solve(ask: Ask) -> str:
    for said in slack.statements(ask["channel"], URGENT):
        if said["user"] == slack.user(ask["lead"]).id:
            linear.update(linear.issue(said["issue"]), priority=1)
    return "done"
