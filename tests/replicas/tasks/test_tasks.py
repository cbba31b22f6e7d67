"""Task files: what they mean, and how they are refused."""

import json
import sys

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundstage import BadInput, Soundstage
from soundstage_replicas.documents import read_document
from soundstage_replicas.tasks.model import json_schema
from soundstage_replicas.tasks.task_files import task_files
from soundstage_replicas.tasks.variants import covering_seeds, variant
from soundstage_seeds import BUNDLED_SUITES
from tests.conftest import require
from tests.support.calls import EVENTS, SLACK, post, upload
from tests.support.offline import can_seal
from tests.support.paths import ROOT
from tests.support.processes import cli
from tests.support.services import SERVICES

TASK = """\
prompt: File the bug of ${report.ts}, book ${hour}:00, and tell the thread. It costs $${price}.
templates: [company]
vars: {hour: [10, 14]}
given:
  - {name: report, as: priya, slack: chat.postMessage, with: {channel: "#incidents", text: Checkout returns 500}}
assertions:
  - {name: bug, diff_type: added, entity: linear.issues, where: {title: {i_contains: checkout}}, expected_count: 1}
  - diff_type: added
    entity: calendar_events
    where: {start.dateTime: {at: "2026-03-03T${hour}:00:00-08:00"}}
    follows: bug
  - diff_type: added
    entity: slack.messages
    where: {parent_id: "${report.ts}", message_text: {contains: "${bug.identifier}"}}
answer: {contains: "${bug.identifier}"}
"""
FILE_BUG = """mutation { issueCreate(input: {teamId: "def3f8b7-8a2a-4d69-bc9d-c69b9b59e866", title: "Checkout 500"})
    { issue { identifier } } }"""


@pytest.fixture
def write(tmp_path):
    def written(content, name="task.yaml"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return written


def file_bug(env):
    reply = env.request("POST", "https://api.linear.app/graphql", json={"query": FILE_BUG})
    return reply.json()["data"]["issueCreate"]["issue"]["identifier"]


def book(env, utc_hour):
    times = {key: {"dateTime": f"2026-03-03T{hour}:00:00Z"} for key, hour in (("start", utc_hour), ("end", 23))}
    env.request("POST", EVENTS, json=times)


def tell(env, text):
    message = {"channel": "C0INCIDENT1", "thread_ts": json.loads(env.steps()[0].reply.body)["ts"], "text": text}
    env.request("POST", f"{SLACK}/chat.postMessage", json=message)


@pytest.mark.parametrize(("seed", "hour", "utc_hour"), [(0, 10, 18), (1, 14, 22)])
def test_a_task_is_set_up_and_graded(stage, write, seed, hour, utc_hour):
    with stage.environment(task=write(TASK), seed=seed) as env:
        (report,) = env.steps()
        assert (report.user_id, env.diff().inserts, env.grade().reward) == ("U0PRIYA0001", [], 0)
        assert env.prompt.endswith(f"book {hour}:00, and tell the thread. It costs ${{price}}.")
        bug = file_bug(env)
        book(env, utc_hour), tell(env, f"Filed {bug}")
        assert [it.held for it in env.grade(answer="Done").checks] == [True, True, True, False]
        assert env.grade(answer=f"It is {bug}\n").reward == 1
        post(env, "One more thing")
        assert (env.grade().score.passed, env.grade().reward) == (4, 0)


def test_order_and_missing_rows_are_explained(stage, write):
    with stage.environment(task=write(TASK)) as env:
        book(env, 18), tell(env, "Filed CHK-130")
        assert "refers to bug, which no row matched" in env.grade().checks[2].failure
        file_bug(env)
        assert "the match at step 2 does not follow bug" in env.grade().checks[1].failure


def test_a_stored_run_is_graded_against_an_edited_task(stage, write):
    with stage.environment(task=write(TASK), seed=1) as env:
        file_bug(env), book(env, 22), tell(env, "Filed")
    edited = write(TASK.replace('{contains: "${bug.identifier}"}}', "Filed}").partition("answer")[0], "edited.yaml")
    assert cli("grade", env.current_run.id, "--task", edited).returncode == 0


def test_what_an_agent_wrote_stays_text_in_a_regex(stage):
    echo = {"message_text": {"regex": "^Again: ${first.message_text}$"}}
    added = {"diff_type": "added", "entity": "messages"}
    spec = {"assertions": [{**added, "name": "first", "where": {"message_text": ".*("}}, {**added, "where": echo}]}
    with stage.environment("company/slack", spec=spec) as env:
        post(env, ".*("), post(env, "Again: anything(")
        assert not env.grade().passed
        post(env, "Again: .*(")
        assert env.grade().passed


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (63, " 63\n", "63 or 58"),
        ({"contains": 63, "not_regex": r"\b58\b"}, "63 orders", "58, or 63"),
        ([{"i_contains": "mar"}, {"or": [{"contains": "17"}, "soon"]}], "March 17", "March 10"),
    ],
)
def test_an_answer(stage, answer, right, wrong):
    with stage.environment("company/slack", spec={"answer": answer}) as env:
        assert [env.grade(answer=it).reward for it in (right, wrong, "")] == [1, 0, 0]


