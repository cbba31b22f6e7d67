"""Close the issues that are really live and have passed their tests."""

from datetime import date, timedelta

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, linear, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.drive import table
from soundstage_seeds.worlds.model.tracker import Issue

KIND = "reconcile"

PROMPT = """
[Linear is behind on|Please catch Linear up on] {project}. Go through its issues that are In Review.
The In Review column of {project} in Linear [has piled up|needs clearing out].

If an issue's most recent test in {sheet} (Box) failed, move it back to In Progress. If that test passed and the \
change is live in production now, going by {channel}, move it to Done.

[Leave the rest as they are|All others stay In Review], and [change nothing but the state|don't comment].
"""
SHIPPED = """[Build|Release] {number} is [in|live in|out to] production[ with|, carrying|. It has] {issues}.
[Deployed|Promoted] [build|release] {number} to production[ with|:] {issues}."""
STAGED = """[Build|Release] {number} is [on|out to] staging[ with|, carrying|. It has] {issues}."""
PROMOTED = """[This one has gone on|Promoted this build|All of this is now out] to production[ too|]."""
ROLLED_BACK = """[Rolled this whole build back|Had to revert all of it|This entire release is withdrawn], [errors \
spiked|it broke sign-in|sorry]."""
REVERTED = """[Reverted|Backed out|Pulled] {issue}[ only| on its own], [the rest stays live|everything else is fine]."""
SCARE = """[We nearly rolled this back|Thought about reverting {issue}], [but it was a false alarm|but it's staying]."""
PULLED = """I [reverted|backed out] {issue} by hand, so it [isn't in production|is no longer live], whatever the \
build log says."""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    channel = scene.channel("[deploys|releases]-{word}", f"Builds of {project}", project.members)
    issues = scene.issues(project, scene.about(5, 22, 58), "In Review")
    others = scene.issues(project, scene.about(1, 4, 9), "Todo")
    live: dict[Issue, bool] = {}
    for number, day in enumerate(
        firm.timeline.days(-33, -11)[:: scene.by_level(8, 2, 1)], start=chance.randint(200, 900)
    ):
        waiting = [it for it in (*issues, *others) if not live.get(it)]
        live |= _release(scene, channel, number, day, chance.some(waiting, chance.randint(3, 7)))
    last_message = firm.chat.messages[-1]
    scene.overrule(project.lead)
    tests = []
    for issue in issues:
        results = [chance.weighted({"pass": 3, "fail": 1}) for _ in range(chance.choice((0, 1, 1, 1, 2, 3)))]
        results = ["fail"] if issue is issues[0] else results
        days = sorted(chance.some(firm.timeline.days(-33, -4), len(results)))
        tests += [
            [issue, day, result, chance.choice(project.members)] for day, result in zip(days, results, strict=True)
        ]
        if results[-1:] == ["pass"] and live.get(issue) and scene.at_times(PULLED, after=last_message, issue=issue):
            continue
        if results and (results[-1] == "fail" or live.get(issue)):
            scene.expect.issue(issue, stateId=project.team.states["Done" if results[-1] == "pass" else "In Progress"])
    text = table("issue,tested,result,tester", chance.shuffled(tests))
    at = firm.timeline.ago(project.lead, 3)
    scene.ask(
        PROMPT,
        project=project,
        channel=channel,
        sheet=firm.drive.file(project.folder, "QA log.csv", text, project.lead, at),
    )


def solve(ask: Ask) -> str:
    live: set[str] = set()
    for thread in slack.threads(ask["channel"], f"{SHIPPED}\n{STAGED}"):
        if slack.said(f"{SHIPPED}\n{PROMOTED}", thread) and not slack.said(ROLLED_BACK, thread):
            carried = slack.said(f"{SHIPPED}\n{STAGED}", thread)[0]["issues"].split(", ")
            live |= set(carried) - {it["issue"] for it in slack.said(REVERTED, thread)}
    live -= {it["issue"] for it in asides.told(ask, PULLED)}
    results = {
        it["issue"]: it["result"] for it in sorted(box.rows(box.item(ask["sheet"])), key=lambda it: it["tested"])
    }
    for issue in (it for it in linear.issues(ask["project"]) if it["state"]["name"] == "In Review"):
        result = results.get(issue["identifier"])
        if result == "fail" or (result and issue["identifier"] in live):
            linear.move(issue, "Done" if result == "pass" else "In Progress")
    return "done"


def _release(scene: Scene, channel: Channel, number: int, day: date, issues: list[Issue]) -> dict[Issue, bool]:
    """Whether each of a build's issues is live in the end."""
    if not issues:
        return {}
    firm, author, is_live = scene.firm, scene.member(channel), scene.chance.maybe(0.75)
    listed = ", ".join(map(str, issues))
    build = firm.chat.post(
        channel, author, SHIPPED if is_live else STAGED, firm.timeline.on(author, day), number=number, issues=listed
    )
    live = dict.fromkeys(issues, is_live)
    sequel = scene.chance.weighted({"": 3, ROLLED_BACK: 1, REVERTED: 3, SCARE: 1} if is_live else {"": 1, PROMOTED: 1})
    if sequel and scene.level != "easy":
        # At once, so that it comes before the next day's build.
        at = build.at + timedelta(microseconds=scene.chance.randrange(10**8, 3 * 10**9))
        firm.chat.reply_at(build, author, sequel, at, issue=issues[-1])
        live |= {
            ROLLED_BACK: dict.fromkeys(issues, False),
            PROMOTED: dict.fromkeys(issues, True),
            REVERTED: {issues[-1]: False},
        }.get(sequel, {})
    remarks(firm, build, firm.regulars, scene.chance.randint(0, 2))
    return live
