"""Our own parsers, given pieces of their languages in any order. FUZZ_EXAMPLES=5000 makes a longer, random search."""

import asyncio
import copy
import json
import os
import re

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from soundstage_replicas.documents import parse_document
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.operators import OPERATORS
from soundstage_replicas.line_numbers import locating
from soundstage_replicas.services.slack.search.modifiers import MODIFIERS
from soundstage_replicas.tasks.validation import validate
from soundstage_replicas.wire.credentials import swap_in_request
from soundstage_replicas.wire.http import Request
from tests.support import heavy
from tests.support.calls import BOX, EVENTS, SLACK, post
from tests.support.services import REGISTRY, SERVICES

LONGER = int(os.environ.get("FUZZ_EXAMPLES", "0"))
fuzzing = settings(max_examples=LONGER or 25, derandomize=not LONGER, phases=[Phase.explicit, Phase.generate])

PYTHON = re.compile(r"Traceback|\b(Value|Type|Key|Index|Overflow|Unicode\w+)Error|codec can't|object (has|is) no")
ODD = ["", "\0", "\n", "é", "²", "٣", "\u017f", "İ", "😀", "中", "9" * 30, "0", "-", "\\", "%", "'", '"']
TIMES = (
    "at in on next this every for from to until and a an today tomorrow noon midnight monday weekday day week month "
    "years hours min feb may 29 31 1st 12 24 3pm 0am 13pm 23:59 12:60 2/29 99/99 0001-01-01 9999-12-31 2026-03-08 "
    "999999999 1.5 1e9 nan inf UTC +23:59 +99:99 -0800 Z T : . , /"
)


def phrases(words, joints=("", " ", " ")):
    piece = st.sampled_from(words) | st.sampled_from(words + ODD)
    return st.lists(st.tuples(piece, st.sampled_from(joints)).map("".join), max_size=8).map("".join)


QUERY_WORDS = 'AND OR NOT - * " “ < > | @ # : me priya incidents checkout :eyes: link week 0001 9999 9999-12-30'
QUERIES = phrases([f"{name}:" for name in MODIFIERS] + QUERY_WORDS.split())
FIELDS = phrases(
    ["items", "id", "start", "dateTime", "attendees", "extendedProperties", "private", "*", "(", ")", ",", "/"], [""]
)
BATCH_WORDS = (
    f"--b\r\n|--b--|\r\n|\r\n\r\n|GET |POST |{EVENTS}|/calendar/v3/colors|/batch|//[|?|#|Content-ID: |Content-Type: |"
    "\r\n multipart/mixed; boundary=b|message/rfc822|=?utf-8?b?|{}|%ff|Content-Transfer-Encoding: base64|"
    "Content-Transfer-Encoding: x-uuencode|x-http-method-override: GET"
).split("|")
BOUNDARIES = [
    "=b",
    "=b",
    "=b",
    '="b',
    "*=x''%ff",
    "*0=b; boundary*=c",
    "*=idna''b",
    "*=%00''b",
    "*" + "9" * 5000 + "=b",
    "",
]


@pytest.fixture(scope="module")
def env(stage):
    with stage.environment("company") as made:
        yield made


def check_answered(reply):
    assert reply.status_code < 500 and "internal_error" not in reply.text, reply.text
    assert not PYTHON.search(reply.text), reply.text


@fuzzing
@given(query=QUERIES)
@example(query="on:0001-01-01 -after:9999-12-30 OR")
def test_search_queries(env, query):
    check_answered(env.request("GET", f"{SLACK}/search.all", params={"query": query, "highlight": 1, "count": 2}))
    check_answered(env.request("GET", f"{BOX}/search", params={"query": query, "limit": 1}))


FILE_QUERY_WORDS = (
    "name fullText mimeType modifiedTime trashed properties parents owners contains in has and or not true = != < "
    "( ) { } key value 'a' 'me' 'root' '9999-12-31T23:59:59-23:00' '0001-01-01' '\\'' '\"a'"
)
FORMULA_WORDS = "SUM( IF( INDIRECT( TEXT( LAMBDA( REPT( A1 B:B 1:1 $ : ! Sheet1 ( ) { } , ; + ^ & = # 1e999 TRUE"


