"""Make a folder's collaborators match who should have access."""

from functools import partial

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.gatherings import past_meeting
from soundstage_seeds.families.solving import asides, box, calendar, linear, slack
from soundstage_seeds.worlds.history.documents import write_document
from soundstage_seeds.worlds.model.drive import Folder
from soundstage_seeds.worlds.model.people import Person

KIND = "reconcile"

PROMPT = """
[It's time for the access review of|Please do the access review for|Audit wants us to tidy] my Box folder {folder}.

Members of the Linear project {project} [should be|must be] editors. Anyone else who was invited to "{meeting}" on \
the {calendar} calendar and didn't decline [should be|is to be] a viewer.
Editor is for the members of {project} in Linear, and viewer for the other guests of "{meeting}" (on the {calendar} \
calendar) who did not decline.

Exceptions that {lead} has agreed to in {channel} [override that|come before those rules]. [Nobody else keeps any \
access|Everyone else is to be removed], [and nobody who has left the firm may have any|nor may anyone who has left \
the firm have any].

[Add, change and remove collaborators to match|Make it so], and [change a role in place|edit a wrong role rather than \
removing the person first].
"""
EXCEPTION = """[Can|Could] we [put|set] {person} [on|to] {value} for the workspace folder?
[Access request|For the access review]: {value} for {person}[, please|]?
I think {person} should have {value} [in|on] the workspace folder. [OK|Agreed|Any objection]?"""
DECREED = """{person} [is to have|should get] {role} [in|on] the {project} workspace."""

ROLES = {"editor access": "editor", "viewer access": "viewer", "no access": None}


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project(scene.by_level(4, 8, 16))
    folder = firm.drive.folder(f"Workspaces/{project}")
    write_document(firm, folder, author=firm.me)
    guests = [*scene.people(scene.about(3, 12, 28)), *chance.some(firm.leavers, scene.by_level(0, 1, 2))]
    meeting = past_meeting(scene, f"{project} steering group", guests)
    right: dict[Person, str | None] = {it: "viewer" for it, answer in meeting.guests.items() if answer != "declined"}
    right |= dict.fromkeys(project.members, "editor")
    everyone = list(dict.fromkeys([*project.members, *guests, *scene.people(scene.about(1, 4, 8))]))
    scene.overrule(project.lead)
    for person in chance.some((it for it in everyone[1:] if not it.left), scene.about(1, 6, 20)):
        role = chance.choice(list(ROLES))
        if scene.at_times(DECREED, person=person, role=role, project=project):
            right[person] = ROLES[role]
        elif ruling := scene.propose(
            project.channel, project.lead, EXCEPTION, partial(chance.choice, list(ROLES)), person=person
        ):
            right[person] = ROLES[ruling]
    for person in everyone:
        old = chance.choice(("editor", "viewer", None, None)) if person is not project.lead else None
        _expect(scene, folder, person, old, None if person.left else right.get(person))
    names = {"meeting": meeting.title, "calendar": meeting.calendar, "channel": project.channel}
    scene.ask(PROMPT, folder=folder, project=project, lead=project.lead, **names)


def solve(ask: Ask) -> str:
    (meeting,) = calendar.events(ask["calendar"], q=f'"{ask["meeting"]}"')
    right: dict[slack.User, str | None] = {
        slack.user(it["email"]): "viewer" for it in meeting["attendees"] if it["responseStatus"] != "declined"
    }
    right |= {slack.user(it["email"]): "editor" for it in linear.project(ask["project"])["members"]["nodes"]}
    right |= {
        slack.user(it["person"]): ROLES[it["value"]]
        for it in slack.agreed(ask["channel"], EXCEPTION, slack.user(ask["lead"]))
    }
    right |= {slack.user(it["person"]): ROLES[it["role"]] for it in asides.told(ask, DECREED)}
    right = {it: role for it, role in right.items() if not it.has_left}
    for old in box.call("GET", f"folders/{box.item(ask['folder'])['id']}/collaborations")["entries"]:
        role = right.pop(slack.user(old["accessible_by"]["login"]), None)
        if role is None:
            box.call("DELETE", f"collaborations/{old['id']}")
        elif role != old["role"]:
            box.call("PUT", f"collaborations/{old['id']}", {"role": role})
    for person, role in right.items():
        if role:
            box.share(ask["folder"], person, role)
    return "done"


def _expect(scene: Scene, folder: Folder, person: Person, old: str | None, new: str | None) -> None:
    where = {"item_id": folder.id, "user_id": person.box_id}
    if old:
        folder.roles[person] = old
    if old and not new:
        scene.expect.removed("box_collaborations", where)
    elif new and not old:
        scene.expect.shared(folder, person, new)
    elif old != new:
        scene.expect.changed("box_collaborations", where, {"role": new})
