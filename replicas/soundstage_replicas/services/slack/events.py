"""The Events API: what a committed step means to the app, and how Slack signs it."""

import hmac
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from string import ascii_uppercase, digits
from typing import Any

from pydantic_core import to_json

from soundstage_replicas.plugin import Effect, Event, Ids, Json, Row
from soundstage_replicas.services.slack.app import app_id, signing_secret
from soundstage_replicas.services.slack.channels import is_direct, is_member, is_public, is_visible
from soundstage_replicas.services.slack.emoji import custom_aliases, shown_name
from soundstage_replicas.services.slack.messages import is_notice
from soundstage_replicas.services.slack.schema import Call
from soundstage_replicas.services.slack.times import seconds, ts_at
from soundstage_replicas.services.slack.views.messages import message_view
from soundstage_replicas.services.slack.workspace import team_id

# Slack has retired this check in favour of the signature. A real secret here would end up in the journal.
VERIFICATION_TOKEN = "soundstage"


@dataclass
class Change:
    """One row, before and after a whole step. An image is None where the row did not exist."""

    table: str
    actor: str
    before: Any
    after: Any = None

    @property
    def row(self) -> Any:
        return self.after or self.before


def events_of(call: Call, step: Effect) -> Iterable[Event]:
    changes = _changes(call, step)
    app = replace(call, user_id=call.app_user_id, now=step.clock)
    ids = Ids(f"{call.ids.key}:events:{step.number}", 0)
    events = []
    for change in changes:
        for event in _SOURCES[change.table](app, change):
            payload = _callback(app, event, f"Ev0{ids.text(digits + ascii_uppercase, 9)}")
            events.append(Event(event["type"], None, payload, partial(_sign, signing_secret(call.tokens), payload)))
    return events


def _changes(call: Call, step: Effect) -> list[Change]:
    changes: dict[tuple[object, ...], Change] = {}
    for statement in step.statements:
        for row in statement.rows:
            # Reactions that go with their message are not announced.
            if row.table in _SOURCES and not (statement.automatic and row.table == "message_reactions"):
                image = row.after or row.before or {}
                key = (row.table, *(image[column] for column in call.db.schema.tables[row.table].key))
                changes.setdefault(key, Change(row.table, call.user_id, row.before)).after = row.after
    return [change for change in changes.values() if change.before != change.after]


def _callback(app: Call, event: Json, event_id: str) -> Json:
    team = team_id(app)
    event = {**event, "event_ts": event.get("ts") or ts_at(app.now)}
    installation = {"enterprise_id": None, "team_id": team, "user_id": app.user_id, "is_bot": _is_bot(app)}
    return {
        "token": VERIFICATION_TOKEN,
        "team_id": team,
        "context_team_id": team,
        "context_enterprise_id": None,
        "api_app_id": app_id(app.user_id),
        "event": event,
        "type": "event_callback",
        "event_id": event_id,
        "event_time": int(event["event_ts"].partition(".")[0]),
        "authorizations": [{**installation, "is_enterprise_install": False}],
        "is_ext_shared_channel": False,
        "event_context": f"4-{event_id}",
    }


def _sign(secret: str, payload: Json, now: datetime, attempt: int) -> tuple[dict[str, str], bytes]:
    body, timestamp = to_json(payload), str(int(now.timestamp()))
    signature = hmac.digest(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "user-agent": "Slackbot 1.0 (+https://api.slack.com/robots)",
        "x-slack-request-timestamp": timestamp,
        "x-slack-signature": f"v0={signature.hex()}",
    }
    if attempt:
        headers |= {"x-slack-retry-num": str(attempt), "x-slack-retry-reason": "unknown_error"}
    return headers, body


def _is_bot(app: Call) -> bool:
    return bool(app.db.value("SELECT is_bot FROM users WHERE user_id = ?", app.user_id))


def _is_echo(app: Call, author: str) -> bool:
    """Bolt drops a bot user's own events. Acting as a person it would not, and would answer itself without end."""
    return author == app.user_id and not _is_bot(app)


