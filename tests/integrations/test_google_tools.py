"""Third-party clients of Google, unmodified and sealed: LangChain's toolkit, workspace-mcp and gspread-dataframe."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.conftest import require
from tests.support.offline import can_seal

SAM, PRIYA, LENA = (f"{it}@tillhaven.example" for it in ("sam", "priya", "lena"))
SCOPES = ["https://www.googleapis.com/auth/" + it for it in ("contacts", "tasks")]
SAVED_TOKEN = {"refresh_token": "any", "client_id": "id", "client_secret": "any", "scopes": SCOPES}
SAVED_TOKEN |= {"token": "old", "expiry": "2020-01-01T00:00:00", "token_uri": "https://oauth2.googleapis.com/token"}
WITH_SAVED_TOKEN = f"echo {shlex.quote(json.dumps(SAVED_TOKEN))} >{SAM}.json; export WORKSPACE_MCP_CREDENTIALS_DIR=$PWD"


@pytest.fixture
def use(stage):
    """Runs a program that calls every tool of a toolkit. Gives how many there are, and the new rows by table.

    No request may fail, apart from one for each of the `gaps`, which are words of their descriptions.
    """
    require(can_seal(), "needs unprivileged namespaces")

    def run(sign_in, program, *arguments, gaps=()):
        command = shlex.join([sys.executable, str(Path(__file__).with_name(program)), *arguments])
        with stage.environment("company") as env:
            script = f'cd "$(mktemp -d)"; {sign_in}; {command}'
            done = env.run(["sh", "-ec", script], sealed=True, capture_output=True, text=True, timeout=120)
            failures = [(it.operation, why) for it in env.steps() if (why := it.gap or it.error or it.objection)]
            assert done.returncode == 0, (failures, done.stderr)
            assert len(failures) == len(gaps), failures
            assert all(word in why for word, (_, why) in zip(gaps, failures, strict=True)), failures
            rows = {}
            for row in env.diff().inserts:
                rows.setdefault(row["__table__"], []).append(row)
        tools = json.loads(done.stdout.splitlines()[-1])
        assert tools["left"] == []
        return tools["called"], rows

    return run


@pytest.mark.parametrize(
    "sign_in",
    ['cp "$GOOGLE_TOKEN_FILE" token.json', 'cp "$GOOGLE_OAUTH_CREDENTIALS" credentials.json'],
    ids=["saved token", "consent"],
)
def test_langchains_toolkit(use, sign_in):
    count, rows = use(sign_in, "google_tools_langchain.py")
    (sent,), (draft,) = rows["gmail_sent"], rows["gmail_drafts"]
    assert (count, sent["sender"], sent["subject"], sent["body"].strip()) == (5, SAM, "Café zeppelin", "Voilà the plan")
    assert sent["recipients"] == [PRIYA, LENA, "buyer@customer.example"]
    assert (draft["subject"], draft["to"]) == ("A draft from LangChain", [PRIYA])


def test_workspace_mcps_mail_tools_after_its_own_consent(use):
    count, rows = use("true", "google_tools_mcp.py", "gmail")
    first, reply, forward = sorted(rows["gmail_sent"], key=lambda it: it["id"])
    assert (count, first["attachments"], forward["attachments"]) == (14, ["plan.txt"], ["plan.txt"])
    assert (reply["thread_id"], reply["in_reply_to"]) == (first["thread_id"], first["rfc822_id"])
    (label,), (draft,) = rows["gmail_labels"], rows["gmail_drafts"]
    own = next(it for it in rows["gmail_messages"] if it["id"] == first["id"])
    assert (label["name"], own["labels"], own["is_starred"], own["is_unread"]) == ("Airships", [label["id"]], 1, 0)
    assert (draft["to"], "gmail_filters" in rows) == ([PRIYA], False)


def test_workspace_mcps_contacts_and_tasks_with_a_saved_token(use):
    count, rows = use(WITH_SAVED_TOKEN, "google_tools_mcp.py", "contacts", "tasks")
    (contact,), (kept,) = rows["gmail_contacts"], rows["gmail_task_lists"]
    assert (count, contact["name"], contact["emails"]) == (14, "Ada Zeppelin", ["ada@air.example"])
    assert (contact["phones"], contact["birthday"]) == (["+1 555 0100"], "1990-05-01")
    live = [(it["title"], it["due"], it["list_id"]) for it in rows["gmail_tasks"] if not it["is_deleted"]]
    assert (kept["title"], live) == ("Flight", [("Inflate", "2026-03-09", kept["id"])])


def test_workspace_mcps_tools_for_drive_sheets_and_docs(use):
    gaps = "presentation", "chipRuns", "insertComment"
    count, rows = use("true", "google_tools_mcp.py", "drive", "sheets", "docs", gaps=gaps)
    names = {"Hangar", "Log.md", "Old.md", "Manual", "Load", "Again", "Cargo", "Flight plan", "Plan.pdf"}
    assert (count, {it["name"] for it in rows["drive_files"]}) == (51, names)


FRAMES = """
import gspread, pandas
from gspread_dataframe import get_as_dataframe, set_with_dataframe
book = gspread.service_account().create("Frame")
frame = pandas.DataFrame({"Item": ["Tea", "Café"], "Count": [3, 12], "Price": [2.5, None]})
set_with_dataframe(book.sheet1, frame, resize=True)
pandas.testing.assert_frame_equal(get_as_dataframe(book.sheet1), frame)
pandas.testing.assert_frame_equal(pandas.read_csv(f"{book.url}/export?format=csv&gid=0"), frame)
"""


def test_a_data_frame_goes_to_a_sheet_and_comes_back(stage):
    require(can_seal(), "needs unprivileged namespaces")
    with stage.environment("company/drive") as env:
        done = env.run([sys.executable, "-c", FRAMES], sealed=True, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert sum(it["__table__"] == "drive_cells" for it in env.diff().inserts) == 8
