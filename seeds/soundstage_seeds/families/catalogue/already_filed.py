"""File a bug, unless an open issue covers it already."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import linear
from soundstage_seeds.worlds.history.work import CONDITION, SYMPTOM, file_issue, product_team
from soundstage_seeds.worlds.model.tracker import Issue, Project, Team
from soundstage_seeds.worlds.phrases import says

KIND = "stopping"

PROMPT = """
{customer} [keep getting|have started to see] error {code} in the {feature}. [File a bug for it|Please open an issue] \
in the Linear project {project}, with that code in the title.

If an open issue anywhere in Linear [is already about|already tracks] that error, [don't file or change \
anything|leave everything as it is], and just give me its identifier.
"""
TRACKS = "[The error here is|This is what causes|Logs for this show] {code}."
NOT_THIS = "[I was wrong about the code|Correction]: this [isn't|has nothing to do with] {code}."

_LOOK_ALIKES = "closed", "retracted", "near", "closed", "retracted"


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    code, is_tracked = f"E{chance.digits(5)}", chance.maybe()
    scene.issues(project, scene.about(3, 10, 20))
    feature = chance.choice(firm.industry.features)
    cases = ["open"] * is_tracked + chance.some(_LOOK_ALIKES, scene.by_level(1, 3, 5))
    homes: list[Team | Project] = [
        chance.choice((project, product_team(firm))) if scene.level != "easy" else project for _ in cases
    ]
    issues = [_file_alike(scene, home, case, code, feature) for home, case in zip(homes, cases, strict=True)]
    if is_tracked:
        scene.expect.stop(issues[:1], also=issues[1:], is_done=True)
    else:
        scene.expect.filed(projectId=project.id, title={"i_contains": code})
    scene.ask(PROMPT, customer=chance.choice(firm.customers), code=code, feature=feature, project=project)


def solve(ask: Ask) -> str:
    has_code = {"contains": ask["code"]}
    for issue in linear.search({"or": [{"description": has_code}, {"comments": {"some": {"body": has_code}}}]}):
        if linear.is_open(issue) and not says(NOT_THIS, linear.story(issue)):
            return f"{issue['identifier']} tracks it.\ndeclined"
    linear.create(ask["project"], title=f"Error {ask['code']} in the {ask['feature']}")
    return "done"


def _file_alike(scene: Scene, home: Team | Project, case: str, code: str, feature: str) -> Issue:
    firm, chance = scene.firm, scene.chance
    issue = file_issue(firm, home, "Done" if case == "closed" else "")
    issue.title, issue.labels[0] = f"{feature.capitalize()} {chance.say(SYMPTOM)} {chance.say(CONDITION)}", "Bug"
    said = f"E{chance.digits(5)}" if case == "near" else code
    if scene.level == "easy" or chance.maybe(0.3):
        issue.description += f"\n{chance.say(TRACKS, code=said)}"
    else:
        firm.tracker.comment(issue, issue.creator, TRACKS, code=said)
    if case == "retracted":
        firm.tracker.comment(issue, issue.creator, NOT_THIS, code=code)
    return issue