def _joined_channel(app: Call, channel_id: str) -> Row | None:
    channel = app.db.get("channels", channel_id)
    return channel if channel and is_member(app, channel, app.user_id) else None


def _message_events(app: Call, change: Change) -> Iterator[Json]:
    channel = _joined_channel(app, change.row["channel_id"])
    if channel is None or _is_echo(app, change.actor if change.before else change.after["user_id"]):
        return
    old, new = (message_view(app, image) if image else {} for image in (change.before, change.after))
    place = {"channel": channel["channel_id"], "channel_type": _channel_type(channel)}
    hidden = {"type": "message", "hidden": True, "previous_message": old, "ts": ts_at(app.now), **place}
    if not old:
        yield {**({"subtype": "file_share"} if "files" in new else {}), **new, **place}
    elif new:
        yield {**hidden, "subtype": "message_changed", "message": new}
    else:
        yield {**hidden, "subtype": "message_deleted", "deleted_ts": old["ts"]}
    is_addressed = _mentions(new, app.user_id) and not _mentions(old, app.user_id)
    if is_addressed and new["user"] != app.user_id and not channel["is_dm"] and not is_notice(change.after):
        yield {**new, "type": "app_mention", "channel": channel["channel_id"]}


def _channel_type(channel: Row) -> str:
    if is_direct(channel):
        return "im" if channel["is_dm"] else "mpim"
    return "group" if channel["is_private"] else "channel"


def _mentions(message: Json, user_id: str) -> bool:
    content = to_json([message.get("text"), message.get("blocks")]).decode()
    return any(form in content for form in (f"<@{user_id}>", f"<@{user_id}|", f'"user_id":"{user_id}"'))


def _reaction_events(app: Call, change: Change) -> Iterator[Json]:
    message = app.db.get("messages", change.row["message_id"])
    if message and _joined_channel(app, message["channel_id"]) and not _is_echo(app, change.row["user_id"]):
        yield {
            "type": "reaction_added" if change.after else "reaction_removed",
            "user": change.row["user_id"],
            "reaction": shown_name(change.row["reaction_type"], custom_aliases(app)),
            "item": {"type": "message", "channel": message["channel_id"], "ts": message["message_id"]},
            "item_user": message["user_id"],
        }


def _member_events(app: Call, change: Change) -> Iterator[Json]:
    user_id, channel = change.row["user_id"], app.db.get("channels", change.row["channel_id"])
    if channel is None or channel["is_dm"] or (change.before and change.after):
        return
    if user_id == app.user_id or is_member(app, channel, app.user_id):
        yield {
            "type": "member_joined_channel" if change.after else "member_left_channel",
            "user": user_id,
            "channel": channel["channel_id"],
            "channel_type": channel["channel_id"][0],
            "team": team_id(app),
            **({"inviter": change.actor} if change.after and change.actor != user_id else {}),
        }


def _channel_events(app: Call, change: Change) -> Iterator[Json]:
    before, channel = change.before, change.after
    if channel is None or is_direct(channel) or not is_visible(app, channel):
        return
    family = "channel" if is_public(channel) else "group"
    named = {"id": channel["channel_id"], "name": channel["channel_name"], "created": seconds(channel["created_at"])}
    if before is None:
        if is_public(channel):
            yield {"type": "channel_created", "channel": {**named, "creator": channel["creator_id"]}}
    elif before["channel_name"] != channel["channel_name"]:
        yield {"type": f"{family}_rename", "channel": named}
    elif before["is_archived"] != channel["is_archived"]:
        kind = "archive" if channel["is_archived"] else "unarchive"
        yield {"type": f"{family}_{kind}", "channel": channel["channel_id"], "user": change.actor}


_SOURCES: dict[str, Callable[[Call, Change], Iterator[Json]]] = {
    "messages": _message_events,
    "message_reactions": _reaction_events,
    "channel_members": _member_events,
    "channels": _channel_events,
}
