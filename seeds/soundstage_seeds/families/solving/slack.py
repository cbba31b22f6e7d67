"""Slack, and the firm's people as it lists them."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlencode
from urllib.request import Request
from zoneinfo import ZoneInfo

from soundstage_seeds.families.solving import web
from soundstage_seeds.worlds.history.debates import COUNTER, NO, RETHINK, REVIVE, UNDO, YES
from soundstage_seeds.worlds.phrases import read, says


class User(NamedTuple):
    id: str
    name: str
    email: str
    title: str
    zone: ZoneInfo
    has_left: bool
    is_guest: bool


def call(method: str, /, **arguments: object) -> Any:
    form = urlencode({name: it for name, it in arguments.items() if it is not None})
    reply = json.loads(web.fetch(Request(f"https://slack.com/api/{method}", form.encode())))
    if not reply["ok"]:
        raise RuntimeError(f"{method}: {reply}")
    return reply


def pages(method: str, key: str, /, **arguments: object) -> list[Any]:
    found, cursor = [], None
    while True:
        reply = call(method, limit=200, cursor=cursor, **arguments)
        found += reply[key]
        if not (cursor := reply.get("response_metadata", {}).get("next_cursor")):
            return found


@cache
def users() -> list[User]:
    return [
        User(
            it["id"],
            profile["real_name"],
            profile["email"],
            profile["title"],
            ZoneInfo(it.get("tz") or "UTC"),
            it["deleted"],
            it.get("is_restricted", False),
        )
        for it in pages("users.list", "members")
        if "email" in (profile := it["profile"])
    ]


def user(text: str) -> User:
    """The one whom `text` names, by a mention, an id, an address or a full name."""
    reference = text.rpartition("(")[2].strip("<@>)")
    (found,) = (it for it in users() if reference in (it.id, it.email, it.name))
    return found


@cache
def me() -> User:
    return user(call("auth.test")["user_id"])


@cache
def channels() -> list[Any]:
    return pages("conversations.list", "channels", types="public_channel,private_channel")


def channel_id(name: str) -> str:
    return str(next(it["id"] for it in channels() if it["name"] == name.removeprefix("#")))


def members(channel: str) -> list[User]:
    return list(map(user, pages("conversations.members", "members", channel=channel_id(channel))))


def threads(channel: str, opening: str | None = None) -> list[list[Any]]:
    """The messages of the `channel`, oldest first, each with its replies. Only those with an `opening`, if given."""
    where = channel_id(channel)
    history = reversed(pages("conversations.history", "messages", channel=where))
    wanted = (it for it in history if opening is None or says(opening, it["text"]))
    return [replies(where, it["ts"]) if it.get("reply_count") else [it] for it in wanted]


def messages(channel: str) -> list[Any]:
    """All that was said in the `channel`, in threads too, in the order of time."""
    return sorted((it for thread in threads(channel) for it in thread), key=lambda it: it["ts"])


def replies(channel: str, ts: str) -> list[Any]:
    return list({it["ts"]: it for it in pages("conversations.replies", "messages", channel=channel, ts=ts)}.values())


def said(phrases: str, messages: list[Any], by: User | None = None) -> list[dict[str, str]]:
    """The slots and the `user` of each of the `messages` that is one of the `phrases`, perhaps `by` one person."""
    own = (it for it in messages if by is None or it["user"] == by.id)
    return [slots | {"user": it["user"]} for it in own if (slots := read(phrases, it["text"])) is not None]


def statements(channel: str, phrases: str) -> list[dict[str, str]]:
    """The same for all that was said in a `channel`."""
    return said(phrases, messages(channel))


def agreed(channel: str, proposal: str, decider: User) -> Iterator[dict[str, str]]:
    """The slots of each `proposal` in the `channel` that the `decider` has taken, with the `value` that stands."""
    for thread in threads(channel, proposal):
        (slots,), value = said(proposal, thread[:1]), None
        for text in (it["text"] for it in thread[1:] if it["user"] == decider.id):
            if says(f"{YES}\n{REVIVE}", text):
                value = slots["value"]
            elif says(f"{NO}\n{UNDO}", text):
                value = None
            elif other := read(f"{COUNTER}\n{RETHINK}", text):
                value = other["value"]
        if value:
            yield slots | {"value": value}


def post_once(channel: str, text: str, thread: str | None = None) -> None:
    """Post the `text` in the `channel` with that id, or in a `thread` there, even if the reply gets lost."""

    def is_there() -> bool:
        found = replies(channel, thread) if thread else pages("conversations.history", "messages", channel=channel)
        return any(it["text"] == text for it in found)

    web.once(lambda: call("chat.postMessage", channel=channel, text=text, thread_ts=thread), is_there)


def dm(person: User) -> str:
    return str(call("conversations.open", users=person.id)["channel"]["id"])


def ask(person: User, question: str) -> list[Any]:
    """What the `person` answers to a `question` in a DM."""
    sent = call("chat.postMessage", channel=dm(person), text=question)
    return pages("conversations.history", "messages", channel=sent["channel"], oldest=sent["ts"])
