"""Get exactly the right people into a channel."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.gatherings import past_meeting
from soundstage_seeds.families.solving import asides, calendar, linear, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import read, says

KIND = "reconcile"

PROMPT = """
[We're using|I've set up] {channel} for the launch of {project}. Please [invite everyone who belongs there|add the \
people who are missing].

[That is|It's for] whoever accepted "{meeting}" on the {calendar} calendar, and whoever has an open issue in that \
Linear project.

People have also said in {talk} that they want to be in or out, or that someone stands in for them, in which case the \
stand-in joins and they don't. [That comes first, and a person's latest word counts|Each person's last word there \
overrides the rest].

[Leave out anyone who has left the firm|Nobody who has left the firm, of course]. {remove}
"""
REMOVE = "[Also remove|And take out] any colleague in there who doesn't belong, apart from me."
KEEP = "[Don't remove anyone|Leave those who are in it already]."
WANTS_IN = """[Please add me to|I'd like to be in|Count me in for] the launch channel[.|, I'm covering support that \
week.]
[On second thoughts|Actually], [do put me in|I had better be in] the launch channel."""
WANTS_OUT = """[Please leave me out of|No need to have me in|I'd rather not be in] the launch channel[.|, I'm \
swamped.]"""
STAND_IN = """{person} [is standing in for me|takes my place|will cover for me] in the launch channel."""
HEARSAY = """[I wonder if|Not sure whether|No idea if] {person} [wants to be|needs to be] in the launch channel."""
DECREED = "{person} [must|has to] be {where} the channel {channel}, [whatever else is said|no matter what]."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(scene.by_level(3, 8, 16))
    guests = [*scene.people(scene.about(3, 14, 32)), *chance.some(firm.leavers, scene.by_level(0, 1, 2))]
    meeting = past_meeting(scene, f"{project} launch briefing", guests)
    issues = [*scene.issues(project, scene.about(2, 9, 16)), *scene.issues(project, scene.about(1, 6, 30), "Done")]
    issues[0].assignee = project.lead
    belongs = {it: True for it, answer in meeting.guests.items() if answer == "accepted" and not it.left}
    belongs |= {it.assignee: True for it in issues if it.assignee and not it.closed}
    speakers = scene.people(scene.about(2, 10, 28), but=[project.lead])
    while len(speakers) > 1:
        belongs |= _wishes(scene, project.channel, speakers)
    present = scene.people(scene.about(2, 5, 10), but=[project.lead])
    channel = firm.chat.channel(f"launch {project}", "Launch day", [firm.me, *present], private=chance.maybe())
    removes = chance.maybe()
    scene.overrule(project.lead)
    for person in scene.people(16, but=[project.lead, *present]):
        if scene.at_times(
            DECREED, person=person, where="kept out of" if belongs.get(person) else "in", channel=channel
        ):
            belongs[person] = not belongs.get(person)
    for person in firm.regulars:
        where = {"channel_id": channel.id, "user_id": person.slack_id}
        if belongs.get(person) and person not in present:
            scene.expect.added("channel_members", where)
        elif removes and person in present and not belongs.get(person):
            scene.expect.removed("channel_members", where)
    names = {"meeting": meeting.title, "calendar": meeting.calendar, "talk": project.channel}
    scene.ask(PROMPT, channel=channel, project=project, remove=chance.say(REMOVE if removes else KEEP), **names)


def solve(ask: Ask) -> str:
    (meeting,) = calendar.events(ask["calendar"], q=f'"{ask["meeting"]}"')
    belongs = {slack.user(it["email"]): True for it in meeting["attendees"] if it["responseStatus"] == "accepted"}
    belongs |= {owner: True for it in linear.open_issues(ask["project"]) if (owner := linear.assignee(it))}
    for message in slack.messages(ask["talk"]):
        if stand_in := read(STAND_IN, message["text"]):
            belongs |= {slack.user(message["user"]): False, slack.user(stand_in["person"]): True}
        elif says(f"{WANTS_IN}\n{WANTS_OUT}", message["text"]):
            belongs[slack.user(message["user"])] = says(WANTS_IN, message["text"])
    belongs |= {slack.user(it["person"]): it["where"] == "in" for it in asides.told(ask, DECREED)}
    channel, present = slack.channel_id(ask["channel"]), slack.members(ask["channel"])
    for person in (it for it in belongs if belongs[it] and not it.has_left and it not in present):
        slack.call("conversations.invite", channel=channel, users=person.id)
    for person in (it for it in present if says(REMOVE, ask["remove"]) and not belongs.get(it) and it != slack.me()):
        slack.call("conversations.kick", channel=channel, user=person.id)
    return "done"


def _wishes(scene: Scene, channel: Channel, speakers: list[Person]) -> dict[Person, bool]:
    """What the next of the speakers says. Nobody is spoken of twice."""
    person = speakers.pop()
    phrases = scene.chance.weighted({WANTS_IN: 2, WANTS_OUT: 3, STAND_IN: 2, HEARSAY: 1})
    other = speakers.pop() if phrases in (STAND_IN, HEARSAY) else None
    said = scene.post(channel, person, phrases, person=other)
    remarks(scene.firm, said, scene.firm.regulars, scene.chance.randint(0, scene.by_level(0, 1, 4)))
    if other:
        return {person: False, other: True} if phrases == STAND_IN else {}
    if scene.chance.maybe(scene.by_level(0, 0.2, 0.4)):
        phrases = WANTS_OUT if phrases == WANTS_IN else WANTS_IN
        scene.firm.chat.reply(said, person, phrases)
    return {person: phrases == WANTS_IN}
