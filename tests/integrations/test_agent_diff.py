"""Agent-Diff's package from PyPI against `soundstage serve`."""

import sys
from pathlib import Path

from tests.conftest import require
from tests.support.offline import can_go_offline, run_offline
from tests.support.paths import ROOT


def test_the_published_sdk_needs_only_our_base_url(tmp_path):
    # Its executors rewrite the vendors' URLs, and one that they missed would be sent to the vendor.
    require(can_go_offline(), "needs unprivileged namespaces")
    tests = Path(__file__).with_name("agent_diff_user.py")
    done = run_offline(sys.executable, "-m", "pytest", "--tb=short", "--basetemp", tmp_path, tests, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
