"""Testing your own Slack code with the `soundstage_env` fixture. Run it with `pytest test_announcer.py`."""

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError


def announce(channel, text):
    """The code under test."""
    slack = WebClient("any token")
    posted = slack.chat_postMessage(channel=channel, text=text)
    slack.pins_add(channel=posted["channel"], timestamp=posted["ts"])


@pytest.mark.soundstage("company/slack", user="priya")
def test_an_announcement_is_posted_and_pinned(soundstage_env):
    announce("#incidents", "All clear")

    added = {row["__table__"]: row for row in soundstage_env.diff().inserts}
    assert added["messages"]["message_text"] == "All clear"
    assert added["pins"]["message_id"] == added["messages"]["message_id"]


def test_a_wrong_channel_changes_nothing(soundstage_env):
    with pytest.raises(SlackApiError, match="channel_not_found"):
        announce("#incidnets", "All clear")

    assert soundstage_env.diff().inserts == []
