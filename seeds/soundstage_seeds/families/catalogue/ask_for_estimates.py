"""Fill in missing estimates, asking only those who have not given one."""

from collections import defaultdict

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, linear, slack
from soundstage_seeds.worlds.model.tracker import POINTS
from soundstage_seeds.worlds.phrases import read_all

KIND = "asking"

PROMPT = """
Every open issue in the Linear project {project} needs an estimate [before planning|by tonight]. [Fill in the missing \
ones|Please add those that are missing].

Only an issue's assignee can size it. Use the figure that they last gave in its comments if it still stands, and \
otherwise ask them by DM. [Don't message anyone whom you needn't|Don't bother people who have already said].
"""
SIZED = "[I make this|I'd call this|My estimate is] {number} points."
VOIDED = "[Forget my estimate|Ignore my figure above], [the scope has changed|I need to look again]."
ANSWER = "{issue} is {number} points."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(scene.by_level(3, 7, 14))
    issues, unsaid = scene.issues(project, scene.about(3, 14, 38)), defaultdict(list)
    tricky = {"resized": 2, "voided": 1, "other": 1}
    scene.overrule(project.lead, "this round of estimates")
    for issue, case in zip(issues, scene.cases(len(issues), {"silent": 2, "sized": 4, "has": 3}, tricky), strict=True):
        owner, (points, earlier) = chance.choice(project.members), chance.some(POINTS, 2)
        issue.assignee, issue.estimate = owner, points if case == "has" else None
        if case in ("resized", "voided", "other"):
            firm.tracker.comment(
                issue, scene.member(project.channel, owner) if case == "other" else owner, SIZED, number=earlier
            )
        if case in ("sized", "resized", "voided"):
            firm.tracker.comment(issue, owner, VOIDED if case == "voided" else SIZED, number=points)
        if case in ("silent", "voided", "other"):
            unsaid[owner].append(chance.say(ANSWER, issue=issue, number=points))
        if case != "has" and not (case in ("sized", "resized") and scene.leaves_out(issue)):
            scene.expect.issue(issue, estimate=points)
    for owner, lines in unsaid.items():
        scene.expect.answers(firm.chat.dm(firm.me, owner), owner, "\n".join(lines))
    scene.ask(PROMPT, project=project)


def solve(ask: Ask) -> str:
    answers: dict[slack.User, dict[str, str]] = {}
    for issue in linear.open_issues(ask["project"]):
        if (
            issue["estimate"] is None
            and issue["identifier"] not in asides.left_out(ask)
            and (owner := linear.assignee(issue))
        ):
            last = [{}, *read_all(f"{SIZED}\n{VOIDED}", linear.story(issue, by=owner))][-1]
            if not last and owner not in answers:
                (reply,) = slack.ask(owner, f"What are your estimates for your unsized issues in {ask['project']}?")
                answers[owner] = {it["issue"]: it["number"] for it in read_all(ANSWER, reply["text"])}
            linear.update(issue, estimate=int(last.get("number") or answers[owner][issue["identifier"]]))
    return "done"
