"""The TypeScript SDK, built from a copy of its source, packed, and installed into a new project."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from soundstage import Soundstage
from soundstage_certs.trust import client_variables
from soundstage_proxy.control.handlers import HANDLERS
from tests.conftest import require
from tests.support import endings
from tests.support.as_reader import run_as_reader
from tests.support.model_server import tool_call
from tests.support.offline import can_go_offline, can_seal
from tests.support.paths import ROOT
from tests.support.processes import serving
from tests.support.samples import read_samples

SDK = ROOT / "sdk/typescript"
SAMPLES = read_samples(ROOT / "docs/typescript.md")
KEY = "the-operators-key"


def run(*command, cwd):
    variables = {**os.environ, "PYTHON": sys.executable, "npm_config_offline": "true", "npm_config_audit": "false"}
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    require(shutil.which("npm"), "needs Node")
    # The tests have no network, so they cannot install these themselves.
    require((SDK / "node_modules").is_dir(), "needs `npm install` in sdk/typescript")
    root = tmp_path_factory.mktemp("checkout")
    built = shutil.ignore_patterns("node_modules", "dist", "generated", "*.tgz")
    copy = shutil.copytree(SDK, root / "sdk/typescript", ignore=built)
    shutil.copytree(SDK / "node_modules", copy / "node_modules", symlinks=True)
    run("sh", "-ec", next(it.text for it in SAMPLES if it.language == "sh"), cwd=root)
    return next(copy.glob("*.tgz"))


def new_project(folder, tarball):
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", tarball, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def project(tarball, tmp_path_factory):
    """With the AI SDK, and with the docs' samples and the SDK's tests compiled against the installed types."""
    folder = new_project(tmp_path_factory.mktemp("project"), tarball)
    for name in ("ai", "@ai-sdk", "@types"):
        (folder / "node_modules" / name).symlink_to(SDK / "node_modules" / name)
    shutil.copytree(SDK / "test", folder, dirs_exist_ok=True)
    samples = [it.text for it in SAMPLES if it.language != "sh"]
    for name, text in zip(("quick_start", "ai_sdk"), samples, strict=True):
        (folder / f"{name}.ts").write_text(text)
    flags = "--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext", "--types", "node"
    run(SDK / "node_modules/.bin/tsc", *flags, *folder.glob("*.ts"), cwd=folder)
    return folder


@pytest.fixture
def node(project, tmp_path):
    require(can_go_offline(), "needs unprivileged namespaces")

    def run_node(*arguments, script=None):
        command = [sys.executable, "-m", "tests.integrations.test_typescript", "node", *arguments]
        variables = {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path)}
        return run_as_reader(command, project, tmp_path / "home", script, variables)

    return run_node


@pytest.mark.parametrize(("name", "unsealed"), [("client", "0"), ("executor", "0"), ("executor", "1")])
def test_in_node(node, name, unsealed, monkeypatch):
    require(unsealed == "1" or can_seal(), "needs unprivileged namespaces")
    monkeypatch.setenv("SOUNDSTAGE_UNSEALED", unsealed)
    count = (SDK / f"test/{name}.ts").read_text().count("\ntest(")
    assert f"# pass {count}\n" in node("--test-reporter=tap", f"{name}.js")


def test_the_quick_start_earns_its_reward(node):
    assert node("quick_start.js") == "1\n"


def test_the_ai_sdk_runs_a_graded_episode(node):
    search = tool_call("bash", code="curl -s https://slack.com/api/conversations.list")
    report = """
        await import("./ai_sdk.js");
        const { api } = new (await import("soundstage")).Soundstage();
        const { steps } = await api.readJournal({ envId: (await api.listRuns()).runs[0].environmentId });
        console.log(steps.map((step) => step.operation).join());
    """
    script = {"Express Pay": [tool_call("bash", code=7), search, "March 17"]}
    assert node("--input-type=module", "-e", report, script=script) == "1\nconversations.list\n"


def test_it_keeps_up_with_the_servers_routes_and_variables(node):
    code = """
        import { BashExecutor, Soundstage } from "soundstage";
        const stage = new Soundstage();
        const bash = new BashExecutor(await stage.environment({ templates: ["company/slack"] }));
        console.log(JSON.stringify([Object.keys(stage.api), (await bash.execute("compgen -e")).stdout.split("\\n")]));
    """
    functions, variables = json.loads(node("--input-type=module", "-e", code))
    assert len(functions) == len(HANDLERS)
    assert set(client_variables("", Path(), {})) <= set(variables)


@pytest.mark.parametrize("case", endings.CASES, ids=lambda case: case.name)
def test_an_ending_has_the_verdict_that_it_has_everywhere(node, case, tmp_path):
    code = """
        import { BashExecutor, Soundstage, Unscored } from "soundstage";
        const [task, work, ending] = JSON.parse(process.argv[1]);
        const env = await new Soundstage().environment({ task });
        const bash = new BashExecutor(env);
        await bash.execute(work);
        await bash.close();
        const ended = await env.end({ ending });
        const unscored = (error) => error instanceof Unscored && { status: "unscored", reward: null };
        const { status, reward } = await env.grade().catch(unscored);
        console.log(JSON.stringify([ended.ending, status, reward, ended.sealed]));
    """
    task = json.loads(endings.write_task(tmp_path).read_text())
    with Soundstage(home=tmp_path / "home") as stage:
        endings.prepare(case, stage)
    printed = node("--input-type=module", "-e", code, json.dumps([task, case.work, case.ending]))
    assert json.loads(printed) == [*case.expected, can_seal()]


def test_without_the_ai_sdk_only_its_tool_is_missing(tarball, tmp_path):
    code = """
        import { MissingExtra } from "soundstage";
        await import("soundstage/ai").catch((error) => console.log(error instanceof MissingExtra, error.message));
    """
    printed = run("node", "--input-type=module", "-e", code, cwd=new_project(tmp_path, tarball))
    assert printed == "true soundstage/ai needs the Vercel AI SDK: npm install ai\n"


if __name__ == "__main__":  # inside the namespace: runs a command beside a server
    with serving(os.environ["SOUNDSTAGE_HOME"], variables={"SOUNDSTAGE_API_KEY": KEY}) as server:
        joining = {"SOUNDSTAGE_URL": server.url, "SOUNDSTAGE_API_KEY": KEY}
        sys.exit(subprocess.run(sys.argv[1:], env={**os.environ, **joining}).returncode)
