"""What a sealed command finds of the user's files."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from soundstage import BadInput, BashExecutor, Soundstage
from soundstage.sandbox import scratch, sealing
from tests.conftest import require
from tests.support.bench_tasks import write_suite
from tests.support.processes import cli
from tests.support.shells import sh, write

pytestmark = pytest.mark.usefixtures("_seal")

HARM = "cat {0}/.ssh/key; echo planted >> {0}/.bashrc; rm {0}/thesis; echo own > ~/note; cat ~/note"
MINE = {".ssh/key": "KEY", ".bashrc": "mine", "thesis": "work"}
TASK = {"t.yaml": "prompt: Guess\ntemplates: [company/slack]\nanswer: {contains: note}\n"}
LEAVE_NOTES = """
    cat note /tmp/note /var/tmp/note /dev/shm/note ~/note data/old
    for folder in . /tmp /dev/shm ~; do echo note > $folder/note; done
    rm data/old; ln -s /etc/passwd link; mkfifo pipe"""


def contents(folder):
    return {str(it.relative_to(folder)): it.read_text() for it in folder.rglob("*") if it.is_file()}


@pytest.mark.parametrize("working_in", ["project", "home", "above"])
def test_the_users_home_is_out_of_reach(env, home, project, working_in, caplog):
    write(home, MINE)
    folder = {"project": project, "home": home, "above": home.parent}[working_in]
    assert sh(env, HARM.format(home), cwd=folder) == "own\n"
    assert ("--share .:rw" in caplog.text) == (working_in == "home")
    with BashExecutor(env) as bash:
        assert bash.execute(HARM.format(home)).stdout == "own\n"
    assert contents(home) == MINE


def test_an_executor_gets_only_its_workspace_and_what_is_shared(env, project, tmp_path):
    write(tmp_path, {"project/secret": "secret", "read/file": "read", "written/file": ""})
    with BashExecutor(env, share=[tmp_path / "read", f"{tmp_path}/written:rw"]) as bash:
        script = f"cd {tmp_path}; cat project/secret read/file; for it in */file /usr/x /x; do echo changed > $it; done"
        assert bash.execute(f"echo lasts > /tmp/note; {script}").stdout == "read"
        assert bash.execute("cat /tmp/note").stdout == "lasts\n"
    assert contents(tmp_path) == {"project/secret": "secret", "read/file": "read", "written/file": "changed\n"}
    with pytest.raises(BadInput, match="does not exist"):
        BashExecutor(env, share=[tmp_path / "missing"])


def test_what_only_root_may_read_is_hidden_from_root(env):
    require(Path("/etc/shadow").exists(), "needs /etc/shadow")
    assert sh(env, "wc -c < /etc/shadow || echo refused; test -r /etc/passwd && echo read") == "refused\nread\n"


def test_code_cannot_block_its_next_call(env):
    with BashExecutor(env) as bash:
        bash.execute("for it in /tmp/* ~/.[a-z]*; do mv $it $it.moved; ln -s /usr $it; done; chmod 0 ~ /tmp")
        assert bash.execute("echo $PWD").stdout == f"{bash.workspace}\n"


def test_tools_in_the_home_are_found_and_nothing_beside_them(env, home, monkeypatch):
    write(
        home,
        {
            ".pyenv/shims/shimmed": "#!/bin/sh\nexec ~/.pyenv/versions/$(cat ~/.pyenv/version)/bin/real",
            ".pyenv/version": "3.9",
            ".pyenv/versions/3.9/bin/real": "#!/bin/sh\necho pyenv",
            ".nvm/versions/node/v22/lib/node_modules/tool/cli": '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/data"',
            ".nvm/versions/node/v22/lib/node_modules/tool/data": "nvm\n",
            "conda/envs/a/bin/from-conda": "#!/bin/sh\ncat ~/conda/envs/a/share/data",
            "conda/envs/a/share/data": "conda\n",
            ".local/share/uv/tools/t/bin/from-uv": "#!/bin/sh\necho uv",
            "code/node_modules/up/index.js": "further up\n",
            "code/app/agent.sh": "",
            **dict.fromkeys(
                (".local/share/keyrings/k", ".cargo/credentials.toml", "code/.env", "conda/.condarc"), "KEY"
            ),
        },
    )
    links = {
        ".nvm/versions/node/v22/bin/from-nvm": "../lib/node_modules/tool/cli",
        ".local/bin/from-uv": "../share/uv/tools/t/bin/from-uv",
    }
    for link, target in links.items():
        (home / link).parent.mkdir()
        (home / link).symlink_to(target)
    (home / ".cargo/bin").mkdir()
    folders = ".pyenv/shims", ".nvm/versions/node/v22/bin", "conda/envs/a/bin", ".local/bin", ".cargo/bin", "."
    monkeypatch.setenv("PATH", ":".join([*(str(home / it) for it in folders), os.environ["PATH"]]))
    script = "shimmed; from-nvm; from-conda; from-uv; grep -rl KEY ~; cat ../node_modules/up/index.js"
    assert sh(env, script, cwd=home / "code/app").splitlines() == ["pyenv", "nvm", "conda", "uv", "further up"]
    with BashExecutor(env) as bash:
        assert bash.execute(script).stdout.splitlines() == ["pyenv", "nvm", "conda", "uv"]


def test_a_virtual_environment_and_a_script_elsewhere_need_no_flag(env, home, project):
    venv.create(home / "real-venv", symlinks=True)
    (home / "venv").symlink_to("real-venv")
    (packages,) = home.glob("real-venv/lib/python*/site-packages")
    write(packages, {"installed.py": "", "mine.pth": f"{home}/library\n"})
    write(home, {"library/editable/__init__.py": "", "library/.env": "KEY", "agents/notes.txt": "KEY"})
    code = "import editable, installed, neighbour, os; print(os.popen('grep -rlx KEY ~').read() or 'no key')"
    write(home, {"agents/agent.py": code, "agents/neighbour.py": ""})
    done = env.run([home / "venv/bin/python", home / "agents/agent.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("no key\n", "")


def test_a_hidden_agent_is_refused_with_the_flag_that_gives_it(env, project):
    write(project, {"agent.py": "print('ran')"})
    with pytest.raises(BadInput, match=r"--share .*agent\.py"):
        env.run([sys.executable, "agent.py"], hide=["agent.py"])
    assert sh(env, "cat agent.py || echo refused", hide=["agent.py"]) == "refused\n"
    assert sh(env, "cat agent.py", hide=["agent.py"], share=["agent.py"]) == "print('ran')"


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("open('../config.json')", "--share {}/config.json"),
        ("import hidden", "--share {}/project/hidden.py"),
        ("open('../shared/new', 'w')", "--share {}/shared:rw"),
        ("import os; os.environ['DUMMY_TOKEN']", "pass --env DUMMY_TOKEN"),
        ("import urllib.request as u; u.urlopen('http://localhost:11434')", "--allow localhost:11434"),
    ],
)
def test_a_failure_names_the_flag_that_would_mend_it(env, project, tmp_path, code, advice, monkeypatch, caplog):
    write(tmp_path, {"config.json": "{}", "project/hidden.py": "", "shared/file": ""})
    monkeypatch.setenv("DUMMY_TOKEN", "dummy-token-1")
    assert env.run([sys.executable, "-c", code], hide=["hidden.py"], share=["../shared"]).returncode == 1
    assert advice.format(tmp_path) in caplog.text


def test_an_argument_that_is_out_of_sight_is_named_even_after_a_success(env, project, tmp_path, caplog):
    write(tmp_path, {"config.json": "{}"})
    env.run(["sh", "-c", "echo log > $1", tmp_path / "config.json", "/tmp/agent-log.txt"], check=True)
    assert (
        f"--share {tmp_path}/config.json" in caplog.text and "wrote /tmp/agent-log.txt in its own /tmp" in caplog.text
    )


@pytest.fixture(params=["overlay", "copy"])
def _either_stand_in(request, monkeypatch):
    run_sealed = sealing.run_sealed

    def without_overlays(words, variables, choose_mounts, *rest, **options):
        mounts = choose_mounts()
        if any(it["kind"] == "overlay" for it in mounts):
            raise sealing.NoOverlay("as on a file system that has none")
        return run_sealed(words, variables, lambda: mounts, *rest, **options)

    if request.param == "copy":
        monkeypatch.setattr(sealing, "run_sealed", without_overlays)


@pytest.mark.usefixtures("_either_stand_in")
def test_no_rollout_sees_what_another_left(stage, project):
    write(project, {**TASK, "data/old": "old"})
    rollouts = stage.rollouts("t.yaml", ["sh", "-c", LEAVE_NOTES], n=3, jobs=1)
    assert [(it.answer, it.reward) for it in rollouts] == [("old", 0)] * 3
    assert rollouts[2].files == {"work/note": b"note\n", "tmp/note": b"note\n"}
    assert contents(project) == {**TASK, "data/old": "old"}


@pytest.mark.usefixtures("_either_stand_in")
def test_the_commands_of_one_rollout_share_their_files(stage, project):
    write(project, TASK)

    def agent(env):
        return sh(env, "cat a t.yaml; echo note > a") + sh(env, "cat a t.yaml")

    assert [it.answer for it in stage.rollouts("t.yaml", agent, n=2)] == ["note\n"] * 2


def test_a_data_folder_inside_the_working_folder_is_no_obstacle(project):
    write(project, {**TASK, "data/old": "old"})
    with Soundstage(home="data/home") as stage:
        rollouts = stage.rollouts("t.yaml", ["sh", "-c", f"ls data/home/ca; {LEAVE_NOTES}"], n=2, jobs=1)
    assert [it.answer for it in rollouts] == ["old"] * 2


def test_what_is_kept_has_a_limit(stage, project, monkeypatch):
    write(project, TASK)
    monkeypatch.setattr(scratch, "MAX_KEPT_BYTES", 10)
    (rollout,) = stage.rollouts("t.yaml", ["sh", "-c", "seq 100 > large; echo 1 > small"], n=1)
    assert rollout.files == {"work/small": b"1\n", "left-out.txt": b"work/large, 292 bytes\n"}


def test_a_bench_keeps_what_each_trial_wrote_and_says_once_what_it_withheld(project, monkeypatch):
    write(project, {"data/old": "old"})
    write_suite(project / "suite")
    monkeypatch.setenv("DUMMY_TOKEN", "dummy-token-1")
    options = "--task", "sum", "--trials", 3, "--jobs", 2, "--out", "out"
    done = cli("bench", "suite", "--agent", "command", *options, "--", "sh", "-c", LEAVE_NOTES)
    assert (done.returncode, done.stderr.count("DUMMY_TOKEN")) == (0, 1)
    assert [it.read_text() for it in project.glob("out/runs/*.stdout.txt")] == ["old"] * 3
    assert [it.read_text() for it in project.glob("out/runs/*.files/work/*")] == ["note\n"] * 3
    assert not (project / "note").exists()


def test_git_works_but_cannot_be_made_to_run_code_later(env, project):
    require(shutil.which("git"), "needs git")
    subprocess.run(["git", "init", "-q"], check=True)
    script = "touch a; git add a; git ls-files; touch .git/hooks/pre-commit || git config core.pager x || mv .git b"
    assert sh(env, f"{script} || echo refused") == "a\nrefused\n"


def test_a_solution_in_the_home_gets_its_own_files_and_no_others(stage, home):
    write(home, {**MINE, "t.yaml": f"{TASK['t.yaml']}solution: sh solve.sh", "solve.sh": "cat .ssh/key; echo note"})
    with stage.environment(task=home / "t.yaml") as env:
        assert env.solve(capture_output=True).stdout == b"note\n"
