"""Random edits, and random requests of every kind."""

import random

import pytest

from soundstage_replicas.services.google.drive.docs.conversion import EDITOR
from soundstage_replicas.services.google.drive.docs.requests.batch import HANDLERS
from tests.replicas.services.google.drive.docs.writing import (
    Doc,
    bullets,
    delete,
    insert,
    paragraph_style,
    replace,
    styled,
    units,
)
from tests.replicas.services.google.drive.file_room import sdk_discovery
from tests.support.snapshots import journal_checked

SEEDS = [0, *(pytest.param(it, marks=pytest.mark.slow) for it in range(1, 6))]
WORDS = "a", "ab ", "\n", "\n\n", "😀", "é", "line\n"


def random_edit(draw, text):
    """A request, and the text that it leaves."""
    low, high = sorted(draw.choices(range(len(text) + 1), k=2))
    high = min(high, low + 12)
    start, end, words = units(text[:low]) + 1, units(text[:high]) + 1, "".join(draw.choices(WORDS, k=3))
    if low == high or draw.random() < 0.4:
        return insert(start, words), text[:low] + words + text[low:]
    return draw.choice(
        [
            (delete(start, end), text[:low] + text[high:]),
            (replace("ab", words[:2]), text.replace("ab", words[:2])),
            (styled(start, end, bold=draw.random() < 0.7), text),
            (paragraph_style(start, end, namedStyleType="HEADING_2"), text),
            (bullets(start, end), text),
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_agree_with_a_string_however_they_are_batched(stage, doc, seed):
    draw, text, requests = random.Random(seed), "", []
    with journal_checked(stage, doc.drive.env, "drive"):
        for _ in range(20):
            for _ in range(5):
                request, text = random_edit(draw, text)
                requests.append(request)
            doc.update(*requests[-5:])
            assert "\n".join(doc.outline()) == text
    at_once = Doc(doc.drive, doc.drive("documents.create", body={})["documentId"])
    at_once.update(*requests)
    assert at_once.export("text/markdown") == doc.export("text/markdown")


@pytest.mark.slow
def test_paragraphs_keep_their_order_when_there_is_no_more_room_between_them(doc):
    doc.update(insert(1, "a\nz"))
    for number in range(30):
        doc.update(insert(2, f"\n{number}"))
    assert doc.outline() == ["a", *map(str, reversed(range(30))), "z"]


def value(draw, schema, name, known):
    """One that often suits the field, and now and then is of another type."""
    schema = sdk_discovery("docs")["schemas"][schema["$ref"]] if "$ref" in schema else schema
    if draw.random() < 0.004:
        return draw.choice([None, [], {}, -1, 2**31 - 1, 1e300, "", "\0", True])
    if name in known:
        return draw.choice(known[name])
    if "properties" in schema:
        fields = schema["properties"].items()
        odds = {"segmentId": 0.1, "tabId": 0.1, "endOfSegmentLocation": 0.1, "link": 0.1}
        usual = 0.95 if len(fields) < 6 else 0.2
        return {key: value(draw, it, key, known) for key, it in fields if draw.random() < odds.get(key, usual)}
    if schema["type"] == "array":
        return [value(draw, schema["items"], name, known)]
    usual = {"boolean": [True, False], "integer": [0, 1, 1, 1, 2], "number": [0, 0.5, 1]}
    return draw.choice(schema.get("enum") or usual.get(schema["type"]) or ["a", "b\n", "\n", "😀"])


def known_values(draw, document):
    tab, ids = document["tabs"][0]["documentTab"], [it["tabProperties"]["tabId"] for it in document["tabs"]]
    content = tab["body"]["content"]
    indexes = [draw.randrange(content[-1]["endIndex"]) for _ in range(3)] + [draw.choice(content)["endIndex"]]
    segments = [it for key in ("headers", "footers", "footnotes") for it in tab.get(key, ())] or [""]
    return {
        "index": indexes,
        "range": [{"startIndex": it, "endIndex": draw.choice([it + 1, it + 3, *indexes])} for it in indexes],
        "tableStartLocation": [{"index": it["startIndex"]} for it in content if "table" in it] or [{}],
        "rows": [1, 3],
        "columns": [2, 3],
        "fields": ["*"],
        "uri": ["https://a.example/a.png"],
        "email": ["a@a.example"],
        "namedRangeId": [""],
        "imageObjectId": [*tab.get("inlineObjects", ()), ""],
        **dict.fromkeys(("tabId", "tabIds"), ids),
        **dict.fromkeys(("segmentId", "headerId", "footerId"), segments),
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_any_request_is_refused_or_leaves_a_sound_document(doc, seed):
    draw, kinds = random.Random(seed), sdk_discovery("docs")["schemas"]["Request"]["properties"]
    env, done = doc.drive.env, 0
    doc.update({"insertTable": {"rows": 4, "columns": 4, "location": {"index": 1}}}, insert(None, "Some\nwords"))
    for _ in range(100 if seed else 10):
        known = known_values(draw, doc.get(includeTabsContent=True))
        for kind in draw.choices(list(HANDLERS), k=10):
            body = {"requests": [{kind: value(draw, kinds[kind], kind, known)}]}
            reply = env.request("POST", f"https://docs.googleapis.com/v1/documents/{doc.id}:batchUpdate", json=body)
            assert reply.status_code in (200, 400), body
            done += reply.is_success
    for media_type in EDITOR.imports:
        Doc.uploaded(doc.drive, doc.export(media_type), media_type).get()
    assert done > 20
    assert [it.gap for it in env.steps() if it.gap or (it.error and it.statements)] == []
