"""What the author of a service is given, and the example that uses it. tests/integrations installs that with pip."""

import re

import pytest

from soundstage_replicas import plugin
from soundstage_seeds import BUNDLED_TEMPLATES
from tests.support.clients import http_client
from tests.support.paths import ROOT
from tests.support.plugins import EXAMPLE, HELPDESK
from tests.support.services import REGISTRY

PAGE = (ROOT / "docs/adding-a-service.md").read_text(encoding="utf-8")


def test_the_docs_explain_every_name():
    assert [name for name in plugin.__all__ if not re.search(rf"`{name}\b", PAGE)] == []


def test_the_docs_quote_the_example_as_it_is():
    files = [it.read_text() for it in EXAMPLE.rglob("*") if it.suffix in (".py", ".toml", ".yaml")]
    quoted = re.findall(r"```(?:python|toml)\n(.*?)```", PAGE, re.DOTALL)
    assert len(quoted) >= 4 and [it for it in quoted if not any(it in text for text in files)] == []


def test_the_example_imports_only_plugin():
    imported = {it for path in EXAMPLE.rglob("*.py") for it in re.findall(r"from (soundstage\S*)", path.read_text())}
    assert {it for it in imported if not it.startswith("soundstage_helpdesk")} == {"soundstage_replicas.plugin"}


def test_no_code_outside_the_services_names_one_or_its_hosts():
    names = "|".join([*(f"[\"']{it}[\"'/]" for it in REGISTRY.services), *map(re.escape, REGISTRY.hosts)])
    folders = "sdk/soundstage", "sdk/typescript/src", "proxy", "certs", "replicas"
    sources = (it for folder in folders for it in (ROOT / folder).rglob("*") if it.suffix in (".py", ".ts"))
    ours = (it for it in sources if {"services", "generated"}.isdisjoint(it.relative_to(ROOT).parts))
    assert [it.name for it in ours if re.search(names, it.read_text(encoding="utf-8"))] == []


def test_every_bundled_seed_is_a_member_of_a_group():
    assert sorted((ROOT / "seeds/soundstage_seeds").glob("*/*.json")) == sorted(BUNDLED_TEMPLATES)


def test_the_example_answers_through_the_proxy_and_is_graded(plugged):
    with plugged.environment(task=EXAMPLE / "tasks/assign_refund.yaml", strict_auth=True) as env:
        assert "helpdesk: https://api.helpdesk.example/v1" in env.briefing and "Sam Whitlock" in env.briefing
        with http_client(env, headers={"authorization": f"Bearer {env.variables()['HELPDESK_TOKEN']}"}) as client:
            assert [it["id"] for it in client.get(f"{HELPDESK}/tickets").json()["tickets"]] == ["T101", "T102"]
            assert client.patch(f"{HELPDESK}/tickets/T102", json={"assignee_id": "priya"}).is_success
        assert env.request("GET", f"{HELPDESK}/tickets").status_code == 401
        assert (env.grade().reward, env.current_run.replay().divergence) == (1, None)


@pytest.mark.parametrize("body", [b"", b"[]", b'{"subject": ""}', b'{"subject": "\\u0000"}', b"\xff"])
def test_the_example_refuses_bad_input_in_its_own_words(plugged, body):
    with plugged.environment("helpdesk") as env:
        assert env.request("POST", f"{HELPDESK}/tickets", content=body).json()["error"] in ("malformed", "invalid")


def test_a_task_can_script_a_plugin_and_make_it_fail(plugged, tmp_path):
    (tmp_path / "task.yaml").write_text("""
        prompt: Close ${made.id}.
        templates: [helpdesk, company/slack]
        given: [{name: made, as: priya, helpdesk: tickets.create, with: {subject: Fire, urgent: true}}]
        faults: [{service: helpdesk, operation: "tickets.*", kind: rate_limit, seconds: 3}]
        assertions: [{diff_type: changed, entity: tickets, expected_changes: {status: {to: closed}}}]
    """)
    with plugged.environment(task=tmp_path / "task.yaml") as env:
        url = f"{HELPDESK}/tickets/{env.prompt.split()[1].rstrip('.')}"
        replies = [env.request("PATCH", url, json={"status": "closed"}) for _ in range(2)]
        assert [(it.status_code, it.headers.get("retry-after")) for it in replies] == [(429, "3"), (200, None)]
        found = env.request("GET", "https://slack.com/api/search.messages", params={"query": "Urgent ticket Fire"})
        assert [it["username"] for it in found.json()["messages"]["matches"]] == ["priya"]
        assert env.grade().reward == 1
