"""Asking colleagues, and carrying on when a service fails."""

import time
from collections.abc import Callable
from typing import Any
from urllib.error import HTTPError

from .errands import dm_channel
from .world import slack

MAX_ATTEMPTS = 5


def ask(full_name: str, question: str) -> str:
    """A colleague's reply to a DM."""
    channel = dm_channel(full_name)
    sent = slack("chat.postMessage", channel=channel, text=question)
    return str(slack("conversations.history", channel=channel, oldest=sent["ts"])["messages"][0]["text"])


def insist(action: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Repeat a request that was refused, which has changed nothing."""
    for _ in range(MAX_ATTEMPTS - 1):
        try:
            return action(*arguments, **keywords)
        except HTTPError as error:
            time.sleep(int(error.headers.get("retry-after", 0)))
    return action(*arguments, **keywords)


def once(write: Callable[[], object], is_done: Callable[[], object]) -> None:
    """A write whose reply was lost may have happened, so look before sending it again."""
    try:
        write()
    except ConnectionError:
        if not is_done():
            write()
