"""The runner over whole suites."""

import json
import subprocess
from datetime import timedelta

import pytest

from soundstage.bench.api_docs import api_summaries
from soundstage.bench.outcomes import read_results
from tests.conftest import require
from tests.support.model_server import model_server, refusal
from tests.support.offline import can_seal
from tests.support.processes import SOUNDSTAGE, cli

pytestmark = pytest.mark.slow


def bench(*arguments, out):
    command = [*SOUNDSTAGE, "bench", *map(str, arguments), "--jobs", "2", "--json", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), read_results(out)[1]


def holds_when_nothing_changes(assertion):
    count = assertion.get("expected_count", 1)
    return (count.get("min", 0) if isinstance(count, dict) else count) == 0


def test_doing_nothing_earns_nothing_on_the_benchmark(benchmark_stage, shared, tmp_path):
    files = (shared / "agent-diff/datasets/agent-diff-bench").glob("*.jsonl")
    rows = [json.loads(line) for path in files for line in path.read_bytes().splitlines()]
    specs = {row["test_id"]: json.loads(row["answer"])["assertions"] for row in rows}
    expected = {name: list(map(holds_when_nothing_changes, assertions)) for name, assertions in specs.items()}
    summary, outcomes = bench("agent-diff", "--agent", "noop", "--home", benchmark_stage.home, out=tmp_path)
    checks = {it.task: benchmark_stage.find_run(it.run_id).result().checks for it in outcomes}
    assert {name: [check.held for check in found] for name, found in checks.items()} == expected
    assert {it.task: it.assertions_passed for it in outcomes} == {name: sum(held) for name, held in expected.items()}
    assert {it.reward for it in outcomes} == {0}
    assert (summary["runs"], summary["assertions_passed"]) == (len(rows), sum(map(sum, expected.values())))
    assert summary["pass_rate"] == 0


def test_the_reference_passes_every_company_task(stage, tmp_path):
    require(can_seal(), "needs unprivileged namespaces")
    summary, outcomes = bench("company", "--agent", "reference", "--sealed", out=tmp_path)
    assert {it.task: (it.error, it.failures) for it in outcomes if it.error or not it.passed} == {}
    assert (summary["runs"], summary["pass_rate"], summary["reward"]) == (len(stage.tasks("company")), 1, 1)


def test_react_gets_the_benchmarks_time_and_docs_even_after_pruning(benchmark_stage, shared, tmp_path):
    benchmark_stage.prune(timedelta(0))
    docs = api_summaries(benchmark_stage)["calendar"]
    (source,) = shared.glob("agent-diff/examples/calendar/testsuites/*_docs/*.json")
    assert json.loads(docs.partition("\n\n")[2]) == json.loads(source.read_bytes())
    with model_server(["<done></done>"]) as server:
        model = "--model", "m", "--base-url", server.url, "--docs", "relevant", "--param", "temperature=0"
        tasks = "--service", "calendar", "--limit", 1, "--home", benchmark_stage.home
        bench("agent-diff", "--agent", "react", *model, *tasks, out=tmp_path)
    (asked,) = server.requests
    prompt = asked.body["messages"][0]["content"]
    assert docs in prompt and "Sunday 2018-06-17 00:01 (America/Los_Angeles)" in prompt
    assert asked.body["temperature"] == 0


def test_a_wrong_key_stops_all_workers(tmp_path):
    with model_server([refusal(401, "Incorrect API key")]) as server:
        model = "--model", "m", "--base-url", server.url
        done = cli("bench", "company", "--agent", "react", *model, "--trials", 20, "--jobs", 2, "--out", tmp_path)
    assert done.returncode == 2 and "Incorrect API key" in done.stderr and "Traceback" not in done.stderr
    assert len(server.requests) < 10 and read_results(tmp_path)[1] == []


def test_workers_share_a_running_server(server, tmp_path):
    summary, outcomes = bench("company", "--agent", "reference", "--limit", 2, "--url", server.url, out=tmp_path)
    assert (summary["runs"], summary["pass_rate"]) == (2, 1)
    assert cli("show", outcomes[0].run_id, "--url", server.url).returncode == 0
