"""Hand the open issues of someone who leaves a project to the right colleagues."""

from functools import partial

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, calendar, linear, slack
from soundstage_seeds.worlds.model.drive import table
from soundstage_seeds.worlds.model.tracker import AREAS

KIND = "reconcile"

PROMPT = """
{person} is [coming off|moving on from|leaving] {project}. [Reassign|Find new owners for] their open issues in that \
project in Linear.
Please [hand over|reassign] every open {project} issue that {person} still has in Linear, [as they are changing \
teams|since they are off the project].

The handover sheet in Box ({folder}) [says who takes each area|names a new owner for each area label], and {lead} has \
ruled on some single issues in {channel}, which [beats the sheet|comes first].

{backup}

[Change only the assignee|Nothing but the assignee should change].
"""
BACKUP = """If whoever would get an issue has left the firm, or is out of office on its due date, give it to the \
backup for its area instead, whether or not the backup is in."""
TAKE = """[Could|Can|Should] {value} [take|pick up|inherit] {subject}[ in the handover|]?
For the handover, [I'd give|how about giving|I suggest we give] {subject} to {value}[.|?]
{subject} [needs someone who knows the history|is an odd one|came up at stand-up]. [Proposing|What about] \
{value}[.|?]"""
DECREED = """[I want|I've asked] {person} [to take over|to inherit] {subject}.
{subject} [should go to|is for] {person} [when we hand over|in the handover]."""


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(10)
    person = project.members[-1]
    others = scene.people(14, but=[person])
    areas = {it: (others[index], others[-index - 1]) for index, it in enumerate(AREAS)}
    if scene.level == "hard":
        areas[chance.choice(AREAS)] = chance.choice(firm.leavers), others[-7]
    rows = ([area, owner, backup] for area, (owner, backup) in areas.items())
    scene.file(project.folder, f"Handover from {person.first}.csv", table("area,owner,backup", rows), person)
    issues = scene.issues(project, scene.about(3, 16, 42))
    for issue in scene.issues(project, scene.about(2, 5, 12)):
        issue.assignee = chance.choice(project.members[:-1])
    for issue in scene.issues(project, scene.about(1, 4, 8), "Done"):
        issue.assignee = person
    scene.overrule(project.lead)
    for issue in issues:
        issue.assignee, (owner, backup) = person, areas[issue.labels[1]]
        if chance.maybe(0.45):
            draw = partial(chance.choice, others[:7])
            owner = scene.propose(project.channel, project.lead, TAKE, draw, subject=scene.refer(issue)) or owner
        elif scene.at_times(DECREED, subject=issue, person=(chosen := chance.choice(others[:7]))):
            owner, issue.due = chosen, None
        away = [it for it in firm.agenda.days_away[owner] if it > firm.timeline.today]
        issue.due = chance.choice(away) if issue.due and away else issue.due
        is_unable = scene.level != "easy" and (owner.left or issue.due in away)
        scene.expect.issue(issue, assigneeId=backup if is_unable else owner)
    places = {"folder": project.folder, "channel": project.channel}
    scene.ask(PROMPT, person=person, project=project, lead=project.lead, backup=scene.clause(BACKUP), **places)


def solve(ask: Ask) -> str:
    rulings = list(slack.agreed(ask["channel"], TAKE, slack.user(ask["lead"])))
    rulings += [it | {"value": it["person"]} for it in asides.told(ask, DECREED)]
    sheet = box.rows(next(it for it in box.files(ask["folder"]) if it["name"].startswith("Handover")))
    for issue in linear.open_issues(ask["project"]):
        if linear.assignee(issue) == slack.user(ask["person"]):
            area = next(it for it in sheet if it["area"] in linear.labels(issue))
            owner = slack.user(
                next((it["value"] for it in rulings if linear.is_meant(issue, it["subject"])), area["owner"])
            )
            if ask["backup"] and (owner.has_left or issue["dueDate"] in map(str, calendar.days_away(owner))):
                owner = slack.user(area["backup"])
            linear.update(issue, assigneeId=linear.user_id(owner))
    return "done"
