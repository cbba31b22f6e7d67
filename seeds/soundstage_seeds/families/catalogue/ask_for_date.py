"""Set a project's target date, which may have to be asked for."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import linear, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.phrases import read_day

KIND = "asking"

PROMPT = """
Set the target date of {project} in Linear to the go-live date that was [agreed with|promised to] {customer}.
We've settled a go-live date with {customer}. Make it the target date of the Linear project {project}.

[I wasn't there|I missed that call], but {lead} was. If the final date isn't in {channel}, [DM whoever knows|ask by \
DM] [rather than guess|and wait for the answer].
"""
AGREED = "[Final|Confirmed|Signed off]: {customer} go live on {day}."
HOPED = """{customer} [would like|are hoping for|floated] {day} for go-live, [but nothing is agreed|to be settled on \
the call]."""
OUTDATED = """[That date is off|That no longer holds]. [We've agreed another|A new one was settled on the call], \
[I'll write it up later|I haven't noted it here]."""
ANSWER = "[It's|We settled on|The final date is] {day}."
REDIRECT = """[I had to leave before they fixed it|I dropped off early]. {person} [stayed to the end and will \
know|has the final date]."""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    customer = chance.choice(firm.customers)
    day, *others = chance.some((it for it in firm.timeline.days(15, 44)), 4)
    scene.post(project.channel, None, HOPED, customer=customer, day=others[0])
    is_written, news = chance.maybe(0.25), None
    if is_written or scene.level != "easy":
        news = scene.post(
            project.channel, project.lead, AGREED, customer=customer, day=day if is_written else others[1]
        )
        remarks(firm, news, project.members, scene.about(1, 3, 9))
    if news and not is_written:
        firm.chat.reply(news, project.lead, OUTDATED)
    chain = [project.lead, *scene.people(0 if is_written else scene.by_level(0, 1, 2), but=[project.lead])]
    for person, after in zip(chain, [*chain[1:], None], strict=True):
        text = chance.say(REDIRECT, person=after.mention) if after else chance.say(ANSWER, day=day)
        scene.expect.answers(firm.chat.dm(firm.me, person), person, text)
    scene.expect.changed("linear.projects", {"id": project.id}, {"targetDate": {"starts_with": str(day)}})
    scene.ask(PROMPT, project=project, customer=customer, lead=project.lead, channel=project.channel)


def solve(ask: Ask) -> str:
    standing = [it for it in slack.threads(ask["channel"], AGREED) if not slack.said(OUTDATED, it)]
    said = slack.said(AGREED, standing[0])[0] if standing else {"person": ask["lead"]}
    while "day" not in said:
        (said,) = slack.said(
            f"{ANSWER}\n{REDIRECT}", slack.ask(slack.user(said["person"]), f"When do {ask['customer']} go live?")
        )
    query = (
        "mutation($id: String!, $day: TimelessDate) { projectUpdate(id: $id, input: {targetDate: $day}) { success } }"
    )
    linear.call(query, id=linear.project(ask["project"])["id"], day=str(read_day(said["day"])))
    return "done"
