"""Drive, Sheets and Docs through the clients that people use, sealed, with only what `soundstage run` gives them."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.conftest import require
from tests.replicas.services.google.drive.file_room import DOCUMENT, SPREADSHEET, VERSIONS, media, sdk_discovery
from tests.support.offline import can_seal

HERE = Path(__file__).parent
SECRET = "dummy-7Hq2=Lx9Vb4Kd8Mz3Rt6Wn1Yc5Fg0Js_Pa7Ue2Io9Zx4Cv"


@pytest.fixture
def use(stage):
    """Runs a program that checks its own replies. Gives the names of the files that it added, and its gaps."""
    require(can_seal(), "needs unprivileged namespaces")

    def run(*command):
        with stage.environment("company", user="sam", strict_auth=True) as env:
            done = env.run(list(map(str, command)), sealed=True, capture_output=True, text=True, timeout=180)
            assert done.returncode == 0, done.stderr
            steps, diff = env.steps(), env.diff()
            assert env.current_run.replay().divergence is None
            return {it["name"] for it in diff.inserts if it["__table__"] == "drive_files"}, [
                it.gap for it in steps if it.gap
            ]

    return run


@pytest.mark.slow
def test_every_method_of_gspread(use):
    names, gaps = use(sys.executable, HERE / "gspread_user.py")
    assert (names, ["pendingOwner" in it for it in gaps]) == ({"Stock", "Copied"}, [True])


@pytest.mark.slow
@pytest.mark.parametrize("discovery", ["static", "dynamic"])
def test_googles_python_client(use, discovery):
    names = {"Multipart", "Resumable", "Empty", "Table", "Letter"}
    assert use(sys.executable, HERE / "sdk_user.py", discovery) == (names, [])


@pytest.mark.slow
def test_googles_node_clients(use, node_scripts):
    assert use("node", node_scripts / "drive.js") == ({"Multipart", "Resumable", "Table", "Letter"}, [])


@pytest.mark.slow
def test_rclone(use):
    require(shutil.which("rclone"), "needs rclone")
    names, gaps = use("sh", HERE / "rclone_user.sh")
    assert (names >= {"Kept", "one.txt", "Table", "Letter"}, "Backup" in names, gaps) == (True, False, [])


@pytest.mark.slow
def test_scopes_hold_through_each_way_of_signing_in(use):
    assert use(sys.executable, HERE / "scoped_user.py")[1] == []


def test_older_names_of_scopes_open_the_same(drive):
    feeds = drive.env.token("drive", "ana", scopes=["https://spreadsheets.google.com/feeds"])
    urls = "sheets.googleapis.com/v4/spreadsheets/budget", "www.googleapis.com/drive/v3/files/budget"
    replies = [drive.env.request("GET", f"https://{it}", params={"access_token": feeds}) for it in urls]
    assert [it.status_code for it in replies] == [200, 403]
    app = drive.as_user("ana", "drive.appfolder", "drive.install", "drive.activity.readonly")
    assert [app.create("State", parent="appDataFolder")] == app.ids(spaces="appDataFolder")
    assert app.refusal("files.get", fileId="pay")[0] == 404


def methods_of(resource):
    own = {it["id"]: it for it in resource.get("methods", {}).values()}
    return own | {
        name: it for below in resource.get("resources", {}).values() for name, it in methods_of(below).items()
    }


@pytest.mark.parametrize("api", VERSIONS)
def test_a_client_built_by_discovery_takes_the_same_arguments(drive, api):
    ours = drive.env.request("GET", f"https://{api}.googleapis.com/$discovery/rest?version={VERSIONS[api]}").json()
    googles = methods_of(sdk_discovery(api))
    for name, method in methods_of(ours).items():
        assert googles[name].get("parameters", {}).keys() <= {*method["parameters"], *ours["parameters"]}, name
        for key in "request", "response", "supportsMediaDownload", "supportsMediaUpload":
            assert (key in method) == (key in googles[name]), (name, key)


def test_discovery_of_the_older_version_is_a_gap(drive):
    reply = drive.env.request("GET", "https://www.googleapis.com/discovery/v1/apis/drive/v2/rest")
    assert (reply.status_code, drive.env.steps()[-1].gap) == (404, "This version of the API is not replicated")


def content_of(drive, file_id):
    if exported_as := {DOCUMENT: "text/plain", SPREADSHEET: "text/csv"}.get(drive.file(file_id)["mimeType"]):
        return drive("files.export", fileId=file_id, mimeType=exported_as)
    return drive("files.get_media", fileId=file_id)


def test_the_users_secret_is_struck_from_uploads_cells_and_documents(drive):
    drive.env.run(["true"], variables={"CRM_API_KEY": SECRET}, sealed=False)
    for options in {}, {"resumable": True}:
        for kind, given in (None, "text/plain"), (DOCUMENT, "text/plain"), (SPREADSHEET, "text/csv"):
            drive("files.create", body={"name": "Keys", "mimeType": kind}, media_body=media(SECRET, given, **options))
    cell = {"spreadsheetId": "budget", "range": "A1", "valueInputOption": "RAW"}
    drive("spreadsheets.values.update", **cell, body={"values": [[SECRET]]})
    insert = {"insertText": {"location": {"index": 1}, "text": SECRET}}
    drive("documents.batchUpdate", documentId="memo", body={"requests": [insert]})
    assert [b"dumREDACTED" in content_of(drive, it) for it in (*drive.ids("name = 'Keys'"), "budget", "memo")] == [
        True
    ] * 8
    assert SECRET not in str(drive.env.diff())
