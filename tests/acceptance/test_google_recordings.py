"""Google's real replies to gspread, and the cases of ../shared for Drive, Sheets and Docs."""

import json
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

IDS = {"id", "spreadsheetId", "sheetId", "namedRangeId", "protectedRangeId"}
TIMES = {"createdTime", "modifiedTime"}
ROBOT, SAM = "robot@project.iam.gserviceaccount.com", "sam@tillhaven.example"

# The recordings with a reply that differs from ours, each with the start of that step's URL path, and why.
EXCEPTIONS = {
    "ClientTest.test_access_private_spreadsheet": (
        "/v4/spreadsheets/1jIK",
        "a stranger's file, which does not exist here",
    ),
    "ClientTest.test_import_csv": ("/upload/drive/v2/", "the reply describes the recorder's account, in v2's form"),
}


def differences(theirs, ours, ids, path=""):
    """It notes in `ids` which of ours stands for each of theirs."""
    name = path.rpartition(".")[2]
    if isinstance(theirs, dict) and isinstance(ours, dict):
        keys = sorted(theirs.keys() | ours.keys(), key=lambda it: it not in IDS)
        return [it for key in keys for it in differences(theirs.get(key), ours.get(key), ids, f"{path}.{key}")]
    if isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        return [
            it
            for at, pair in enumerate(zip(theirs, ours, strict=True))
            for it in differences(*pair, ids, f"{path}.{at}")
        ]
    if name in IDS and theirs and type(theirs) is type(ours):
        ids.setdefault(str(theirs), str(ours))
    is_same = json.loads(with_our_ids(json.dumps(theirs), ids)) == ours
    return [] if is_same or (name in TIMES and theirs and ours) else [(path, theirs, ours)]


def with_our_ids(text, ids):
    return re.sub(r"[\w-]{6,}", lambda it: ids.get(it[0], it[0]), text).replace(ROBOT, SAM)


def replay(env, recording):
    """The URL of each step whose reply differs, and how."""
    ids = {}
    for step in recording["steps"]:
        body, url = step["body"], with_our_ids(step["url"], ids)
        sent = (
            {"json": json.loads(with_our_ids(json.dumps(body), ids))} if isinstance(body, dict) else {"content": body}
        )
        reply = env.request(
            step["method"], url, headers={"content-type": "text/csv"} if isinstance(body, str) else {}, **sent
        )
        ours = reply.json() if "json" in reply.headers.get("content-type", "") else reply.text or None
        if found := differences([step["status"], step["reply"] or None], [reply.status_code, ours or None], ids):
            yield url, found


def test_the_recordings_agree_apart_from_ids_and_times(stage, shared):
    recordings = list(map(json.loads, (shared / "specs/google/recorded/sheets.jsonl").read_text().splitlines()))
    unexplained, explained = [], set()
    for recording in recordings:
        with stage.environment("company/drive") as env:
            for url, found in replay(env, recording):
                if recording["id"] in EXCEPTIONS and EXCEPTIONS[recording["id"]][0] in url:
                    explained.add(recording["id"])
                else:
                    unexplained.append((recording["id"], url, found[:3]))
    assert (unexplained, explained) == ([], EXCEPTIONS.keys())


@pytest.mark.parametrize("cases", ["drive", "sheets", "docs"])
def test_each_case_holds(shared, cases):
    command = [sys.executable, shared / "cases/replay.py", shared / f"cases/{cases}.jsonl"]
    replayed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr
