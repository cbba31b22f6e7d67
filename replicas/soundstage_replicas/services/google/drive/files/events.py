"""Push notifications: what a step sends to the watch channels. Each says only that something changed."""

from collections.abc import Iterator
from dataclasses import replace

from soundstage_replicas.plugin import PLACEHOLDER, Effect, Event, Json, Row
from soundstage_replicas.services.google.common.channels import notification
from soundstage_replicas.services.google.drive.files.access import Access, root_id
from soundstage_replicas.services.google.drive.files.change_feed import Change, Filters, changes_in, passes
from soundstage_replicas.services.google.drive.schema import Call

_ABOUT_CHILDREN = "add", "parents", "trash", "untrash", "remove"


def events_of(call: Call, step: Effect) -> Iterator[Event]:
    channels = call.db.select("drive_channels", "WHERE expiration > ?", int(step.clock.timestamp() * 1000))
    if not channels:
        return
    opened = {it.rowid for it in step.rows if it.table == "drive_channels" and it.before is None}
    entries = [it.after for it in step.rows if it.table == "drive_changes" and it.after]
    for channel in channels:
        if channel.rowid in opened:
            yield notification(call, channel, channel["resource_uri"], "sync", 1)
        access = Access(replace(call, user_id=channel["user_id"], grant=PLACEHOLDER))
        state, changed = _news(access, channel, list(changes_in(access, entries)))
        if state:
            more = {"X-Goog-Changed": ",".join(changed)} if changed else {}
            yield notification(call, channel, channel["resource_uri"], state, step.number + 1, more)


def _news(access: Access, channel: Row, changes: list[Change]) -> tuple[str | None, list[str]]:
    """The state of what the channel watches, if its owner is told anything, and for an update what has changed."""
    if channel["file_id"] is None:
        filters = Filters.model_validate(channel["filters"] or {})
        return "change" if any(passes(access, it, filters) for it in changes) else None, []
    own = next((it for it in changes if it.file_id == channel["file_id"]), None)
    if own and own.file is None:
        return "remove", []
    entries = own.entries if own else []
    kinds = {"properties" if it["kind"] == "personal" else it["kind"] for it in entries}
    if states := kinds & {"trash", "untrash"}:
        return min(states), []
    kinds.update("children" for it in changes if channel["file_id"] in _folders_changed(access, it))
    return "update" if kinds else None, sorted(kinds)


def _folders_changed(access: Access, change: Change) -> Iterator[str]:
    """Those that the file has entered or left."""
    entries = [it for it in change.entries if it["file_id"] == change.file_id and it["kind"] in _ABOUT_CHILDREN]
    places: list[Json] = [change.place, *(it["former"] for it in entries if it["former"])] if entries else []
    return (it["parent_id"] or root_id(access.call.user_id) for it in places)
