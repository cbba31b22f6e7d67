"""The flows that mitmweb keeps."""

import asyncio

import pytest
from mitmproxy.addons.view import View

from soundstage_proxy.web.steps import CHANGES, STEP, step_flow
from soundstage_proxy.web.viewer import Viewer


@pytest.fixture(scope="module")
def steps(stage):
    with stage.environment("company/slack") as env:
        posted = env.request(
            "POST", "https://slack.com/api/chat.postMessage", json={"channel": "#random", "text": "Hi"}
        )
        env.request(
            "POST", "https://slack.com/api/chat.delete", json={key: posted.json()[key] for key in ("channel", "ts")}
        )
        env.request("POST", "https://slack.com/api/auth.test", data={"token": "xoxb-longer-than-its-stand-in"})
        return env.steps()


def test_changes_give_added_and_removed_rows(steps):
    added, removed, read = (step_flow(step).metadata[CHANGES] for step in steps)
    assert "row added to messages:" in added
    assert "row removed from messages:" in removed
    assert '  message_text: "Hi"' in removed
    assert "Nothing was written" in read


def test_a_redacted_request_states_its_new_length(steps):
    request = step_flow(steps[2]).request
    assert (request.content, request.headers["content-length"]) == (b"token=REDACTED", "14")


@pytest.mark.parametrize(("max_steps", "max_bytes", "kept"), [(2, 10**6, [2, 3]), (9, 10**6, [1, 2, 3]), (9, 10, [])])
def test_the_oldest_steps_are_dropped(steps, max_steps, max_bytes, kept):
    view = View()
    viewer = Viewer(view)
    for step in steps:
        viewer.show(step_flow(step), try_request=None)
        viewer.trim(max_steps, max_bytes)
    assert [flow.metadata[STEP] for flow in view] == kept


def test_a_flow_from_a_file_is_not_replayed(steps):
    view = View()

    async def replay():
        viewer = Viewer(view)
        viewer.replay([step_flow(steps[0])])
        await viewer.done()

    asyncio.run(replay())
    assert "open its run with `soundstage inspect`" in view[0].error.msg
