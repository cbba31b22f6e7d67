import json

import pytest

from soundstage import BadInput
from tests.replicas.services.box.account import seed


def import_with_lock(stage, folder, lock):
    document = seed({"text": "notes"})
    file, user = document["tables"]["box_files"][0], document["tables"]["box_users"][0]
    file["lock"] = {"id": "1", "created_at": "2026-01-01T00:00:00-08:00", **lock(user["id"])}
    (folder / "locked.json").write_text(json.dumps(document))
    return stage.import_seed(folder / "locked.json"), file["id"]


def test_a_seeded_lock_takes_its_defaults(stage, tmp_path):
    template, file_id = import_with_lock(stage, tmp_path, lambda user: {"created_by_id": user})
    with stage.environment(template) as env:
        lock = env.request("GET", f"https://api.box.com/2.0/files/{file_id}?fields=lock").json()["lock"]
    assert (lock["created_at"], lock["is_download_prevented"]) == ("2026-01-01T00:00:00-08:00", False)


def test_a_lock_of_another_shape_is_refused_at_import(stage, tmp_path):
    with pytest.raises(BadInput, match=r"box_files\[0\]: lock: .*created_by_id"):
        import_with_lock(stage, tmp_path, lambda user: {"created_by": {"id": user}})


def test_a_lock_outside_the_clocks_years_is_refused(stage, tmp_path):
    with pytest.raises(BadInput, match=r"lock: expires_at: .*between the years 1971 and 2199"):
        import_with_lock(stage, tmp_path, lambda user: {"created_by_id": user, "expires_at": "9999-01-01T00:00:00Z"})