def test_a_ban_cannot_be_buried_under_rows(stage):
    added = {"diff_type": "added", "entity": "messages"}
    ban = {**added, "where": {"parent_id": "${post.ts}"}, "expected_count": 0}
    with stage.environment("company/slack", spec={"assertions": [{**added, "name": "post"}, ban]}) as env:
        for number in range(101):
            post(env, f"message {number}")
        assert "too many to rule out" in env.grade().failures[0]


def test_a_predicate_reads_a_files_text(stage):
    written = {"diff_type": "added", "entity": "box_file_contents", "where": {"content": {"regex": "(?m)^Due: May$"}}}
    with stage.environment("company/box", spec={"assertions": [written]}) as env:
        upload(env, "a.md", b"Due: June\r\n")
        assert 'content is "Due: June' in env.grade().failures[0]
        upload(env, "b.md", b"Due: May\r\n")
        assert env.grade().passed


def test_what_the_command_prints_is_passed_on_and_graded(write):
    task = write({"prompt": "Say é", "templates": "company/slack", "answer": "Say é"}, "task.json")
    done = cli("run", "--unsealed", "--task", task, "--", "sh", "-c", 'echo "$SOUNDSTAGE_PROMPT"')
    assert (done.returncode, done.stdout) == (0, "Say é\n")


def test_calls_reach_each_service_as_the_named_person(stage, write):
    given = [
        {"name": "bug", "as": "priya", "linear": "issueUpdate", "with": {"id": "CHK-117", "title": "Renamed"}},
        {"name": "me", "as": "Hana Sato", "linear": "query { viewer { email } }"},
        {"name": "day", "as": "priya", "calendar": "events.quickAdd", "with": {"text": "Lunch tomorrow"}},
        {"as": "priya", "calendar": "events.patch", "with": {"eventId": "${day.id}", "summary": "${bug.title}"}},
        {"name": "note", "as": "priya", "box": "uploads.file", "with": {"name": "a.md", "parent": {"id": "0"}}},
    ]
    prompt = "${bug.identifier} ${me.email} ${day.creator.email} ${note.created_by.login}"
    task = write({"prompt": prompt, "templates": ["company"], "given": given, "answer": "x"}, "task.json")
    with stage.environment(task=task) as env:
        assert env.prompt == "CHK-117 hana@tillhaven.example priya@tillhaven.example priya@tillhaven.example"
        assert json.loads(env.steps()[3].reply.body)["summary"] == "Renamed"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("templates:", "template:", "line 2: unknown key 'template'; the nearest is 'templates'"),
        ("[company]", "[compny]", "line 2: templates: unknown template 'compny'"),
        ("[10, 14]", "[]", "line 3: vars: hour: give at least one value"),
        ("chat.postMessage", "chat.post", "line 5: given[0]: unknown method 'chat.post'"),
        ("as: priya", "as: pria", "line 5: given[0]: unknown slack user 'pria'"),
        ("#incidents", "#nowhere", "line 5: given[0]: slack refused chat.postMessage"),
        ("{title:", "{titel:", "line 7: assertions[0]: where: unknown column 'titel'; the nearest is 'title'"),
        ("T${hour}", "T${hours}", "line 10: assertions[1]: unknown reference 'hours'; the nearest is 'hour'"),
        ("[10, 14]", "[10, 25]", "line 10: assertions[1]: where: start.dateTime: at takes an ISO time"),
        ("follows: bug", "follows: bugs", "line 11: assertions[1]: follows: unknown earlier assertion or person"),
        ('identifier}"}}', 'key}"}}', "line 14: assertions[2]: ${bug.key}: unknown column 'key'"),
        ('"${report.ts}"', '"${report.tz}"', "line 14: ${report.tz}: unknown field 'tz'; the nearest is 'ts'"),
        ("answer: {contains", "answer: {contain", "line 15: answer: unknown operator for an answer 'contain'"),
        ("    follows", "   follows", "line 11"),
    ],
)
def test_a_malformed_task_is_refused_with_its_line(stage, write, old, new, message):
    with pytest.raises(BadInput) as refusal:
        stage.environment(task=write(TASK.replace(old, new)))
    assert message in str(refusal.value)