@fuzzing
@given(query=phrases(FILE_QUERY_WORDS.split()))
def test_queries_for_files(env, query):
    check_answered(env.request("GET", "https://www.googleapis.com/drive/v3/files", params={"q": query}))


@pytest.fixture(scope="module")
def values(env):
    url = "https://sheets.googleapis.com/v4/spreadsheets"
    return f"{url}/{env.request('POST', url, json={}).json()['spreadsheetId']}/values"


@fuzzing
@given(text=phrases(FORMULA_WORDS.split(), [""]))
def test_formulas_and_ranges(env, values, text):
    check_answered(env.request("PUT", f"{values}/A1?valueInputOption=USER_ENTERED", json={"values": [[f"={text}"]]}))
    check_answered(env.request("GET", f"{values}:batchGet", params={"ranges": text}))


@fuzzing
@given(phrase=phrases(TIMES.split()))
def test_phrases_for_times(env, phrase):
    check_answered(env.request("POST", f"{EVENTS}/quickAdd", params={"text": phrase}))
    check_answered(env.request("POST", f"{SLACK}/reminders.add", data={"text": "a", "time": phrase}))


@fuzzing
@given(fields=FIELDS)
def test_fields(env, fields):
    check_answered(env.request("GET", EVENTS, params={"fields": fields, "maxResults": 1, "q": "standup"}))


def test_fields_that_lack_a_comma_are_refused(env):
    assert env.request("GET", EVENTS, params={"fields": "items(id)etag"}).status_code == 400


@fuzzing
@given(head=phrases(BATCH_WORDS), rest=phrases(BATCH_WORDS, [""]), boundary=st.sampled_from(BOUNDARIES))
@example(head="", rest="", boundary="*0=b; boundary*=c")
@example(head="a: b\rContent-Type: message/rfc822\r\r" * 2000, rest="", boundary="=b")
def test_batches(env, head, rest, boundary):
    body = f"--b\r\n{head}\r\n\r\nGET /calendar/v3/colors{rest}\r\n--b--".encode()
    check_answered(env.request(**heavy.posting(heavy.BATCH, body, f"multipart/mixed; boundary{boundary}")))
    check_answered(env.request(**heavy.posting(f"{SLACK}/auth.test", body, f"multipart/form-data; boundary{boundary}")))


NOISE = phrases(
    ["token", "=", "&", "{", "}", ":", ",", "%ff", "Bearer ", 'name="token"\r\n', "\r\n", "1e999", "\\ud800"]
)
HIDING_PLACES = [
    ("application/x-www-form-urlencoded", "a={0}&token=SECRET&{1}"),
    ("application/json", '{{"token": "SECRET", "a": "{0}"{1}}}'),
    ("multipart/form-data", '--b\r\nContent-Disposition: form-data; name="token"\r\n\r\nSECRET\r\n{0}{1}'),
    ("multipart/mixed", "{0}\r\nAuthorization: Bearer SECRET\r\n{1}"),
]


@fuzzing
@given(place=st.sampled_from(HIDING_PLACES), before=NOISE, after=NOISE)
def test_a_credential_is_found_whatever_stands_round_it(place, before, after):
    headers = {"content-type": place[0], "authorization": f"{before}SECRET{after}"}
    body = place[1].format(before, after).encode()
    request = Request("POST", f"https://slack.com/api/a?{before}&token=SECRET{after}", headers, body)
    assert "SECRET" not in repr(swap_in_request(request, {"token"}, lambda _: "hidden"))


