"""Making, reading, changing, moving and deleting files."""

from base64 import b64encode
from hashlib import md5, sha256
from io import BytesIO

import pytest
from googleapiclient.errors import HttpError
from googleapiclient.http import MediaIoBaseDownload

from tests.replicas.services.google.drive.file_room import BO, DOCUMENT, FOLDER, SHORTCUT, SPREADSHEET, media

UPLOAD = "https://www.googleapis.com/upload/drive/v3/files"
BYTES = bytes(range(256)) * 2400


def move(drive, file_id, to, how="__call__"):
    return getattr(drive, how)("files.update", fileId=file_id, addParents=to, supportsAllDrives=True)


@pytest.mark.parametrize("options", [{}, {"resumable": True, "chunksize": 256 * 1024}])
def test_an_upload_comes_back_whole_in_ranges(drive, options):
    upload = media(BYTES, "application/octet-stream", **options)
    made = drive("files.create", body={"name": "Scan.PNG"}, media_body=upload, fields="*")
    sums = {"md5Checksum": md5(BYTES).hexdigest(), "sha256Checksum": sha256(BYTES).hexdigest()}
    assert {"mimeType": "image/png", "size": "614400", "fileExtension": "PNG", **sums}.items() <= made.items()
    received = BytesIO()
    download = MediaIoBaseDownload(received, drive.request("files.get_media", fileId=made["id"]), chunksize=250_000)
    assert [download.next_chunk()[1] for _ in range(3)] == [False, False, True]
    assert received.getvalue() == BYTES


def test_uploads_as_the_clients_for_go_and_browsers_send_them(drive):
    send = drive.env.request
    session = send("POST", f"{UPLOAD}?uploadType=resumable", json={"name": "go.txt"}).headers["location"]
    first = send("POST", session, content="ab", headers={"content-range": "bytes 0-1/*", "x-guploader-no-308": "yes"})
    assert (first.status_code, first.headers["x-http-status-code-override"]) == (200, "308")
    whole = send("POST", session, content="c", headers={"content-range": "bytes 2-2/3"}).json()
    head = "Content-Type: text/plain\r\nContent-Transfer-Encoding: base64"
    body = f"--b\r\n\r\n{{}}\r\n--b\r\n{head}\r\n\r\n{b64encode(b'abc').decode()}\r\n--b--"
    encoded = send("POST", UPLOAD, content=body, headers={"content-type": "multipart/related; boundary=b"}).json()
    for it in whole, encoded:
        assert send("GET", f"https://www.googleapis.com/download/drive/v3/files/{it['id']}?alt=media").text == "abc"


def test_new_content_keeps_the_old_as_a_revision(drive):
    drive("files.update", fileId="notes", media_body=media("It moved."))
    old, new = drive("revisions.list", fileId="notes", fields="revisions(id,size)")["revisions"]
    assert (old["size"], new["size"], new["id"]) == ("26", "9", drive.file("notes")["headRevisionId"])
    assert drive("revisions.get_media", fileId="notes", revisionId=old["id"]) == b"The launch is on 17 March."
    drive("revisions.delete", fileId="notes", revisionId=old["id"])
    assert drive.reason("revisions.delete", fileId="notes", revisionId=new["id"]) == "cannotDeleteOnlyRevision"
    assert drive("files.get_media", fileId="notes") == b"It moved."


def test_uploads_and_copies_are_converted_and_exported(drive):
    sheet = drive.create("Stock", SPREADSHEET, data="item,qty\nbolts,12", media_type="text/csv")
    twin = drive("files.copy", fileId=sheet)
    drive("files.update", fileId=sheet, media_body=media("nuts,3", "text/csv"))
    assert twin["name"] == "Copy of Stock"
    exported = [drive("files.export", fileId=it, mimeType="text/csv").split() for it in (sheet, twin["id"])]
    assert exported == [[b"nuts,3"], [b"item,qty", b"bolts,12"]]
    document = drive("files.copy", fileId="notes", body={"mimeType": DOCUMENT}, fields="id,parents,exportLinks")
    assert document["parents"] == ["plans"]
    assert "17 March" in drive.env.request("GET", document["exportLinks"]["text/plain"]).text
    scan = {"body": {"mimeType": DOCUMENT}, "media_body": media(BYTES, "image/png")}
    assert drive.reason("files.create", is_gap=True, **scan) == "notReplicated"
    assert drive.reason("files.create", **scan | {"body": {"mimeType": SPREADSHEET}}) == "badRequest"
    assert drive.reason("files.copy", fileId="plans") == "cannotCopyFile"


