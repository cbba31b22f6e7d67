"""List all that still blocks a launch, however indirectly."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, linear
from soundstage_seeds.worlds.model.tracker import CLOSED
from soundstage_seeds.worlds.phrases import read_all

KIND = "totals"

PROMPT = """
[What is still holding up|What still blocks] {issue}, the launch of {project}? I want every open issue that blocks \
it, directly or through other open issues.

[Go by Linear's blocking relations|Use the blocks relations in Linear], but where a comment on an issue says that it \
does or doesn't depend on another, the comment is right. [A closed issue blocks nothing, and neither does what lies \
behind it|The chain stops at a closed issue].

[List only their identifiers|Give just the identifiers], and no others.
"""
DEPENDS = "[Not linked yet, but this|Note that this] [can't ship before|is also blocked by|depends on] {issue}."
FREED = """[The link is out of date: this|We found another way, so this] [no longer depends on|isn't blocked any more \
by] {issue}."""
LIKE = """[This is a bit like|Compare|Same corner of the code as] {issue}, [though neither waits for the other|no \
dependency though]."""
UNBLOCKED = """[We've worked round|We can do without] {issue}, so it [blocks nothing any more|no longer holds \
anything up]."""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    launch, *issues = scene.issues(project, scene.about(6, 22, 60))
    launch.title, placed, blocking = f"Launch {project}", [launch], [launch]
    links = {"blocks": 12, "related": 2} | ({} if scene.level == "easy" else {DEPENDS: 2, FREED: 1, LIKE: 1})
    scene.overrule(project.lead)
    for issue in issues:
        above = chance.choice(placed if chance.maybe(0.4) else blocking)
        link = chance.weighted(links) if placed[1:] else "blocks"
        if link in ("blocks", "related", FREED):
            issue.relations.append(("related" if link == "related" else "blocks", above))
        if link in (DEPENDS, FREED, LIKE):
            firm.tracker.comment(above, chance.choice(project.members), link, issue=issue)
        if placed[1:] and chance.maybe(0.15):
            firm.tracker.move(issue, chance.choice(CLOSED))
        if placed[1:] and chance.maybe(0.25):
            issue.project = None
        placed.append(issue)
        if (
            link in ("blocks", DEPENDS)
            and above in blocking
            and not issue.closed
            and not scene.at_times(UNBLOCKED, issue=issue)
        ):
            blocking.append(issue)
    scene.expect.answer(blocking[1:], also=[launch])
    scene.ask(PROMPT, issue=launch, project=project)


def solve(ask: Ask) -> str:
    waiting, found = [ask["issue"]], []
    for key in waiting:
        if linear.is_open(issue := linear.issue(key)) and {"issue": key} not in asides.told(ask, UNBLOCKED):
            found.append(key)
            added, freed = (
                [it["issue"] for it in read_all(phrases, linear.story(issue))] for phrases in (DEPENDS, FREED)
            )
            linked = [it["issue"]["identifier"] for it in issue["inverseRelations"]["nodes"] if it["type"] == "blocks"]
            waiting += [it for it in linked + added if it not in freed]
    return f"{', '.join(found[1:])}\ndone"
