"""`examples/plugin`, installed beside Soundstage's wheel, through each way of using a service."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import soundstage
import soundstage_helpdesk
from tests.conftest import require
from tests.integrations.test_mcp import connected
from tests.integrations.test_typescript import node, project, tarball  # noqa: F401 - fixtures
from tests.support.as_reader import run_as_reader
from tests.support.offline import can_seal
from tests.support.paths import ROOT
from tests.support.plugins import EXAMPLE, HELPDESK
from tests.support.processes import cli
from tests.support.samples import read_samples

TASK = EXAMPLE / "tasks/assign_refund.yaml"
ASSIGN = f"""curl -s -X PATCH {HELPDESK}/tickets/T102 -d '{{"assignee_id": "priya"}}'"""


@pytest.fixture(autouse=True)
def _seal():
    require(can_seal(), "needs unprivileged namespaces")


def test_neither_package_is_run_from_the_checkout():
    assert all(Path(it.__file__).is_relative_to(sys.prefix) for it in (soundstage, soundstage_helpdesk))


def test_the_commands_of_the_docs(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "checkout/examples/plugin")
    [sample] = [it for it in read_samples(ROOT / "docs/adding-a-service.md") if it.language == "sh"]
    script = "\n".join(it for it in sample.text.splitlines() if not it.startswith("pip "))
    printed = run_as_reader(["sh", "-ec", f"exec 2>&1\n{script}"], tmp_path / "checkout", tmp_path / "home")
    assert "soundstage-helpdesk 0.1.0" in printed and "ok    assign_refund" in printed
    assert "Refund stuck as pending" in printed


def test_a_sealed_client_that_ignores_proxies_is_graded_and_cannot_read_the_seed(tmp_path):
    seed = Path(soundstage_helpdesk.__file__).with_name("templates") / "helpdesk.yaml"
    script = f"{ASSIGN} --noproxy '*' && test -e {soundstage_helpdesk.__file__} && ! cat {seed}"
    command = ["soundstage", "run", "--json", "--task", TASK, "--", "sh", "-c", script]
    (tmp_path / "work").mkdir()
    result = json.loads(run_as_reader(command, tmp_path / "work", tmp_path / "home"))
    assert (result["reward"], result["sealed"], result["exitCode"]) == (1, True, 0)


def test_a_draft_of_its_run_is_a_sound_task(tmp_path):
    script = f"""
        soundstage run --template helpdesk -- {ASSIGN} -o /dev/null
        soundstage task new --from-run last drafted.yaml && soundstage task check drafted.yaml
        soundstage schema helpdesk.tickets && soundstage task schema
    """
    (tmp_path / "work").mkdir()
    printed = run_as_reader(["sh", "-ec", script], tmp_path / "work", tmp_path / "home")
    assert "ok    drafted" in printed and "urgent (bool)" in printed and '"helpdesk": {' in printed


def test_over_mcp(tmp_path):
    with connected(tmp_path, "--task", TASK, "--strict-auth") as agent:
        assert "PATCH /tickets/{ticket_id}" in agent.use("look_up_operation", service="helpdesk")
        assert "assignee_id" in agent.use("look_up_operation", service="helpdesk", query="tickets.update")
        changed = agent.json("PATCH", f"{HELPDESK}/tickets/T102", json_body={"assignee_id": "priya"})
        assert changed["assignee_id"] == "priya"
    assert json.loads(cli("show", "last", "--json", "--home", tmp_path).stdout)["reward"] == 1


def test_in_typescript(node):  # noqa: F811
    code = """
        import { BashExecutor, Soundstage } from "soundstage";
        const stage = new Soundstage();
        const expected_changes = { assignee_id: { to: "priya" } };
        const spec = { assertions: [{ diff_type: "changed", entity: "tickets", expected_changes }] };
        const env = await stage.environment({ templates: ["helpdesk"], strictAuth: true, spec });
        const bash = new BashExecutor(env);
        await bash.execute(process.argv[1]);
        await bash.close();
        console.log((await stage.services()).map((it) => it.name).join(), (await env.grade()).reward);
    """
    command = f'{ASSIGN} -H "Authorization: Bearer $HELPDESK_TOKEN"'
    assert node("--input-type=module", "-e", code, command) == "box,calendar,drive,gmail,helpdesk,linear,slack 1\n"
