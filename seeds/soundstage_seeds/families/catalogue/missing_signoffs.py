"""Name the people who have not confirmed that they read something."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, slack

KIND = "totals"

PROMPT = """
{owner} asked everyone in {channel} to confirm that they've read the {paper}. Who [still hasn't|has yet to do so], as \
things stand?
Who in {channel} doesn't count as having confirmed the {paper}, which {owner} asked for there?

[Go by the rules in that message|That message says what counts]. [Leave out|Don't include] the two of us. [List their \
full names|Give the full names] and mention nobody else.
"""
CALL = """Please confirm that you've read the {paper}: react to this message with :white_check_mark:, or say so \
yourself anywhere in this channel. If you take it back, it no longer counts."""
CONFIRMED = """[I've read|I have been through|Confirming that I read] the {paper}[.|, no questions.]"""
LATER = """[I'll read|Haven't yet read|About to start on] the {paper}[, will confirm later|, sorry]."""
FOR_OTHER = """{person} [told me that they've read|has definitely read] the {paper}."""
RETRACTED = """[I take back my confirmation|Please don't count my confirmation] of the {paper}, [I had the wrong \
file|I only skimmed it]."""
VOUCHED = "{person} confirmed the {paper} to me on paper, so count them as done in {channel}."

_SAID = {"later": LATER, "hearsay": FOR_OTHER, "retracts": RETRACTED} | dict.fromkeys(
    ("says", "wrong", "elsewhere"), CONFIRMED
)


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    owner, *people = chance.some((it for it in firm.regulars if not it.has_namesake), scene.about(6, 20, 40))
    paper, other = chance.some(["code of conduct", "fire safety guide", "data handling guide", "travel advice"], 2)
    channel = scene.channel("[compliance|office]-{word}", "Things that everyone must read", [owner, *people])
    call, decoy = (
        firm.chat.post(channel, owner, CALL, firm.timeline.ago(owner, 40, 34), paper=it) for it in (paper, other)
    )
    tricky, missing = dict.fromkeys(("eyes", "later", "hearsay", "wrong", "retracts", "elsewhere"), 1), []
    scene.overrule(owner)
    for person, fate in zip(people, scene.cases(len(people), {"": 1, "tick": 8, "says": 5}, tricky), strict=True):
        if fate in ("tick", "retracts", "eyes"):
            call.reactions[person] = "eyes" if fate == "eyes" else "white_check_mark"
        if fate in _SAID:
            author = scene.member(channel, person) if fate == "hearsay" else person
            message = scene.post(channel, author, _SAID[fate], paper=other if fate == "wrong" else paper, person=person)
            message.parent = decoy if fate in ("elsewhere", "wrong") else chance.choice((call, call, None))
        if fate in ("tick", "says", "elsewhere"):
            continue
        if fate == "retracts" or not scene.at_times(VOUCHED, person=person, paper=paper, channel=channel):
            missing.append(person.name)
    scene.expect.answer(missing, also=[owner.name, firm.me.email])
    scene.ask(PROMPT, owner=owner, channel=channel, paper=paper)


def solve(ask: Ask) -> str:
    call = next(it[0] for it in slack.threads(ask["channel"], CALL) if ask["paper"] in it[0]["text"])
    done = {user for it in call.get("reactions", ()) if it["name"] == "white_check_mark" for user in it["users"]}
    confirmed, retracted = (
        {it["user"] for it in slack.statements(ask["channel"], phrases) if it["paper"] == ask["paper"]}
        for phrases in (CONFIRMED, RETRACTED)
    )
    done = (done | confirmed) - retracted | {call["user"], slack.me().id}
    done |= {slack.user(it["person"]).id for it in asides.told(ask, VOUCHED)}
    return ", ".join(it.name for it in slack.members(ask["channel"]) if it.id not in done) + "\ndone"
