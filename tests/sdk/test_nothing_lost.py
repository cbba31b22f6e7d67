"""No command replaces or removes what the user had, unless asked to."""

import json

import pytest

from soundstage import BadInput, Soundstage
from soundstage.cli.out_files import OutFile
from soundstage_replicas.store.contents import Contents
from tests.support.bench_tasks import write_suite
from tests.support.calls import download, post
from tests.support.processes import cli


@pytest.fixture
def stage(tmp_path):
    with Soundstage(home=tmp_path / "home") as embedded:
        yield embedded


def write_seed(path, team):
    users = [{"user_id": "U1", "username": "ana", "email": "ana@acme.example"}]
    path.write_text(
        json.dumps({"service": "slack", "tables": {"teams": [{"team_id": "T1", "team_name": team}], "users": users}})
    )
    return path


def team_of(stage, template):
    with stage.environment(template) as env:
        return env.request("GET", "https://slack.com/api/auth.test").json()["team"]


def test_out_is_written_only_at_the_end_and_never_over_an_input(tmp_path):
    files = {"spec.yaml": "answer: {contains: a}", "result.json": "earlier", "agent.sh": "true"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link").symlink_to("spec.yaml")
    for out, program in ("result.json", "no-such-shell"), ("link", "sh"), ("agent.sh", "sh"):
        assert (
            cli("run", "--expect", "spec.yaml", "--out", out, "--", program, "agent.sh", cwd=tmp_path).returncode == 2
        )
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_out_follows_no_link_that_a_command_planted(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.json").write_text("mine")
    file, in_folder = (OutFile(tmp_path / it, tmp_path / "home") for it in ("a.json", "results/a.json"))
    (tmp_path / "a.json").symlink_to("mine/a.json")
    (tmp_path / "results").symlink_to("mine")
    file.write(b"result")
    with pytest.raises(BadInput, match="replaced with a link"):
        in_folder.write(b"result")
    assert [(tmp_path / it).read_text() for it in ("mine/a.json", "a.json")] == ["mine", "result"]


def test_out_keeps_permissions_and_spares_the_data_folder(tmp_path):
    (tmp_path / "private").touch(0o600)
    OutFile(tmp_path / "private", tmp_path).write(b"result")
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
    for name, cause in ("journal.sqlite", "own data"), ("private/a", "is a file"), ("sources", "is a folder"):
        with pytest.raises(BadInput, match=cause):
            OutFile(tmp_path / name, tmp_path)
    assert json.loads(cli("templates", "export", "company/slack", "--out", "/dev/stdout").stdout)["service"] == "slack"


@pytest.mark.slow
def test_a_bench_writes_over_nobodys_files(tmp_path):
    suite = write_suite(tmp_path / "suite")
    (tmp_path / "report.html").write_text("mine")
    for out, cause in (suite, "holds the tasks"), (tmp_path, "has a report.html"):
        assert cause in cli("bench", suite, "--agent", "noop", "--out", out).stderr
    assert ((tmp_path / "report.html").read_text(), len(list(suite.iterdir()))) == ("mine", 2)


def test_an_import_over_different_content_needs_replace(stage, tmp_path):
    for _ in range(2):
        stage.import_seed(write_seed(tmp_path / "firm.json", "acme"))
    write_seed(tmp_path / "firm.json", "globex")
    with pytest.raises(BadInput, match="--replace"):
        stage.import_seed(tmp_path / "firm.json")
    assert team_of(stage, "firm") == "acme"
    assert cli("import", "seed", tmp_path / "firm.json", "--replace", "--home", stage.home).returncode == 0
    assert team_of(stage, "firm") == "globex"


def test_so_does_a_save_and_it_leaves_no_part_of_the_old_one(stage):
    def saved():
        return sorted(it.name for it in stage.templates() if it.name.startswith("demo"))

    with stage.environment("company/slack") as one, stage.environment("company/slack", "company/linear") as two:
        assert one.save_template("demo") == one.save_template("demo") == ["demo"]
        post(one, "newer")
        for env in one, two:
            with pytest.raises(BadInput, match="--replace"):
                env.save_template("demo")
        two.save_template("demo", replace=True)
        assert saved() == ["demo/linear", "demo/slack"]
        one.save_template("demo", replace=True)
        assert saved() == ["demo"]


def test_a_prune_in_the_middle_of_an_import_takes_none_of_its_files(stage, tmp_path, monkeypatch):
    seed = stage.export_template("company/box")
    for row in seed["tables"]["box_file_contents"]:
        row["content"] = {"text": f"only in this import: {row['id']}"}
    (tmp_path / "mine.json").write_text(json.dumps(seed))
    put, pruned = Contents.put, []

    def put_and_prune(self, data):
        digest = put(self, data)
        if data.startswith(b"only in") and not pruned:
            pruned.append(cli("prune", "--older-than", 0, "--home", stage.home).returncode)
        return digest

    monkeypatch.setattr(Contents, "put", put_and_prune)
    stage.import_seed(tmp_path / "mine.json")
    with stage.environment("mine") as env:
        assert pruned == [0]
        stored = {it.read_bytes() for it in stage.home.glob("contents/*/*")}
        assert {it["content"]["text"].encode() for it in seed["tables"]["box_file_contents"]} <= stored
        assert download(env, "330238622083").startswith(b"only in")
