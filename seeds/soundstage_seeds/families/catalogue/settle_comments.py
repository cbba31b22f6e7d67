"""Put into a plan what was decided in its comments, and resolve those that are settled."""

import re
from collections.abc import Callable
from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.paperwork import earlier, new_name, plainly_named, usual_place
from soundstage_seeds.families.solving import asides, docs, drive, slack
from soundstage_seeds.worlds.history.debates import COUNTER, NO, RETHINK, REVIVE, UNDO, WAIT, YES
from soundstage_seeds.worlds.model.google_drive import Discussion, Item
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import dollars, read_all

KIND, DRIVE = "reconcile", True

PROMPT = """
People have [asked for changes|proposed new figures and dates] in the comments on the Google Doc "{file}", and only \
{decider} can decide on them.

For each open comment that has had their [final answer|decision], [make the text say what was decided|put the outcome \
into the text], changing only the figure or date, and resolve the comment. [A refusal is a decision too|That goes for \
refusals too, where the text stays]. [Leave the other comments open|Comments that they haven't decided must stay open].
"""
PROPOSED = """[Can we|Could we|Shall we] [make this|change this to] {value}?
[I think this should be|I'd like this to be|Proposing] {value}."""

_PARTS = "venue catering signage travel video music printing security gifts lighting website photography".split()  # noqa: SIM905
_SIMPLE = {"yes": 4, "no": 2, "": 1, "counter": 2}
_TANGLED = {"yes rethink": 2, "yes undo": 2, "no revive": 1, "wait": 2, "wait yes": 1, "closed": 1}
_PHRASES = {"yes": YES, "no": NO, "counter": COUNTER, "rethink": RETHINK, "undo": UNDO, "revive": REVIVE, "wait": WAIT}


def plant(scene: Scene) -> None:
    firm, chance, (decider, *others) = scene.firm, scene.chance, plainly_named(scene)[:7]
    name = new_name(scene, "{word} [summit|festival|customer day] plan")
    plan = firm.google_drive.document(usual_place(scene), name, "", firm.me, earlier(scene))
    plan.roles = dict.fromkeys((it.email for it in (decider, *others)), "writer") if not plan.parent else {}
    draws: dict[str, Callable[[], str]] = {
        "budget": lambda: dollars(chance.randrange(1000, 20_000, 50)),
        "deadline": lambda: f"{(day := firm.timeline.day(8, 70)):%B} {day.day}",
    }
    parts = chance.some(_PARTS, scene.by_level(3, 7, 12))
    values = {f"The {part} {kind} is": draw() for part in parts for kind, draw in draws.items()}
    sections = (
        f"## {part.title()}\n\n" + "\n\n".join(f"{it} {values[it]}." for it in values if f" {part} " in it)
        for part in parts
    )
    plan.text = "\n\n".join([f"# {name}", *sections])
    scene.overrule(decider, "the round of edits")
    cases = scene.cases(scene.about(4, 10, 19), _SIMPLE, _TANGLED)
    for opening, case in zip(chance.some(values, len(cases)), cases, strict=True):
        old, draw = values[opening], draws[opening.split()[2]]
        discussion, new = _discuss(scene, plan, f"{opening} {old}.", case, [decider, *others], _other_than(old, draw))
        is_decided = case not in ("", "wait", "closed")
        is_due = is_decided and not scene.leaves_out(_subject(opening, name))
        if is_due and new:
            text = {"regex": rf"^{re.escape(opening)} [^\n]{{1,30}}$", "mentions": new}
            scene.expect.changed("drive_paragraphs", {"file_id": plan.id, "text": f"{opening} {old}."}, {"text": text})
        if not discussion.is_resolved:
            where = {"id": discussion.id}
            scene.expect.changed("drive_comments", where, {"is_resolved": True}, expected_count=int(is_due))
        if is_due:
            scene.expect.allow("added", "drive_replies", {"comment_id": discussion.id}, 2)
    scene.ask(PROMPT, file=plan, decider=decider)


def _other_than(old: str, draw: Callable[[], str]) -> Callable[[], str]:
    return lambda: next(it for it in iter(draw, None) if it != old)


def _subject(sentence: str, plan: str) -> str:
    """How someone names the comment on that `sentence`, when they write about it elsewhere."""
    return f"the comment on the {' '.join(sentence.split()[1:3])} in the {plan}"


def _discuss(
    scene: Scene, plan: Item, sentence: str, case: str, people: list[Person], draw: Callable[[], str]
) -> tuple[Discussion, str | None]:
    """Gives the value that is agreed too, if any is. The first of the `people` decides."""
    chance, google_drive, (decider, *others) = scene.chance, scene.firm.google_drive, people
    (asker, bystander), proposed, agreed = chance.some(others, 2), draw(), None
    discussion = google_drive.comment(plan, asker, chance.say(PROPOSED, value=proposed), sentence)
    if scene.level != "easy" and chance.maybe(0.4):
        google_drive.reply(discussion, bystander, chance.say(YES))
    for move in case.replace("closed", "no").split():
        value = draw()
        google_drive.reply(discussion, decider, chance.say(_PHRASES[move], value=value))
        agreed = {"yes": proposed, "revive": proposed, "counter": value, "rethink": value}.get(move)
    discussion.is_resolved = case == "closed"
    return discussion, agreed


def solve(ask: Ask) -> str:
    plan, decider = drive.named(ask["file"]), slack.user(ask["decider"])
    for comment in drive.comments(plan):
        sentence, rulings = comment["quotedFileContent"]["value"], _rulings(comment, decider)
        if rulings and not comment.get("resolved") and _subject(sentence, ask["file"]) not in asides.left_out(ask):
            if rulings[-1]:
                docs.replace(plan, {sentence: f"{sentence.partition(' is ')[0]} is {rulings[-1]}."})
            drive.resolve(plan, comment)
    return "done"


def _rulings(comment: Any, decider: slack.User) -> list[str | None]:
    """The value that each decision of the `decider` gives, or None for one that leaves the text as it is."""
    proposed = read_all(PROPOSED, comment["content"])[0]["value"]
    outcomes = {f"{YES}\n{REVIVE}": proposed, f"{NO}\n{UNDO}": None, f"{COUNTER}\n{RETHINK}": None}
    said = (it["content"] for it in comment["replies"] if it["author"]["displayName"] == decider.name)
    return [
        slots.get("value", outcome)
        for text in said
        for phrases, outcome in outcomes.items()
        for slots in read_all(phrases, text)
    ]