def test_gspread_imports_through_version_2_and_the_rest_of_that_is_a_gap(drive):
    url = "https://www.googleapis.com/upload/drive/v2/files/budget?uploadType=media&convert=True"
    reply = drive.env.request("PUT", url, content="a,b", headers={"content-type": "text/csv"}).json()
    assert (reply["title"], reply["parents"][0]["isRoot"]) == ("Budget", True)
    assert drive("spreadsheets.values.get", spreadsheetId="budget", range="A1:B1")["values"] == [["a", "b"]]
    drive.env.request("GET", "https://www.googleapis.com/drive/v2/files")
    assert [bool(it.gap) for it in drive.env.steps()] == [False, False, True]


def test_metadata_is_patched_and_stars_are_each_users_own(drive):
    body = {"description": "Old", "modifiedTime": "2020-01-02T03:04:05.678901234+01:00", "starred": True}
    drive("files.update", fileId="notes", body=body)
    shown = drive.file("notes", "description,modifiedTime,starred")
    assert shown == {"description": "Old", "modifiedTime": "2020-01-02T02:04:05.678Z", "starred": True}
    assert drive.as_user("bo").file("notes", "starred,viewedByMe") == {"starred": False, "viewedByMe": False}
    assert drive("files.update", fileId="notes", body={"description": None}, fields="description") == {}
    assert drive("files.update", fileId="menu", body={"starred": True}, fields="starred") == {"starred": True}
    for file_id, body, reason in [
        ("menu", {"name": "Mine"}, "insufficientFilePermissions"),
        ("notes", {"size": "3"}, "fieldNotWritable"),
        ("notes", {"properties": {"a": "b" * 124}}, "propertyLengthLimitExceeded"),
        ("notes", {"mimeType": DOCUMENT}, "invalidContentType"),
    ]:
        assert drive.reason("files.update", fileId=file_id, body=body) == reason


def test_a_locked_file_takes_no_content(drive):
    for it in "notes", "budget":
        drive("files.update", fileId=it, body={"contentRestrictions": [{"readOnly": True, "reason": "Final"}]})
    assert drive.reason("files.update", fileId="notes", media_body=media("x")) == "contentRestriction"
    assert drive.refusal("spreadsheets.values.clear", spreadsheetId="budget", range="A1")[0] == 403
    drive("files.update", fileId="notes", body={"contentRestrictions": [{"readOnly": False}]})
    assert drive("files.update", fileId="notes", media_body=media("x"), fields="size") == {"size": "1"}


def test_a_shortcut_outlasts_its_target_and_a_generated_id_is_used_once(drive):
    (made,) = drive("files.generateIds", count=1)["ids"]
    body = {"id": made, "mimeType": SHORTCUT, "shortcutDetails": {"targetId": "memo"}}
    shortcut = drive("files.create", body=body, fields="id,name,shortcutDetails/targetMimeType")
    assert shortcut == {"id": made, "name": "Memo", "shortcutDetails": {"targetMimeType": DOCUMENT}}
    assert drive.refusal("files.create", body=body)[0] == 409
    drive("files.delete", fileId="memo")
    assert drive.ids("shortcutDetails.targetId = 'memo'") == [made]


def test_moves_that_cannot_be(drive):
    inner = drive.create("Inner", FOLDER, "plans")
    refused = {("plans", inner): "badRequest", ("pay", "notes"): "parentNotAFolder", ("pay", "diary"): "notFound"}
    refused |= {
        ("plans", "ops"): "teamDrivesFolderMoveInNotSupported",
        ("menu", "plans"): "insufficientFilePermissions",
    }
    assert {it: move(drive, *it, how="reason") for it in refused} == refused


