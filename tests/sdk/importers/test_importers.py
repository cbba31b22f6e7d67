import json
import subprocess

import pytest

from soundstage import BadInput, Soundstage
from tests.support.processes import cli

TABLES = {
    "teams": [{"team_id": "T1", "team_name": "Acme"}],
    "users": [
        {"user_id": f"U{n}", "username": name, "email": f"{name}@acme.example"} for n, name in enumerate(["al", "zoë"])
    ],
    "channels": [{"channel_id": "C1", "channel_name": "general", "team_id": "T1"}],
    "channel_members": [{"channel_id": "C1", "user_id": "U1"}],
    "messages": [{"message_id": "1700000000.000100", "channel_id": "C1", "user_id": "U1", "message_text": "hi"}],
}
SPEC = {"assertions": [{"diff_type": "added", "entity": "messages"}]}


@pytest.fixture
def fresh(tmp_path):
    with Soundstage(home=tmp_path / "home") as stage:
        yield stage


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, ensure_ascii=False), encoding)
    return path


def imported(stage):
    return [it.name for it in stage.templates() if not it.name.startswith("company/")]


def checkout(root, spec=SPEC):
    info = {"seed_template": "slack_tiny", "impersonate_user_id": "U1"}
    row = {"test_id": "slack_1", "test_name": "Hi", "service": "slack", "question": "Say hi"}
    test = {"id": "t1", "name": "Hi", "prompt": "Say hi", **info, **SPEC}
    write(root / "backend/seeds/slack/slack_tiny.json", TABLES)
    write(root / "datasets/agent-diff-bench/train.jsonl", {**row, "answer": json.dumps(spec), "info": json.dumps(info)})
    for name in ("tiny", "tiny_annotated"):
        write(root / f"backend/seeds/testsuites/{name}.json", {"id": "tiny", "service": "slack", "tests": [test]})
    return root


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_seed_loads_however_it_was_saved(fresh, tmp_path, encoding):
    assert fresh.import_seed(write(tmp_path / "acme.json", TABLES, encoding)) == "acme"
    with fresh.environment("acme", user="zoë") as env:
        assert env.request("GET", "https://slack.com/api/auth.test").json()["user_id"] == "U1"
        assert env.info.starts_at.timestamp() > 1700000000


def test_a_seed_takes_content_from_beside_it_and_keeps_it(fresh, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"\0\xff")
    files = [{"file_id": "F1", "user_id": "U0", "file_name": "a.bin", "content": {"path": "a.bin"}}]
    fresh.import_seed(write(tmp_path / "acme.json", {"tables": {**TABLES, "files": files}}))
    (tmp_path / "a.bin").unlink()
    with fresh.environment("acme") as env:
        url = env.request("GET", "https://slack.com/api/files.info?file=F1").json()["file"]["url_private"]
        assert env.request("GET", url).content == b"\0\xff"


@pytest.mark.parametrize(
    ("seed", "message"),
    [
        ({**TABLES, "mesages": []}, "unknown table 'mesages'; the nearest is 'messages'"),
        ({**TABLES, "teams": [{"team_id": "T1", "team_nam": "x"}]}, "teams[0]: unknown column 'team_nam'; the nearest"),
        ({**TABLES, "teams": [{"team_id": "T1"}]}, "teams[0]: the column 'team_name' is required"),
        ({**TABLES, "teams": [{"team_id": 1, "team_name": "x"}]}, "teams[0]: team_id: Input should be a valid string"),
        ({**TABLES, "teams": TABLES["teams"] * 2}, "teams[1]: UNIQUE constraint failed"),
        ({**TABLES, "teams": [{**TABLES["teams"][0], "created_at": "May"}]}, "teams[0]: created_at: Invalid isoformat"),
        ({**TABLES, "channel_members": [{"channel_id": "C11", "user_id": "U1"}]}, "row 'C11'; the nearest is 'C1'"),
        ({"tables": TABLES, "user": "all"}, "user: unknown slack user 'all'; the nearest is 'al'"),
        ({"tables": TABLES, "settings": {"member_can_kick": True}}, "the nearest is 'members_can_kick'"),
        ({"tables": TABLES, "service": "slak"}, "the nearest is 'slack'"),
        ({"tables": TABLES, "format": 2}, "upgrade Soundstage"),
        ([], "a seed is a mapping"),
    ],
)
def test_a_bad_seed_is_refused_and_imports_nothing(fresh, tmp_path, seed, message):
    path = write(tmp_path / "acme.json", seed)
    with pytest.raises(BadInput) as refusal:
        fresh.import_seed(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert message in str(refusal.value)
    assert imported(fresh) == []


@pytest.mark.parametrize("name", ["company", "company/slack", "../x", "a/b/c"])
def test_a_bad_name_is_refused(fresh, tmp_path, name):
    with pytest.raises(BadInput, match="name"):
        fresh.import_seed(write(tmp_path / "acme.json", TABLES), name=name)


def test_a_yaml_file_that_expands_without_bound_is_refused(fresh, tmp_path):
    lines = ["a0: &a0 [x]", *(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]" for n in range(12))]
    (tmp_path / "bomb.yaml").write_text("\n".join(lines))
    with pytest.raises(BadInput, match="limit"):
        fresh.import_seed(tmp_path / "bomb.yaml")


def test_a_checkout_imports_twice_and_its_task_runs(fresh, tmp_path):
    first, second = (fresh.import_agent_diff(checkout(tmp_path / "repo")) for _ in range(2))
    assert first == second
    assert first.tasks == ["slack_1", "tiny:t1"]
    assert {"slack_base", "slack_tiny"} <= set(imported(fresh))
    with fresh.environment(task="slack_1") as env:
        env.request("POST", "https://slack.com/api/chat.postMessage", json={"channel": "C1", "text": "hi"})
        assert (env.variables()["SOUNDSTAGE_PROMPT"], env.grade().passed) == ("Say hi", True)


def test_a_bad_task_stops_the_import_unless_it_may_be_skipped(fresh, tmp_path):
    root = checkout(tmp_path / "repo", {"assertions": [{"diff_type": "added", "entity": "mesages"}]})
    with pytest.raises(BadInput, match=r"train\.jsonl: line 1: assertions\[0\]: entity: unknown table"):
        fresh.import_agent_diff(root)
    assert imported(fresh) == []
    result = fresh.import_agent_diff(root, skip_invalid_tasks=True)
    assert (result.tasks, len(result.warnings)) == (["tiny:t1"], 1)


def test_a_git_url_is_cloned(tmp_path):
    root = checkout(tmp_path / "repo")
    for arguments in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm seeds"):
        subprocess.run(["git", *arguments.split()], cwd=root, check=True)
    done = cli("import", "agent-diff", root.as_uri(), "--home", tmp_path / "home")
    assert done.stdout.startswith("Imported 2 tasks"), done.stderr
