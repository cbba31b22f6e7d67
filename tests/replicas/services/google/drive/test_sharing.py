"""Permissions, shared drives, and what people are told of them."""

import json

from tests.replicas.services.google.drive.file_room import ANA, BO, CY, FOLDER, TEAM, ZED
from tests.replicas.services.google.gmail.post_room import MAILBOX, headers
from tests.replicas.services.google.gmail.post_room import SEED as MAIL
from tests.support.pushes import ADDRESS, receiving

ALL_DRIVES = {"supportsAllDrives": True}


def roles(drive, file_id):
    found = drive("permissions.list", fileId=file_id, fields="*", **ALL_DRIVES)["permissions"]
    return {it.get("emailAddress", it["type"]): it["role"] for it in found}


def refused(drive, file_id, grantee=CY, role="reader", body=(), **arguments):
    body = {"type": "user", "role": role, "emailAddress": grantee, **dict(body)}
    return drive.reason("permissions.create", fileId=file_id, body=body, **ALL_DRIVES, **arguments)


def test_an_inherited_role_can_be_raised_but_not_lowered(drive):
    cy = drive.share("plans", CY, "commenter")
    on = {"fileId": "memo", "permissionId": cy}
    assert drive.reason("permissions.update", **on, body={"role": "reader"}) == "cannotModifyInheritedPermission"
    assert drive.reason("permissions.delete", **on) == "cannotDeletePermission"
    drive("permissions.update", **on, body={"role": "writer"})
    assert (roles(drive, "memo"), roles(drive, "notes")[CY]) == (
        {ANA: "owner", BO: "writer", CY: "writer"},
        "commenter",
    )
    drive("permissions.delete", **on)
    assert roles(drive, "memo")[CY] == "commenter"


def test_each_role_opens_the_editors_as_far_as_it_goes(drive):
    bo, clear = drive.as_user("bo"), {"spreadsheetId": "budget", "range": "A1"}
    assert bo.refusal("spreadsheets.get", spreadsheetId="budget") == (403, "The caller does not have permission")
    team = drive.share("budget", TEAM)
    assert bo("spreadsheets.get", spreadsheetId="budget")["properties"]["title"] == "Budget"
    assert bo.refusal("spreadsheets.values.clear", **clear)[0] == 403
    assert bo.reason("permissions.list", fileId="budget") == "insufficientFilePermissions"
    assert drive("permissions.update", fileId="budget", permissionId=team, body={"role": "writer"})["type"] == "group"
    bo("spreadsheets.values.clear", **clear)
    drive("files.update", fileId="budget", body={"writersCanShare": False})
    assert refused(bo, "budget") == "insufficientFilePermissions"


def test_a_link_opens_a_file_but_does_not_list_it(drive):
    cy = drive.as_user("cy")
    drive.share("plans", "anyone")
    drive(
        "permissions.create",
        fileId="pay",
        body={"type": "domain", "domain": "acme.example", "role": "reader", "allowFileDiscovery": True},
    )
    drive.share("budget", "other.example")
    assert (set(cy.ids()), cy.ids(corpora="domain")) == ({"diary", "pay"}, ["pay"])
    assert set(cy.ids("'plans' in parents")) == {"notes", "memo"}
    assert cy.refusal("files.get", fileId="budget")[0] == 404
    assert set(drive.ids("visibility = 'anyoneWithLink'")) == {"plans", "notes", "memo"}
    drive("files.update", fileId="notes", body={"copyRequiresWriterPermission": True})
    assert cy.reason("files.get_media", fileId="notes") == "cannotDownloadFile"


def test_a_permission_expires(drive):
    body = {"type": "user", "role": "reader", "emailAddress": CY, "expirationTime": "2026-03-03T00:00:00Z"}
    drive("permissions.create", fileId="pay", body=body)
    assert drive.as_user("cy").file("pay")["sharingUser"]["emailAddress"] == ANA
    drive.env.clock.advance(days=1)
    assert (drive.as_user("cy").ids(), roles(drive, "pay")) == (["diary"], {ANA: "owner"})
    assert refused(drive, "pay", body=body) == "expirationDatesMustBeInTheFuture"


def test_ownership_passes_only_on_purpose_and_within_the_firm(drive):
    assert refused(drive, "pay", role="owner") == "forbidden"
    assert refused(drive, "pay", ZED, "owner", transferOwnership=True) == "invalidSharingRequest"
    assert refused(drive.as_user("bo"), "memo", BO, "owner", transferOwnership=True) == "insufficientFilePermissions"
    cy = drive.share("pay", CY, "owner", transferOwnership=True)
    assert roles(drive, "pay") == {ANA: "writer", CY: "owner"}
    assert drive.reason("permissions.delete", fileId="pay", permissionId=cy) == "cannotRemoveOwner"
    assert set(drive.as_user("cy").ids("'root' in parents")) == {"diary", "pay"}