@given(st.lists(st.integers(1, 5), max_size=4))
def test_the_seeds_that_are_checked_cover_every_value(sizes):
    variables = {f"v{index}": list(range(size)) for index, size in enumerate(sizes)}
    document = {"vars": variables, "picked": {name: f"${{{name}}}" for name in variables}}
    picks = [variant(document, seed)["picked"] for seed in covering_seeds(document)]
    assert {name: sorted({it[name] for it in picks}) for name in variables} == variables


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_var_stays_text_in_the_solution(stage, write, quote):
    hostile = "a 'b' \"c\" $(echo d) `e` \\"
    task = {"prompt": "Say", "templates": "company/slack", "vars": {"it": [hostile]}, "answer": "${it}"}
    with stage.environment(task=write({**task, "solution": f"printf %s {quote}${{it}}{quote}"}, "task.json")) as env:
        assert env.solve(sealed=False, capture_output=True, text=True).stdout == hostile
        assert env.grade().passed


def test_the_seal_hides_tasks_and_solutions(stage, write, tmp_path):
    require(can_seal(), "needs unprivileged namespaces")
    for name in "ab":
        write(f"{{prompt: Say, templates: company/slack, answer: yes, solution: python {name}.py}}", f"{name}.yaml")
        write("print('yes')", f"{name}.py")
    with stage.environment(task=stage.tasks(tmp_path)[0]) as env:
        secrets = *sorted(tmp_path.iterdir()), *task_files(BUNDLED_SUITES[0])[:1]
        assert env.run(["cat", *secrets], sealed=True, capture_output=True).stdout == b""
        env.run([sys.executable, "a.py"], sealed=True, cwd=tmp_path)  # the solution itself, as the agent
        assert env.grade().passed


def test_a_suite_is_imported_listed_and_replaced(write, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    folder = write({"prompt": "One", "templates": "company/box", "answer": "1"}, "one.json").parent
    with Soundstage(home=home) as stage:
        second = write(TASK, "two.yaml")
        assert stage.import_suite(folder, name="mine") == ["mine:one", "mine:two"]
        listed = json.loads(
            cli("task", "list", "--suite", "mine", "--service", "slack", "--json", "--home", home).stdout
        )
        assert [it["id"] for it in listed] == ["mine:two"]
        second.write_text("prompt: Broken")
        with pytest.raises(BadInput, match=r"two\.yaml: line 1"):
            stage.import_suite(folder, name="mine")
        assert stage.environment(task="mine:two").prompt.startswith("File the bug")
        second.unlink()
        with pytest.raises(BadInput, match="--replace"):
            stage.import_suite(folder, name="mine")
        stage.import_suite(folder, name="mine", replace=True)
        assert [it.name for it in stage.tasks("mine")] == ["mine:one"]


def test_the_published_schema_is_current_and_fits_real_tasks(write):
    schema = json.loads((ROOT / "docs/task.schema.json").read_text())
    assert schema == json_schema(SERVICES), "run `make docs`"
    validator = jsonschema.Draft202012Validator(schema)
    for path in (write(TASK), *task_files(BUNDLED_SUITES[0])):
        validator.validate(read_document(path))
    assert not validator.is_valid(read_document(write(TASK.replace("follows", "folows"))))
