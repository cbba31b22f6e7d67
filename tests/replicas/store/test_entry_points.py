"""Plug-ins that are missing, broken or there twice. Whatever does not need one must still work."""

import json
from datetime import timedelta

import httpx
import pytest

from soundstage import BadInput, Soundstage
from soundstage.bench.api_docs import api_summaries
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.common import Nothing
from soundstage_replicas.store.declarations import check_declaration
from tests.support.plugins import EXAMPLE, HELPDESK
from tests.support.processes import cli, serving
from tests.support.services import SERVICES

BUNDLED = ["box", "calendar", "drive", "gmail", "linear", "slack"]
VARIED = """
from dataclasses import replace
from soundstage_replicas.plugin import Schema, Users
from tests.support.errands import SERVICE as errands
SERVICE = replace(errands, {})
"""


def problems(stage):
    return stage._backend.call(endpoints.LIST_SERVICES, Nothing()).problems


def still_works(stage):
    with stage.environment("company") as env:
        assert env.request("POST", "https://slack.com/api/auth.test").json()["ok"]
        assert env.request("GET", "https://www.googleapis.com/calendar/v3/colors").is_success
    return "company/slack" in [it.name for it in stage.templates()]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "ModuleNotFoundError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "has no attribute 'SERVICE'"),
        ("SERVICE = 7", "bad:SERVICE is no Service"),
        (VARIED.format("name='other'"), "its Service is named 'other'"),
        (VARIED.format("hosts=('https://a.example',)"), "'https://a.example' is no host"),
        (VARIED.format("hosts=('*',)"), "'*' is no host"),
        (VARIED.format("hosts=('a.example')"), "with the comma"),
        (VARIED.format("hosts=('a.example',)"), "no https URL at one of its hosts"),
        (VARIED.format("schema=Schema('CREATE TABEL')"), "syntax error"),
        (VARIED.format("schema=Schema('CREATE TABLE people (id TEXT)')"), "'people' has no primary key"),
        (VARIED.format("schema=Schema('CREATE TABLE t (id DATETIME PRIMARY KEY)')"), "t.id is 'DATETIME'"),
        (VARIED.format("schema=replace(errands.schema, stamps={'titel'})"), "marks 'titel'"),
        (VARIED.format("schema=replace(errands.schema, soft_deleted={'items': 'gone'})"), "takes a function"),
        (VARIED.format("templates=['a.json']"), "must be mappings"),
        (VARIED.format("address=7"), "it has 7 where text belongs"),
        (VARIED.format("realm=replace(errands.realm, token_variables=None)"), "TypeError"),
        (VARIED.format("variables={'A': 'b'}"), "its variables cannot be called"),
        (VARIED.format("redacted=lambda request: None"), "gives no Request"),
        (VARIED.format("users=Users('staff', 'email', ())"), "lacks 'staff'"),
        (VARIED.format("users=Users('people', 'mail', ())"), "lacks the column 'mail'"),
    ],
    ids=lambda it: it[-30:],
)
def test_a_broken_one_is_named_with_its_cause(site, source, cause, caplog):
    site.install("bad", source, errands="bad:SERVICE")
    with Soundstage() as stage:
        assert [it.name for it in stage.services()] == BUNDLED and still_works(stage)
        with pytest.raises(BadInput) as refusal:
            stage.environment("errands")
    for message in str(refusal.value), caplog.text:
        assert "the service 'errands' of bad 1.0 is broken: " in message and cause in message


@pytest.mark.parametrize("api", ["'no_such_module:API'", "'json:loads'", "replace(errands.api, operations=[])"])
def test_a_broken_api_is_refused_before_a_run_starts(site, api):
    site.install("bad", VARIED.format(f"api={api}"), errands="bad:SERVICE")
    with Soundstage() as stage:
        with pytest.raises(BadInput, match="the service 'errands' is broken: "):
            stage.environment("errands")
        assert still_works(stage) and "'errands' is broken" in problems(stage)[0]
        assert list(api_summaries(stage)) == BUNDLED


@pytest.mark.parametrize("service", SERVICES)
def test_the_bundled_ones_would_pass_as_plugins(service):
    assert check_declaration(SERVICES[service], service) is None


def test_a_schema_that_has_changed_stops_only_what_needs_it(site, tmp_path):
    site.install("first", VARIED.format(""), errands="first:SERVICE")
    with Soundstage(home=tmp_path / "home") as stage:
        stage.environment("errands").save_template("saved")
    site.uninstall("first")
    renamed = "schema=Schema('CREATE TABLE people (id TEXT PRIMARY KEY, mail TEXT)'), users=Users('people', 'mail', ())"
    site.install("second", VARIED.format(renamed), errands="second:SERVICE")
    with Soundstage(home=tmp_path / "home") as stage:
        with pytest.raises(BadInput, match=r"no longer fits the service errands .*unknown column 'email'"):
            stage.environment("saved")
        assert stage.prune(timedelta(days=1)).runs == [] and still_works(stage)


def test_of_two_with_one_name_neither_is_used_unless_it_is_bundled(site, caplog):
    for package in "one", "two":
        site.install(
            package, errands="tests.support.errands:SERVICE", **{"slack": "nowhere:X"} if package == "one" else {}
        )
    with Soundstage() as stage:
        assert still_works(stage)
        with pytest.raises(BadInput, match=r"'errands' comes from one 1\.0 and two 1\.0, so none is used"):
            stage.environment("errands")
    assert "'slack' comes from one 1.0 and soundstage" in caplog.text