def test_the_roles_and_rules_of_a_shared_drive(drive):
    cy, rota = drive.as_user("cy"), {"fileId": "rota", **ALL_DRIVES}
    assert cy.reason("files.update", **rota, body={"trashed": True}) == refused(cy, "ops", BO)
    assert refused(drive, "rota", role="organizer") == "organizerOnNonTeamDriveNotSupported"
    drive("drives.update", driveId="ops", body={"restrictions": {"domainUsersOnly": True}})
    assert refused(cy, "rota", ZED) == "teamDriveDomainUsersOnlyRestriction"
    assert drive.reason("drives.delete", driveId="ops") == "cannotDeleteResourceWithChildren"
    moved = drive("files.update", **rota, addParents="root", removeParents="ops", fields="driveId,ownedByMe")
    assert (moved, cy.refusal("files.get", **rota)[0]) == ({"ownedByMe": True}, 404)
    drive("drives.delete", driveId="ops")
    assert cy("drives.list")["drives"] == []


def test_a_shared_drive_is_made_once_and_hidden_for_one_user(drive):
    made = drive("drives.create", requestId="r1", body={"name": "Legal"})["id"]
    assert drive.refusal("drives.create", requestId="r1", body={"name": "Legal"})[0] == 409
    drive("drives.hide", driveId="ops")
    assert [it["id"] for it in drive("drives.list", q="hidden = false")["drives"]] == [made]
    assert drive.as_user("cy")("drives.get", driveId="ops", fields="hidden") == {"hidden": False}
    assert roles(drive, drive.create("Deeds", FOLDER, made)) == {ANA: "organizer"}


def test_sharing_sends_mail_unless_told_not_to(stage, file_room, tmp_path):
    (tmp_path / "drive_mail.json").write_text(json.dumps(MAIL))
    with stage.environment("acme_drive", stage.import_seed(tmp_path / "drive_mail.json")) as env:
        body, url = {"type": "user", "role": "writer", "emailAddress": CY}, "https://www.googleapis.com/drive/v3/files"
        env.request("POST", f"{url}/pay/permissions?sendNotificationEmail=false", json=body)
        env.request("POST", f"{url}/memo/permissions?emailMessage=Have+a+look", json=body)
        cy = env.as_user("cy")
        (found,) = cy.request("GET", f"{MAILBOX}/messages?q=has:document look").json()["messages"]
        told = headers(cy.request("GET", f"{MAILBOX}/messages/{found['id']}").json())
        assert (told["subject"], told["reply-to"]) == ('Document shared with you: "Memo"', f"Ana <{ANA}>")
        assert [it["__table__"] for it in env.diff().inserts].count("gmail_messages") == 1


def changes(drive, token, **arguments):
    found, page = [], {"nextPageToken": token}
    while "nextPageToken" in page:
        page = drive("changes.list", pageToken=page["nextPageToken"], pageSize=2, **arguments)
        found += [(it.get("fileId") or it["driveId"], it["removed"]) for it in page["changes"]]
    return found


def test_each_user_gets_the_changes_that_concern_them(drive):
    start, bo, cy = drive("changes.getStartPageToken")["startPageToken"], drive.as_user("bo"), drive.as_user("cy")
    cells = {"range": "A1", "valueInputOption": "RAW", "body": {"values": [[1]]}}
    drive("spreadsheets.values.update", spreadsheetId="budget", **cells)
    drive("files.update", fileId="menu", body={"starred": True})
    drive("permissions.delete", fileId="plans", permissionId=bo("about.get", fields="user")["user"]["permissionId"])
    drive("files.delete", fileId="rota", **ALL_DRIVES)
    folder = ["memo", "notes", "plans"]
    assert changes(drive, start) == [(it, False) for it in ("budget", "menu", *folder)]
    assert changes(bo, start) == [(it, True) for it in folder]
    assert changes(bo, start, includeRemoved=False) == changes(cy, start) == []
    assert changes(cy, start, includeItemsFromAllDrives=True, **ALL_DRIVES) == [("rota", True)]


def test_channels_are_told_what_changed_until_they_stop(drive):
    def watch(name, family="files", by=drive, **arguments):
        return by(f"{family}.watch", body={"id": name, "type": "web_hook", "address": ADDRESS}, **arguments)

    def told():
        parts = "channel-id", "resource-state", "changed"
        return [" ".join(it.headers.get(f"x-goog-{part}", "") for part in parts).strip() for it in arrived()]

    with receiving(drive.env, "drive") as arrived:
        everything = watch("all", "changes", pageToken="1")
        watch("cy", "changes", drive.as_user("cy"), pageToken="1")
        watch("notes", fileId="notes")
        watch("plans", fileId="plans")
        assert told() == ["all sync", "cy sync", "notes sync", "plans sync"]
        drive("files.update", fileId="notes", body={"name": "Notes"})
        assert told() == ["all change", "notes update properties"]
        drive("channels.stop", body=everything)
        drive("files.update", fileId="plans", body={"trashed": True})
        drive("files.delete", fileId="notes")
        assert told() == ["notes trash", "plans trash", "notes remove", "plans update children"]
