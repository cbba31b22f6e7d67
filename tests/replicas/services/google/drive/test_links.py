"""The ways to a file besides the APIs' own URLs: the links of Google's website, and the direct routes."""

import httpx
import pytest

from tests.replicas.services.google.drive.file_room import CY
from tests.support.control import control_api

DOCS, SITE = "https://docs.google.com", "https://drive.google.com"
NOTES = "The launch is on 17 March."


def test_export_links_give_a_document_or_any_sheet(drive):
    added = {"addSheet": {"properties": {"sheetId": 7, "title": "Later"}}}
    drive("spreadsheets.batchUpdate", spreadsheetId="budget", body={"requests": [added]})
    data = [{"range": "A1", "values": [["first", 1]]}, {"range": "Later!A1", "values": [["second", 2]]}]
    drive("spreadsheets.values.batchUpdate", spreadsheetId="budget", body={"valueInputOption": "RAW", "data": data})
    expected = {
        f"{DOCS}/spreadsheets/d/budget/export?format=csv": b"first,1",
        f"{DOCS}/spreadsheets/u/0/d/budget/export?format=tsv&gid=7": b"second\t2",
        f"{DOCS}/spreadsheets/d/budget/export": b"PK",
        drive.file("budget")["exportLinks"]["text/csv"] + "&gid=7": b"second,2",
        "https://www.googleapis.com/drive/v3/files/budget/export?mimeType=text/csv&gid=7": b"first,1",
        f"{DOCS}/document/d/memo/export?format=txt": "\ufeffMemo\r\n".encode(),
        f"{DOCS}/document/d/memo/export?format=md": b"# Memo",
        drive.file("memo")["exportLinks"]["text/markdown"]: b"# Memo",
    }
    assert {url: drive.env.request("GET", url).content[: len(it)] for url, it in expected.items()} == expected
    assert {it.operation for it in drive.env.steps()[-len(expected) :]} == {"files.export"}
    assert drive.env.request("GET", f"{DOCS}/spreadsheets/d/budget/export?format=csv&gid=8").status_code == 400


def test_download_links_give_a_file_to_those_who_may_read_it(drive):
    stranger = {"authorization": f"Bearer {drive.env.token('drive', CY)}"}
    for url in (
        drive.file("notes")["webContentLink"],
        f"{DOCS}/uc?id=notes",
        "https://drive.usercontent.google.com/download?id=notes&export=download&confirm=t",
        "https://www.googleapis.com/download/drive/v3/files/notes?alt=media",
    ):
        assert drive.env.request("GET", url).text == NOTES
        assert drive.env.request("GET", url, headers={"range": "bytes=4-9"}).text == "launch"
        assert drive.env.request("GET", url, headers=stranger).status_code == 404
    assert drive.env.request("GET", f"{DOCS}/document/d/memo/export", headers=stranger).status_code == 404


def test_the_rest_of_the_website_is_a_gap(drive):
    for method, url in (
        ("GET", drive.file("memo")["webViewLink"]),
        ("GET", drive.file("notes")["webViewLink"]),
        ("GET", f"{DOCS}/spreadsheets/d/budget/gviz/tq?tqx=out:csv"),
        ("GET", f"{DOCS}/spreadsheets/d/budget/export?format=csv&range=A1:B2"),
        ("GET", f"{SITE}/drive/v3/files"),
        ("DELETE", f"{SITE}/uc?id=notes"),
    ):
        assert drive.env.request(method, url).status_code == 400
        assert "is not replicated" in drive.env.steps()[-1].gap
    assert drive.env.diff().deletes == []


def test_under_strict_auth_a_link_needs_a_token(file_room):
    with file_room(strict_auth=True) as drive:
        url, token = f"{DOCS}/document/d/memo/export?format=md", drive.env.token("drive", "ana")
        assert drive.env.request("GET", url).status_code == 401
        assert drive.env.request("GET", f"{url}&access_token={token}").text.startswith("# Memo")
        assert drive.env.current_run.replay().divergence is None


@pytest.fixture
def direct(stage, drive):
    route = f"api/env/{drive.env.id}/services/drive/"
    with control_api(stage) as url, httpx.Client(base_url=f"{url}/{route}", trust_env=False) as plain:
        yield plain


def test_direct_urls_reach_all_three_apis_and_the_links(direct):
    assert direct.get("files/notes").json() == direct.get("drive/v3/files/notes").json() != {}
    assert direct.put("v4/spreadsheets/budget/values/A1?valueInputOption=RAW", json={"values": [[5]]}).is_success
    assert direct.get("v1/documents/memo").json()["title"] == "Memo"
    assert direct.get("spreadsheets/d/budget/export?format=csv").text == "5"
    assert direct.get("uc?id=notes").text == direct.get("download/drive/v3/files/notes?alt=media").text == NOTES
    for path in "spreadsheets/export?id=budget", "feeds/download/documents/export/Export?id=memo":
        assert direct.get(f"{path}&exportFormat={'csv' if 'budget' in path else 'txt'}").is_success


def test_a_resumable_upload_stays_on_the_direct_route(direct):
    session = direct.post("upload/drive/v3/files?uploadType=resumable", json={"name": "Two.txt"}).headers["location"]
    assert session.startswith(str(direct.base_url))
    first = direct.put(session, content=b"a" * 2**18, headers={"content-range": "bytes 0-262143/*"})
    made = direct.put(session, content=b"b", headers={"content-range": "bytes 262144-262144/262145"}).json()
    assert (first.status_code, direct.get(f"files/{made['id']}?alt=media").content) == (308, b"a" * 2**18 + b"b")
