"""The grammar of `q`, the order of a list, and its pages."""

import pytest

from tests.replicas.services.google.drive.file_room import BO, FOLDER, TEAM, media

ALL = "plans notes memo budget pay menu old"
FOUND = {
    "": ALL,
    "name contains 'NOT laun'": "notes",
    "name contains 'aunch'": "",
    "name contains 'cafe'": "menu",
    "name contains '.txt' and not trashed": "notes pay menu",
    "name != 'budget' AND mimeType contains 'google-apps'": "plans memo",
    "fullText contains 'cake'": "menu",
    "fullText contains 'cak'": "",
    "fullText contains 'march launch'": "notes",
    "fullText contains '\"march launch\"'": "",
    "fullText contains '\"more paper\"' or fullText contains '91,300'": "memo pay",
    "not fullText contains 'txt'": "plans memo budget",
    "name = 'Pay.txt' or name = 'Memo' and trashed = true": "pay",
    "(name = 'Pay.txt' or name = 'Memo') and not not 'plans' in parents": "memo",
    "not 'plans' in parents and trashed != true": "plans budget pay menu",
    "'root' in parents and trashed=False": "plans budget pay",
    "modifiedTime >= '2026-02-05T04:00:00-08:00' and createdTime < '2026-02-08'": "pay menu",
    "modifiedTime = '2026-02-05T12:00:00.000Z'": "pay",
    "viewedByMeTime > '2026-02-04T12:00:00'": "pay old",
    "sharedWithMe": "menu",
    f"'{BO}' in owners": "menu",
    f"'{BO}' in writers": "plans notes memo menu",
    f"'{TEAM}' in readers and not 'me' in writers": "menu",
    "visibility = 'limited'": ALL,
}
MALFORMED = """budget; name; name = budget; name = 'a; name == 'a'; title = 'a'; name > 'a'; fullText = 'a'; (trashed;
    trashed = 'true'; trashed); 'a' in fullText; modifiedTime > 'today'; modifiedTime > '0001-01-01T00:00+09:00';
    trashed and; trashed starred; properties has {value='a'}; visibility = 'all'; name = true; 'a' in '"""


def test_each_query_finds_its_files(drive):
    assert {q: set(drive.ids(q)) for q in FOUND} == {q: set(it.split()) for q, it in FOUND.items()}


def test_what_is_no_query_or_too_much_of_one_is_refused(drive):
    assert {drive.refusal("files.list", q=it) for it in MALFORMED.split(";")} == {(400, "Invalid Value")}
    term = "properties has {key='a' and value='b'}"
    deepest = f"{term} or {term} and not (" * 12 + term + ")" * 12
    assert drive.ids(deepest) == drive.ids(" or ".join(["starred"] * 500)) == []
    for q in f"({deepest})", " or ".join(["starred"] * 501), f"name = '{'a' * 30_000}'":
        assert drive.refusal("files.list", q=q)[1].startswith("The query is too complex")
    assert drive.refusal("files.list", q="'nowhere' in parents")[0] == 404


def test_a_search_follows_every_kind_of_write(drive):
    assert drive.ids("fullText contains 'paper'") == ["memo"]
    drive("files.update", fileId="notes", media_body=media("Buy PAPER".encode("utf-16")))
    cells = {"range": "A1", "valueInputOption": "RAW", "body": {"values": [["paper"]]}}
    drive("spreadsheets.values.update", spreadsheetId="budget", **cells)
    drive("files.update", fileId="old", body={"name": "Paper", "modifiedTime": "2020-01-01T00:00:00Z"})
    swap = {"replaceAllText": {"containsText": {"text": "paper"}, "replaceText": "ink"}}
    drive("documents.batchUpdate", documentId="memo", body={"requests": [swap]})
    assert drive.ids("fullText contains 'paper'") == ["old", "budget", "notes"]
    assert (drive.ids("name contains 'pap'"), drive.ids("name contains 'old'")) == (["old"], [])


@pytest.mark.parametrize(
    ("order", "expected"),
    [("name", "a10 A2 a9 z"), ("folder,name_natural desc", "z a10 a9 A2"), ("createdTime desc", "z A2 a10 a9")],
)
def test_pages_keep_their_order_while_files_go(drive, order, expected):
    top = drive.create("Top", FOLDER)
    for name in "a9", "a10", "A2", "z":
        drive.create(name, FOLDER if name == "z" else None, top)
    names, page = [], {"nextPageToken": None}
    while "nextPageToken" in page:
        page = drive("files.list", q=f"'{top}' in parents", orderBy=order, pageSize=1, pageToken=page["nextPageToken"])
        names += [it["name"] for it in page["files"]]
        drive("files.delete", fileId=page["files"][0]["id"])
    assert names == expected.split()


def test_a_long_list_holds_what_a_short_one_would(drive, monkeypatch):
    drive.share("pay", "acme.example")
    lists = [(user, q) for user in ("ana", "bo", "cy") for q in ("", "'plans' in parents", "not trashed")]
    everywhere = {"supportsAllDrives": True, "includeItemsFromAllDrives": True}
    short = [drive.as_user(user).ids(q, **everywhere) for user, q in lists]
    monkeypatch.setattr("soundstage_replicas.services.google.drive.files.methods.lists.MANY", 0)
    assert [drive.as_user(user).ids(q, **everywhere) for user, q in lists] == short


def test_the_parameters_of_a_list_are_checked(drive):
    for name, value in {"orderBy": "size", "pageToken": "ZmlsZXM6WzFd", "pageSize": 0, "spaces": "moon"}.items():
        assert drive.error("files.list", **{name: value})["errors"][0]["location"] == name
    assert drive.reason("files.list", corpora="allDrives") == "includeTeamDriveItemsRequired"
    everywhere = {"supportsAllDrives": True, "includeItemsFromAllDrives": True}
    assert drive.reason("files.list", driveId="ops", **everywhere) == "teamDriveIdRequiresTeamDriveCorpora"
    assert drive.ids(corpora="drive", driveId="ops", **everywhere) == ["rota"]
    assert set(drive.ids(corpora="allDrives", **everywhere)) == {*ALL.split(), "rota"}