def test_folders_are_nested_a_hundred_deep(drive):
    parent = "root"
    for _ in range(100):
        above, parent = parent, drive.create("Deep", FOLDER, parent)
    assert drive.reason("files.create", body={"mimeType": FOLDER, "parents": [parent]}).endswith("DepthLimitExceeded")
    drive.create("Inner", FOLDER, "plans")
    assert move(drive, "plans", above, how="reason") == "myDriveHierarchyDepthLimitExceeded"
    drive.share(drive.create("Leaf", parent=parent), BO)
    assert len(drive.as_user("bo").ids("name = 'Leaf'")) == 1


def test_emptying_the_trash_takes_only_ones_own_with_all_their_parts(drive):
    bo = drive.as_user("bo")
    his = bo.create("Bo's", parent="plans")
    drive("files.update", fileId="plans", body={"trashed": True})
    assert set(drive.ids("trashed")) == {"plans", "notes", "memo", "old", his}
    drive("files.emptyTrash")
    assert set(drive.ids()) == {"budget", "pay", "menu"}
    assert bo.file(his, "trashed,parents") == {"trashed": False, "parents": [bo.file("root")["id"]]}
    gone = {it["__table__"] for it in drive.env.diff().deletes}
    assert gone >= {"drive_files", "drive_permissions", "drive_comments", "drive_paragraphs"}


def test_an_apps_own_folder_is_a_space_apart(drive):
    app = drive.as_user("ana", "drive.appdata")
    state = app.create("state.json", parent="appDataFolder", data="{}")
    assert (app.ids(spaces="appDataFolder"), app.ids()) == ([state], [])
    assert state not in drive.ids()


def test_narrow_scopes_reach_only_the_apps_files_or_only_metadata(drive):
    app, reader = drive.as_user("ana", "drive.file"), drive.as_user("ana", "drive.metadata.readonly")
    own = app.create("Own", SPREADSHEET)
    assert app.ids() == [own]
    assert app("spreadsheets.get", spreadsheetId=own)["properties"]["title"] == "Own"
    assert (
        app.refusal("files.get", fileId="pay")[0] == app.refusal("spreadsheets.get", spreadsheetId="budget")[0] == 404
    )
    with pytest.raises(HttpError, match="File not found: pay"):
        app("files.update", fileId="pay", media_body=media("x", resumable=True))
    assert reader.file("pay")["size"] == "23"
    assert reader.refusal("files.get_media", fileId="pay")[0] == 403
    assert reader.refusal("files.list", q="fullText contains 'earns'")[0] == 403


def test_a_comment_is_answered_resolved_and_deleted(drive):
    on = {"fileId": "memo", "commentId": "c1"}
    drive("replies.create", **on, fields="id", body={"content": f"<b>Ten</b>, @{BO}.", "action": "resolve"})
    comment = drive("comments.get", **on, fields="*")
    (reply,) = comment["replies"]
    assert (comment["resolved"], comment["author"]["displayName"]) == (True, "Bo")
    assert (reply["htmlContent"][:9], reply["mentionedEmailAddresses"]) == ("&lt;b&gt;", [BO])
    assert drive.reason("comments.delete", **on) == "insufficientFilePermissions"
    assert drive.reason("comments.create", fileId="menu", fields="id", body={"content": "Hi"}).startswith(
        "insufficient"
    )
    drive.as_user("bo")("comments.delete", **on)
    assert drive("comments.list", fileId="memo", fields="comments") == {"comments": []}
    with_deleted = drive("comments.list", fileId="memo", includeDeleted=True, fields="comments(deleted,content)")
    assert with_deleted == {"comments": [{"deleted": True}]}


def test_a_tasks_call_can_upload_a_text(drive):
    call = drive.env.as_user("ana").call
    made = call("drive", "files.create", name="Brief", mimeType=DOCUMENT, parents=["ops"], content="Be brief.")
    assert b"Be brief." in drive("files.export", fileId=made["id"], mimeType="text/plain")
    assert call("drive", "comments.create", fileId=made["id"], content="Why?")["content"] == "Why?"
