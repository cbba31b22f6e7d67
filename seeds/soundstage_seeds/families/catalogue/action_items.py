"""File the open actions of a series of meetings, once each."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, linear, slack
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import add_working_days
from soundstage_seeds.worlds.model.tracker import Project
from soundstage_seeds.worlds.phrases import read_all, read_day

KIND = "reconcile"

PROMPT = """
The notes of our {project} meetings are in Box at {folder}. [File|Create] a Linear issue in that project for every \
action that is still open and has no issue there yet, open or closed.
Please go through the meeting notes in {folder} (Box), and make sure that each action which still stands is in the \
Linear project {project}. [Some are filed already, perhaps even closed|Don't file one that has an issue there, \
whatever its state].

[Later notes overrule earlier ones|Where notes disagree, the later meeting counts], and [so does|after that comes] \
any change of owner that {lead} has agreed to in {channel}.

Use the action's own words as the title, and set the assignee and the due date. [Set nothing else|No labels or \
priority].
"""
ACTION = """[Action|AI|To do]: {person} [to|will] {verb} the {thing} by {day}.
{person} [agreed|offered|promised] to {verb} the {thing}, [due|by] {day}."""
ENDED = """[No need any more for|We dropped the action on|Nobody should work on] the {thing}.
The action on the {thing} is [finished|already done|cancelled]."""
SLIPPED = "The [deadline|date] for the {thing} [is now|moves to|slips to] {day}."
PASSED = "{person} [takes over|inherits|is now responsible for] the {thing}."
MUSED = """[Someone might|We could one day|It would be nice to] {verb} the {thing}, [but no action was taken|but \
nobody took it on]."""
SWAP = """[Can|Could] {value} [take|own] the action on the {thing}[ instead|]?"""
DECREED = "[On|For] {project}, the action on the {thing} [is now due|needn't be ready until] {day}."

_FILED = "[{verb} the {thing}|{thing}: {verb}|{thing} (from the meeting)]"
_THINGS = ("checklist", "dashboard", "help article", "test data", "cost model", "rollback plan")
_VERBS = ("review", "rewrite", "update", "publish", "prepare", "simplify")


@dataclass
class _Action:
    verb: str
    thing: str
    owner: Person
    due: date
    meeting: int
    is_open: bool = True


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(9)
    things = chance.some([f"{it} {kind}" for it in firm.industry.features for kind in _THINGS], scene.about(4, 20, 48))
    notes: list[list[str]] = [[] for _ in range(scene.by_level(2, 3, 6))]
    actions = [_minute(scene, project, notes, it, is_plain=it == things[0]) for it in things]
    folder = firm.drive.folder(f"{project.folder}/Meetings")
    days = firm.timeline.days(-80, -34)[::-5][: len(notes)][::-1]
    for day, lines in zip(days, notes, strict=True):
        text = f"# {project} meeting, {day}\n\n" + "".join(f"- {it}\n" for it in chance.shuffled(lines))
        firm.drive.file(folder, f"Notes {day}.md", text, project.lead, firm.timeline.on(project.lead, day))
    scene.issues(project, scene.about(3, 10, 25))
    scene.overrule(project.lead)
    for action in (it for it in actions if it.is_open):
        if action is not actions[0] and chance.maybe(0.2):
            (issue,) = scene.issues(project, 1, chance.choice(("Done", "")))
            issue.title = chance.say(_FILED, verb=action.verb, thing=action.thing).capitalize()
        else:
            _expect_filed(scene, project, action)
    scene.ask(PROMPT, project=project, folder=folder, lead=project.lead, channel=project.channel)


def solve(ask: Ask) -> str:
    notes = "\n".join(map(box.text, box.files(ask["folder"])))
    actions = {it["thing"]: it for it in read_all(ACTION, notes)}
    for change in read_all(f"{SLIPPED}\n{PASSED}", notes):
        actions[change["thing"]] |= change
    for swap in slack.agreed(ask["channel"], SWAP, slack.user(ask["lead"])):
        actions[swap["thing"]]["person"] = swap["value"]
    for decree in asides.told(ask, DECREED):
        actions[decree["thing"]] |= decree
    ended = [it["thing"] for it in read_all(ENDED, notes)]
    titles = "\n".join(it["title"].lower() for it in linear.issues(ask["project"]))
    for thing, action in actions.items():
        if thing not in ended and thing not in titles:
            owner, due = linear.user_id(slack.user(action["person"])), str(read_day(action["day"]))
            linear.create(ask["project"], title=f"{action['verb'].title()} the {thing}", assigneeId=owner, dueDate=due)
    return "done"


def _minute(scene: Scene, project: Project, notes: list[list[str]], thing: str, *, is_plain: bool) -> _Action:
    """Write an action into the notes of one meeting, and what became of it into later ones."""
    chance, timeline = scene.chance, scene.firm.timeline
    action = _Action(
        chance.choice(_VERBS), thing, chance.choice(project.members), timeline.day(3, 40), chance.randrange(len(notes))
    )
    action.is_open = is_plain or chance.maybe(0.92)
    notes[action.meeting].append(
        chance.say(
            ACTION if action.is_open else MUSED, person=action.owner, verb=action.verb, thing=thing, day=action.due
        )
    )
    for lines in notes[action.meeting + 1 :]:
        change = chance.weighted({"": 12, ENDED: 1, SLIPPED: 2, PASSED: 2}) if action.is_open and not is_plain else ""
        action.is_open &= change != ENDED
        action.due = timeline.day(3, 40) if change == SLIPPED else action.due
        action.owner = chance.choice(project.members) if change == PASSED else action.owner
        lines += [chance.say(change, thing=thing, day=action.due, person=action.owner)] if change else []
    return action


def _expect_filed(scene: Scene, project: Project, action: _Action) -> None:
    owner, due, later = action.owner, action.due, add_working_days(action.due, 4, ())
    if scene.chance.maybe(0.3):
        anyone = partial(scene.chance.choice, project.members)
        owner = scene.propose(project.channel, project.lead, SWAP, anyone, thing=action.thing) or owner
    if scene.at_times(DECREED, project=project, thing=action.thing, day=later):
        due = later
    scene.expect.filed(projectId=project.id, title={"mentions": action.thing}, assigneeId=owner, dueDate=due)
