import pytest

from soundstage import BadInput, Soundstage

TASK = """\
prompt: Say hello.
templates:
  - company/slack
given:
  - as: priya
    slack: chat.postMessage
    with: {channel: "#random", text: Hi}
assertions:
  - diff_type: added
    entity: messages
    where:
      user_id: U1
      "blocks.0.it's: odd":
        eq: 1
"""


@pytest.fixture(scope="module", params=["embedded", "remote"])
def either(request, stage):
    with Soundstage(request.getfixturevalue("server").url if request.param == "remote" else None) as connected:
        yield connected


@pytest.mark.parametrize(
    ("old", "new", "line", "place"),
    [
        ("company/slack", "company/slak", 3, ("templates",)),
        ("    with:", "    wiht:", 7, ("given", 0)),
        ("    with:", "    comment:\n    with:", 7, ("given", 0)),
        ("slack: chat", "slak: chat", 6, ("given", 0)),
        ("postMessage", "post", 6, ("given", 0)),
        ("diff_type: added", "diff_type: made", 9, ("assertions", 0, "diff_type")),
        ("user_id: U1", "usr_id: U1", 12, ("assertions", 0, "where")),
        ("eq: 1", "equals: 1", 14, ("assertions", 0, "where", "blocks.0.it's: odd")),
    ],
)
def test_a_refusal_knows_its_place_whatever_its_message_holds(either, tmp_path, old, new, line, place):
    (tmp_path / "task.yaml").write_text(TASK.replace(old, new))
    with pytest.raises(BadInput, match=rf"task\.yaml: line {line}: ") as refusal:
        either.task(tmp_path / "task.yaml")
    assert refusal.value.place == place


def test_another_services_key_may_be_left_empty(either, tmp_path):
    (tmp_path / "task.yaml").write_text(TASK.replace("    slack:", "    box:\n    slack:"))
    with either.environment(task=either.task(tmp_path / "task.yaml")) as env:
        assert "Hi" in env.request("GET", "https://slack.com/api/search.messages?query=Hi").text
