"""The files of an export, and its refusals. tests/integrations/test_harbor.py runs them with Harbor."""

import os
import re
import tarfile
import tomllib

import pytest
from typer.testing import CliRunner

from soundstage import BadInput, Soundstage
from soundstage.cli import app
from soundstage.integrations.harbor.export import harbor_names
from soundstage.integrations.harbor.handover import MAX_ANSWER_BYTES, read_handover
from soundstage.integrations.harbor.package import Package
from soundstage.sandbox.answers import remembered
from tests.support.harbor_suite import REPLY, write_suite


def export(suite, out, *arguments):
    words = "task", "export", suite, "--format", "harbor", "--out", out, *arguments
    assert CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).exit_code == 0
    return out


def contents(folder):
    return {str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return write_suite(tmp_path_factory.mktemp("suite"))


@pytest.fixture(scope="module")
def out(suite, tmp_path_factory):
    return export(suite, tmp_path_factory.mktemp("out"), "--seed", 1, "--seeds", 2)


def test_each_seed_is_a_task_with_the_servers_briefing_and_prompt(stage, suite, out):
    assert [it.name for it in sorted(out.glob("reply*"))] == ["reply-seed1", "reply-seed2"]
    for seed in 1, 2:
        instruction = (out / f"reply-seed{seed}/instruction.md").read_text(encoding="utf-8")
        with stage.environment(task=suite / "reply.json", seed=seed) as env:
            assert instruction.startswith(env.briefing) and instruction.endswith(f"\n{env.prompt}\n")
        assert "/answer/answer.txt" in instruction and REPLY["title"] not in instruction


def test_users_text_stays_text_in_the_toml(out):
    metadata = tomllib.loads((out / "reply-seed2/task.toml").read_text(encoding="utf-8"))["metadata"]
    assert metadata == {"soundstage_task": "reply", "seed": 2, "services": ["slack"], **REPLY["metadata"]}


def test_only_the_files_that_the_code_names_are_exported(out):
    with tarfile.open(out / "reply-seed1/solution/files.tar.gz") as archive:
        assert archive.getnames() == ["data/fish.txt", "helpers/__init__.py", "helpers/slack.py", "solve.py"]
    check = out / "reply-seed1/environment/package/check"
    assert sorted(contents(check)) == ["checks/answer.py", "checks/expected.txt"]


def test_it_is_deterministic_whatever_the_data_folder(suite, out, tmp_path):
    again = export(suite, tmp_path / "out", "--seed", 1, "--seeds", 2, "--home", tmp_path / "home")
    assert contents(again) == contents(out)
    assert remembered([str(tmp_path / "home")]) == [str(again.resolve())]  # so the seal hides it


def test_tasks_share_their_world_on_the_disk(out):
    assert len({it.stat().st_ino for it in out.glob("*/environment/package/*.zip")}) == 1


def test_a_package_gives_the_same_episode_in_an_empty_data_folder(out, tmp_path):
    root = out / "reply-seed1/environment/package"
    package = Package.read(root)
    with Soundstage(home=tmp_path) as stage, stage.environment(task=package.install(stage, root), seed=1) as env:
        assert env.prompt == package.prompt and env.grade().reward == 0
    with pytest.raises(BadInput, match="export it again"):
        package.check_prompt("Another prompt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--allow", "slack.com"), "the slack replica answers for that host"),
        (("--allow", "localhost:11434"), "host.docker.internal"),
        (("--allow", "https://api.example.com"), "without a scheme"),
        (("--agent-image", "a b$c"), "no image's name"),
        (("--task", "replyy"), "reply"),
        (("--seeds", 10**6), "the limit is 100,000"),
    ],
)
def test_a_refusal_writes_nothing(suite, tmp_path, arguments, message):
    with pytest.raises(BadInput, match=message):
        export(suite, tmp_path, *arguments)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_with_files_is_left_alone(suite):
    before = contents(suite)
    with pytest.raises(BadInput, match="not an empty folder"):
        export(suite, suite)
    assert contents(suite) == before


def test_names_are_valid_and_distinct():
    names = ["company:launch_date", "a:b", "a-b", "A-b", "..", "日本", "中国", "a..b", "x" * 300, "x" * 301]
    given = harbor_names(names)
    assert given["company:launch_date"] == "company-launch_date"
    assert len(set(given.values())) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", it) for it in given.values())


def test_only_a_plain_file_is_an_answer(tmp_path):
    (tmp_path / "plain").write_bytes(b"Swordfish \xff")
    (tmp_path / "link").symlink_to("plain")
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "sparse").open("wb") as sparse:
        sparse.truncate(MAX_ANSWER_BYTES + 1)
    assert read_handover(tmp_path / "plain", tmp_path).answer == "Swordfish \ufffd"
    for name in "link", "folder", "pipe", "sparse", "missing":
        assert read_handover(tmp_path / name, tmp_path).answer == ""


def test_an_agent_cannot_blame_its_provider_by_quoting_an_exception(tmp_path):
    quoted = "harbor.agents.installed.base.ApiRateLimitError: 429"
    (tmp_path / "exception.txt").write_text(f"base.NonZeroAgentExitCodeError: Command failed\nstdout: \n{quoted}")
    assert read_handover(tmp_path / "missing", tmp_path).ending == "crashed"
    (tmp_path / "exception.txt").write_text(quoted)
    assert read_handover(tmp_path / "missing", tmp_path).ending == "provider_error"
