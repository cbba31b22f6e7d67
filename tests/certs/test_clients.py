"""Unmodified clients, with only the variables that `soundstage run` sets."""

import shutil
import sys

import pytest

from tests.conftest import require
from tests.support import client_page
from tests.support.client_matrix import CLIENTS, MODES, TEXT, WRITTEN
from tests.support.client_runner import offline_runner
from tests.support.offline import can_go_offline, can_seal


@pytest.fixture(scope="module")
def runner():
    require(can_go_offline(), "needs unprivileged namespaces")
    with offline_runner() as run:
        yield run


@pytest.fixture(
    scope="module",
    params=[pytest.param(it, marks=[pytest.mark.slow] * (name != "sealed")) for name, it in MODES.items()],
    ids=list(MODES),
)
def mode(request):
    require(not request.param.sealed or can_seal(), "needs unprivileged namespaces")
    return request.param


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.id)
def test_a_client_writes_to_the_replica(runner, mode, client, request):
    require(not client.program or shutil.which(client.program), f"needs {client.program}")
    if client.package:
        request.getfixturevalue("node_scripts")
    done = runner(
        template=f"company/{client.service}",
        command=[*mode.prefix, *client.command],
        sealed=mode.sealed,
        folder="java" if client.program == "javac" else "node",
    )
    assert done["returncode"] == 0, done["stderr"]
    assert TEXT in done["stdout"]
    assert done["gaps"] == []
    table, column = WRITTEN[client.service]
    assert [row[column] for row in done["inserts"] if row["__table__"] == table] == [TEXT]


def test_the_mode_without_proxy_settings_leaves_no_way_to_find_the_proxy(stage):
    with stage.environment("company/slack") as env:
        given, left = (
            env.run([*prefix, "env"], sealed=False, capture_output=True, text=True).stdout
            for prefix in ((), MODES["trust-only"].prefix)
        )
    for setting in (env.proxy_url, "preload.cjs", "PYTHONPATH=", "NODE_USE_ENV_PROXY=", "proxyHost"):
        assert setting in given
        assert setting not in left


def test_the_page_matches_the_list():
    assert client_page.PATH.read_text(encoding="utf-8") == client_page.render(), "run `make docs`"


def test_the_users_own_sitecustomize_still_runs(stage, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('mine')")
    with stage.environment("company/slack") as env:
        done = env.run([sys.executable, "-c", ""], variables={"PYTHONPATH": str(tmp_path)}, capture_output=True)
    assert (done.stdout, done.stderr) == (b"mine\n", b"")