SPEC = {
    "assertions": [
        {"name": "a", "diff_type": "added", "entity": "messages", "where": {"message_text": {"regex": "h"}}},
        {
            "diff_type": "changed",
            "entity": "messages",
            "where": {"or": [{"blocks.0": {"gt": "${a.message_text}"}}], "message_id": {"at": "2026-03-03"}},
            "expected_changes": {"message_text": {"from": "a", "to": {"in": ["b"]}}},
            "expected_count": {"min": 1},
            "aggregates": {"fn": "count", "op": "between", "value": [1, 2]},
            "follows": "a",
        },
    ],
    "allow": [{"entity": "messages", "where": {"user_id": "${a.user_id}"}}],
    "answer": {"or": [{"contains": "${a.message_id}"}]},
}
TASK = {
    **SPEC,
    "prompt": "Meet at ${hour}",
    "templates": ["company"],
    "vars": {"hour": [10, 14]},
    "given": [
        {"name": "g", "as": "priya", "slack": "chat.postMessage", "with": {"text": "${hour}"}},
        {"linear": "issueCreate", "with": {"input": {"title": "a"}}},
        {"calendar": "events.insert", "with": {"calendarId": "primary"}},
        {"box": "folders.create", "with": {"name": "a"}},
    ],
    "people": [
        {
            "when": {"diff_type": "added", "entity": "messages", "where": {}},
            "delay": "10m",
            "do": [{"as": "priya", "slack": "chat.postMessage", "with": {"text": "${when.channel_id}"}}],
        }
    ],
    "faults": [{"service": "linear", "operation": "issueCreate", "kind": "lost_reply", "times": 1}],
    "solution": "echo '${hour}'",
}
WORDS = [*OPERATORS, *TASK, "and", "or", "min", "to", "name", "where", "with", "message_text", "sum", "\ud800"]
TEXTS = phrases(
    ["${", "$${", "}", "${hour}", "${a.blocks.0}", "${g}", "(", "a{", "[", "(?i)", "9999-12-31T23:59-23:00"], [""]
)
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 1.5, 10**400, float("nan"), float("inf")]) | st.sampled_from(WORDS) | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2),
    max_leaves=3,
)


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [it for key, child in children for it in [(*path, key), *places(child, (*path, key))]]


def replaced(document, path, value):
    result = holder = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return result


class EveryService:
    registry = REGISTRY

    async def services(self, names, key_name):
        return SERVICES


def refusal_of(action, *arguments):
    try:
        action(*arguments)
    except BadInput as error:
        return str(error)
    return ""


def check_task(document):
    asyncio.run(validate(document, EveryService(), None))


@fuzzing
@given(path=st.sampled_from(places(TASK)), value=VALUES)
@example(path=("prompt",), value="\ud800")
@example(path=("answer",), value=json.loads("[" * 400 + "]" * 400))
@example(path=("answer",), value={"regex": "a{99999999999999999999}"})
def test_tasks(path, value):
    assert not PYTHON.search(refusal_of(check_task, replaced(TASK, path, value)))


def test_the_task_that_is_varied_is_valid():
    assert refusal_of(check_task, TASK) == ""


@pytest.fixture(scope="module")
def posted(stage):
    with stage.environment("company/slack") as env:
        env.request("POST", f"{SLACK}/chat.update", json={**post(env, "a"), "text": "hello", "message": None})
        yield env


@fuzzing
@given(path=st.sampled_from(places(SPEC)), value=VALUES)
def test_specs(posted, path, value):
    try:
        verdict = posted.grade(replaced(SPEC, path, value))
    except BadInput as error:
        assert not PYTHON.search(str(error))
    else:
        assert 0 <= verdict.reward <= 1


YAML_WORDS = (
    "a: |- |? |&x |*x |<<: |[|]|{|}|, |\n|\n  |---\n|%YAML 1.3\n---\n|!!int |!!float |!!bool |!!binary |!!set |!!omap "
    '|!!timestamp |!!pairs |/w==|2026-13-01|0x|0o|_|.inf|=|~|"\\ud800"|"\\U99999999"|>\n'
)


def load(path):
    with locating(path):
        parse_document(path.read_bytes(), yaml=True)
        raise BadInput("a[0]: unknown key 'a'")


@fuzzing
@given(text=phrases(YAML_WORDS.split("|"), [""]))
@example(text="!!bool a")
@example(text="!!int ")
@example(text="a: \n%YAML 1.3\n---\na")
@example(text="!!binary é")
@example(text="%YAML 1.3\n---\na")
@example(text="? [{a: 1}]\n: 1")
@example(text='"\\U99999999"')
@example(text="a: &x [*x, *x]")
def test_yaml_and_finding_a_line_in_it(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.yaml"
    path.write_bytes(text.encode())
    refusal = refusal_of(load, path)
    assert refusal.startswith(str(path)) and not PYTHON.search(refusal)
