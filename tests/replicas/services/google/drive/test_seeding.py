import json
from copy import deepcopy
from hashlib import md5

import pytest

from soundstage import SoundstageError
from tests.replicas.services.google.drive.file_room import BO, FOLDER, SEED, SHORTCUT, granted, seeded

DEEP = [seeded(f"d{it}", 1, "Deep", FOLDER, parent_id=f"d{it - 1}" if it else None) for it in range(101)]


@pytest.mark.parametrize(
    ("table", "rows", "problem"),
    [
        ("files", [seeded(a, 1, a, FOLDER, parent_id=b) for a, b in ("xy", "yx")], "form a cycle"),
        ("files", DEEP, "100 deep at most"),
        ("files", [seeded("x", 1, "X", owner_id=None)], "needs an owner_id"),
        ("files", [seeded("x", 1, "X", parent_id="pay")], "which is no folder"),
        ("files", [seeded("x", 1, "X", drive_id="plans")], "is no shared drive"),
        ("files", [seeded("x", 1, "X", parent_id="plans", drive_id="ops")], "not that of the folder"),
        ("files", [seeded("x", 1, "X", SHORTCUT)], "target_id goes with"),
        ("files", [seeded("x", 1, "X", markdown="Hi")], "markdown is for"),
        ("files", [seeded("x", 1, "X", properties={"a": 1})], "must be texts"),
        ("permissions", [granted("pay", BO, "editor")], "the role 'editor' is none of"),
        ("permissions", [granted("pay", BO, "reader", "person")], "the type 'person' is none of"),
        ("permissions", [granted("pay", BO, "organizer")], "only for shared drives"),
        ("permissions", [granted("pay", "bo", "reader")], "no grantee of the type user"),
        ("permissions", [granted("plans", BO.upper(), "reader")], "has two permissions"),
        ("groups", [{"email": "all@acme.example", "members": "bo"}], "list of e-mail addresses"),
    ],
)
def test_a_seed_that_google_could_not_hold_is_refused(stage, tmp_path, table, rows, problem):
    seed = deepcopy(SEED)
    seed["tables"][f"drive_{table}"] += rows
    (tmp_path / "bad.json").write_text(json.dumps(seed))
    with pytest.raises(SoundstageError, match=problem):
        stage.import_seed(tmp_path / "bad.json")


def test_what_a_seed_leaves_out_is_derived(drive):
    rota = drive.file("rota", "driveId,owners,size,md5Checksum,createdTime,modifiedTime")
    sums = {"size": "14", "md5Checksum": md5(b"Cy has Monday.").hexdigest()}
    assert rota == {
        "driveId": "ops",
        **sums,
        **dict.fromkeys(("createdTime", "modifiedTime"), "2026-02-10T12:00:00.000Z"),
    }