def test_one_that_claims_anothers_host_matters_only_beside_it(site, tmp_path):
    hosts = "hosts=('slack.com', 'slack.com/api', 'www.googleapis.com'), base_url='https://slack.com'"
    site.install("rival", VARIED.format(hosts), errands="rival:SERVICE")
    with Soundstage() as stage:
        assert still_works(stage)
        with pytest.raises(BadInput, match=r"errands both answer for slack\.com, so an environment takes only one"):
            stage.environment("company", "errands")


def test_a_broken_template_is_named_with_its_line(site, caplog):
    site.install_example()
    seed = site.folder / "soundstage_helpdesk/templates/helpdesk.yaml"
    seed.write_text(seed.read_text().replace("assignee_id: hana", "asignee_id: hana"))
    with Soundstage() as stage:
        assert still_works(stage) and "helpdesk.yaml: line 13" in problems(stage)[0]
        with pytest.raises(BadInput, match=r"service helpdesk is broken: .*line 13: tickets\[0\]: unknown column"):
            stage.environment("helpdesk")


def test_a_crash_in_loading_its_template_stops_nothing_else(site):
    site.install("bad", VARIED.format("seed_warnings=lambda db: 1 / 0"), errands="bad:SERVICE")
    with Soundstage() as stage:
        assert still_works(stage) and "service errands is broken: loading it raised ZeroDivision" in problems(stage)[0]


def test_a_shipped_template_joins_no_group_and_hides_nothing(site, tmp_path, caplog):
    seed = tmp_path / "mine.json"
    seed.write_text(json.dumps({"service": "slack", "tables": {}}))
    with Soundstage(home=tmp_path / "home") as stage:
        stage.import_seed(seed)
    names = "dict.fromkeys(['company', 'company/errands', 'mine'], errands.templates['errands'])"
    site.install("greedy", VARIED.format(f"templates={names}"), errands="greedy:SERVICE")
    with Soundstage(home=tmp_path / "home") as stage:
        assert list(stage.environment("company").info.users) == BUNDLED
        assert list(stage.environment("mine").info.users) == ["slack"]
        assert [it.service for it in stage.templates() if it.name == "mine"] == ["slack"]
    assert "the service errands cannot ship 'company/errands'" in caplog.text


@pytest.fixture
def orphaned(site, tmp_path):
    """A data folder with a run, an open environment, a template and a suite, whose plug-in has then been removed."""
    site.install_example()
    with Soundstage(home=tmp_path / "home") as stage:
        stage.import_suite(EXAMPLE / "tasks")
        env = stage.environment(task="tasks:assign_refund")
        env.request("PATCH", f"{HELPDESK}/tickets/T102", json={"assignee_id": "priya"})
        assert env.grade().reward == 1
        env.save_template("saved")
    site.uninstall("soundstage_helpdesk")
    return env


def test_what_needs_one_that_is_gone_says_so_and_nothing_is_lost(site, orphaned, tmp_path):
    run_id, gone = orphaned.current_run.id, "needs the service 'helpdesk', whose plug-in is not installed"
    with Soundstage(home=tmp_path / "home") as stage:
        run = stage.find_run(run_id)
        for attempt in (
            run.result,
            run.grade,
            run.diff,
            run.replay,
            lambda: stage.fork(run_id),
            lambda: stage.environment("saved"),
            lambda: stage.export_template("saved"),
            lambda: stage.find_environment(orphaned.id),
        ):
            with pytest.raises(BadInput, match=gone):
                attempt()
        assert (stage.runs()[0].reward, len(run.steps()), len(stage.tasks("tasks"))) == (1, 1, 1)
        assert still_works(stage) and stage.prune(timedelta(days=1)).files == 0
    site.install("soundstage_helpdesk", helpdesk="soundstage_helpdesk:SERVICE")
    with Soundstage(home=tmp_path / "home") as stage:
        assert stage.find_run(run_id).grade().reward == 1 and stage.find_run(run_id).replay().divergence is None


@pytest.mark.slow
def test_the_commands_say_so_without_a_traceback(orphaned, tmp_path):
    for command in ("show", "last"), ("grade", "last"), ("replay", "last"), ("run", "--template", "saved", "true"):
        done = cli(command[0], "--home", tmp_path / "home", *command[1:])
        assert (done.returncode, "'helpdesk', whose plug-in" in " ".join(done.stderr.split())) == (2, True), done.stderr
    for command in ("runs",), ("templates",), ("task", "list"), ("prune",), ("services",):
        assert cli(*command, "--home", tmp_path / "home").returncode == 0, command


def test_an_agent_whose_server_has_lost_it_is_told_and_not_scored(orphaned, tmp_path):
    with Soundstage(home=tmp_path / "home") as stage:
        credentials, port = orphaned.proxy_url.rpartition(":")[0], stage._embedded.platform.proxy_address[1]
        with pytest.raises(httpx.ProxyError, match=r"503 .*plug-in is not installed"):
            httpx.get(f"{HELPDESK}/tickets", proxy=f"{credentials}:{port}", trust_env=False)
        assert stage.runs()[0].status == "unscored"


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_direct_route_says_so_too(orphaned, tmp_path, workers):
    with serving(tmp_path / "home", "--workers", workers) as server:
        replies = [httpx.get(f"{server.url}{orphaned.info.environment_url}/tickets", trust_env=False) for _ in range(8)]
    assert all("plug-in is not installed" in it.json()["error"] for it in replies)
