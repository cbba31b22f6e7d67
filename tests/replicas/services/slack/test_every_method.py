"""What holds for all methods: each works, refuses as Slack does, survives bad input and agrees with the specs."""

import json
import random

import pytest

from soundstage_replicas.services.slack import SERVICE
from soundstage_replicas.services.slack.api import METHODS
from tests.replicas.services.slack.refusals import REFUSALS
from tests.replicas.services.slack.tour import recorded_tour
from tests.replicas.services.slack.workspace import API, BO, DEV, THREAD, refusal
from tests.support.clients import slack_client
from tests.support.services import operations_of

READS = ("list", "info", "get", "test", "history", "replies", "members", "messages", "all", "files", "conversations")
READS += ("getPermalink", "getPresence", "lookupByEmail", "teamInfo")
UNSUPPORTED = {"additional_channels", "entity_id", "parent_id", "unfurled_attachments"}
ODD_VALUES = [
    *(
        None,
        True,
        0,
        -1,
        1.5,
        1e308,
        2**53 - 1,
        2**63,
        -(10**30),
        [],
        {},
        [[]],
        [None],
        [{}],
        {"type": []},
        [{"id": {}}],
    ),
    *(
        "",
        " ",
        "0",
        "-1",
        "9" * 5000,
        "NaN",
        "²",
        "٣",
        "💥",
        "a\0b",
        "\ud800",
        "[",
        "[1]",
        "{}",
        "' OR 1=1 --",
        "%",
        '"',
    ),
    *("*", "-", "#", "@", "<@>", "::", "in:", 'on:"" OR', "after:9999", "before:0001", "every", "dGVhbTo=", "cGFnZTow"),
    *(DEV, BO, THREAD, [{"type": "section", "text": 5}], [{"type": "card", "body": {"type": "link", "url": 1}}]),
]


@pytest.fixture(scope="module")
def toured(stage, template):
    with stage.environment(template) as env:
        return recorded_tour(slack_client(env)), env.steps()


def test_the_tour_exercises_every_method(toured):
    calls, steps = toured
    assert sorted({method for method, _, _ in calls}) == operations_of("slack")
    assert len(operations_of("slack")) == 77
    assert [step.gap for step in steps if step.gap] == []


def test_reads_write_nothing(toured):
    assert [step.operation for step in toured[1] if step.statements and step.operation.split(".")[-1] in READS] == []


def test_the_same_calls_get_the_same_replies(toured, slack):
    assert json.dumps(recorded_tour(slack)) == json.dumps(toured[0])


@pytest.mark.parametrize(
    ("method", "error", "arguments", "user"), REFUSALS, ids=[f"{m}-{e}" for m, e, _, _ in REFUSALS]
)
def test_refusal(env, acting_as, method, error, arguments, user):
    assert refusal(acting_as(user).api_call, api_method=method, json=arguments)["error"] == error
    (step,) = env.steps()
    assert (step.operation, step.statements, step.gap) == (method, [], None)


def test_odd_arguments_never_crash_and_a_refusal_writes_nothing(toured, env):
    chance, accepted = random.Random(7), []
    for method, arguments, _ in toured[0]:
        for name in sorted(METHODS[method].args.model_fields.keys() - UNSUPPORTED):
            for value in chance.sample(ODD_VALUES, 3):
                body = json.dumps({**arguments, name: value})
                reply = env.request("POST", API + method, content=body, headers={"content-type": "application/json"})
                assert reply.status_code == 200, (method, body)
                assert "pydantic" not in reply.text
                accepted.append(reply.json()["ok"])
    steps = env.steps()
    assert [step.gap for step in steps if step.gap] == []
    assert [step.operation for step, ok in zip(steps, accepted, strict=True) if step.statements and not ok] == []
    assert 0.1 < sum(accepted) / len(accepted) < 0.9


def test_error_codes_are_documented(shared):
    def documented(method):
        return json.loads((shared / f"specs/slack/api-ref/{method}.json").read_bytes())["errors"]

    assert [(method, error) for method, error, _, _ in REFUSALS if error not in documented(method)] == []


def test_no_documented_argument_is_overlooked(shared):
    """These change nothing in a workspace without legacy apps, drafts, unfurling, muting, comments or a paywall."""
    idle = {"token", "team_id", "as_user", "unfurl_links", "unfurl_media", "current_draft_last_updated_ts", "full"}
    idle |= {
        "exclude_muted",
        "show_files_hidden_by_limit",
        "include_labels",
        "access_level",
        "quip_section_id",
        "is_shared",
    }
    overlooked = {}
    for method in set(operations_of("slack")) - {
        "apps.connections.open"
    }:  # the specs lack it, and it takes only a token
        documented = json.loads((shared / f"specs/slack/api-ref/{method}.json").read_bytes())["args"]
        if missing := documented.keys() - METHODS[method].args.model_fields.keys() - idle:
            overlooked[method] = missing
    assert overlooked == {"files.info": {"cursor", "limit"}}  # they page a file's comments


def test_the_schema_has_all_of_agent_diffs_columns(shared):
    tables = json.loads((shared / "agent-diff-formats/tables.json").read_bytes())["slack"]["tables"]
    for name, table in tables.items():
        assert {column["name"] for column in table["columns"]} <= SERVICE.schema.graded[name].keys()


def test_replies_have_the_fields_and_types_of_slacks(shared, toured):
    """A sample holds only the fields that its recordings happened to have, so all are pooled by the holding key."""
    known = {}
    for path in sorted((shared / "specs/slack/java-sdk").glob("samples*/*.json")):
        _learn(known, "", json.loads(path.read_bytes()))
    for path in sorted((shared / "specs/slack/api-ref").glob("*.json")):
        for example in json.loads(path.read_bytes()).get("response", {}).get("examples", []):
            _learn(known, "", _parsed_or_empty(example))
    # No sample shows a search.messages reply or a rename notice. A match is a message with some fields of its own.
    known |= {("matches", name): known["message", name] for name in ("blocks", "files")}
    known |= {("message", name): {"str"} for name in ("name", "old_name")}
    ours = {}
    for _, _, reply in toured[0]:
        _learn(ours, "", reply)
    assert {field: kinds for field, kinds in ours.items() if not kinds <= known.get(field, set())} == {}


def _parsed_or_empty(example):
    try:
        return json.loads(example)
    except ValueError:
        return {}


_SAME_OBJECT = {"messages": "message", "root": "message", "latest": "message", "channels": "channel", "files": "file"}
# Their keys are ids or the caller's own.
_FREE_FORM = {"args", "attachments", "blocks", "emoji", "event_payload", "private", "public", "users"}


def _learn(fields, holder, value):
    if isinstance(value, list):
        for item in value:
            _learn(fields, holder, item)
    elif isinstance(value, dict) and holder not in _FREE_FORM:
        for name, inner in value.items():
            if inner is not None:
                fields.setdefault((holder, name), set()).add(type(inner).__name__)
            _learn(fields, _SAME_OBJECT.get(name, name), inner)
