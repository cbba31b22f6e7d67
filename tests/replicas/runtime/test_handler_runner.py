"""A plug-in's slips are crashes: flagged, undone, and no harm to the journal."""

import sys
from dataclasses import replace

import pytest

from soundstage_replicas.plugin import Refusal, Reply, json_reply
from tests.support import errands


def refuse(reply):
    raise Refusal(reply)


def handling(monkeypatch, handle):
    monkeypatch.setitem(vars(errands.SERVICE), "loaded_api", replace(errands.SERVICE.api, handle=handle))


SLIPS = {
    "a mapping": lambda call: {},
    "nothing": lambda call: None,
    "a status as text": lambda call: Reply("200"),
    "a body as text": lambda call: Reply(200, {}, "text"),
    "a number in a header": lambda call: Reply(200, {"x-count": 3}),
    "a number for an error": lambda call: refuse(json_reply({}, 400, error=1001)),
    "a number for a user": lambda call: setattr(call, "user_id", 2) or Reply(200),
    "bytes in a row": lambda call: call.db.insert("items", id="b", title=b"\xff"),
    "an exit": lambda call: sys.exit(3),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_slip_is_a_gap_that_changes_nothing(plugged, monkeypatch, slip):
    handling(monkeypatch, lambda call: call.db.insert("items", id="a") and slip(call))
    with plugged.environment("errands") as env:
        assert env.request("GET", errands.URL).status_code == 500
        [step] = env.steps()
        assert (step.gap.startswith("crashed with"), env.diff().inserts) == (True, [])


def test_our_token_in_a_header_of_any_name_is_redacted_and_replays(plugged, monkeypatch):
    handling(monkeypatch, lambda call: json_reply([call.sign_in(call.request.headers["vault"]), call.user_id]))
    with plugged.environment("errands", strict_auth=True) as env:
        token, mark = env.token("errands", "e3"), f"REDACTED-{b'e3'.hex()}"
        replies = [env.request("GET", errands.URL, headers={"vault": it}).json() for it in (token, mark, "ya29.text")]
        assert replies == [[True, "e3"], [False, "e1"], [False, "e1"]]
        assert [it.request.headers["vault"] for it in env.steps()] == [mark, "REDACTED", "ya29.text"]
        assert env.current_run.replay().divergence is None
