"""Push notifications: what a step sends to the watch channels. Each says only that something changed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from soundstage_replicas.plugin import Effect, Event, Json, Row
from soundstage_replicas.services.google.calendar.access import Opened, role_on
from soundstage_replicas.services.google.calendar.methods.channels import resource_url
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.common.channels import notification


def events_of(call: Call, step: Effect) -> Iterator[Event]:
    channels = call.db.select("calendar_channels", "WHERE expiration > ?", int(step.clock.timestamp() * 1000))
    if not channels:
        return
    changes = step.rows
    opened = {it.rowid for it in changes if it.table == "calendar_channels" and it.before is None}
    changed: dict[str, set[str | None]] = defaultdict(set)  # by resource, the types of the events that changed in it
    for change in changes:
        for row in filter(None, (change.before, change.after)):
            event = _event_of(call, change.table, row)
            lists = (
                _event_lists(call, change.table, row, change.after, event)
                if event
                else _resources_with(call, change.table, row)
            )
            for resource in lists:
                changed[resource].add(event["event_type"] if event else None)
    for channel in (it for it in channels if it["address"] and it["user_id"]):
        url = resource_url(channel)
        if channel.rowid in opened:
            yield notification(call, channel, url, "sync", 1)
        if _is_concerned(channel, changed) and (state := _state(replace(call, user_id=channel["user_id"]), channel)):
            yield notification(call, channel, url, state, step.number + 1)  # Google's numbers rise with gaps too


def _event_of(call: Call, table: str, row: Json) -> Json | None:
    if table in ("calendar_event_attendees", "calendar_event_copies"):
        return call.db.get("calendar_events", row.get("recurring_event_id") or row["event_id"])
    return row if table == "calendar_events" else None


def _event_lists(call: Call, table: str, row: Json, after: Json | None, event: Json) -> list[str]:
    """Whatever is shared stamps the event's own row, so the rows beside it concern one calendar at most."""
    if table == "calendar_event_attendees":
        calendars = [row["email"].lower()] if after is None else []
    elif table == "calendar_event_copies" or (after or row)["guests_stamps"] or event["is_imported"]:
        calendars = [row["calendar_id"]]
    else:
        guests = call.db.find("calendar_event_attendees", event_id=event["id"])
        calendars = [row["calendar_id"], *(it["email"].lower() for it in guests if not event["private_copy"])]
    return [f"/calendars/{it}/events" for it in calendars]


def _resources_with(call: Call, table: str, row: Json) -> list[str]:
    """The lists that show this row. A user's own are named by their id, where the API says `me`."""
    match table:
        case "calendar_acl_rules":
            return [f"/calendars/{row['calendar_id']}/acl"]
        case "calendar_list_entries":
            return [f"/users/{row['user_id']}/calendarList"]
        case "calendar_settings":
            return [f"/users/{row['user_id']}/settings"]
        case "calendars":
            entries = call.db.find("calendar_list_entries", calendar_id=row["id"], deleted=False)
            gone = [f"/calendars/{row['id']}/{part}" for part in ("events", "acl") if row["deleted"]]
            return [*gone, *(f"/users/{entry['user_id']}/calendarList" for entry in entries)]
    return []


def _is_concerned(channel: Row, changed: dict[str, set[str | None]]) -> bool:
    types = changed.get(channel["resource_uri"].replace("/users/me/", f"/users/{channel['user_id']}/"), set())
    return bool(types & {None, *channel["event_types"]} if channel["event_types"] else types)


def _state(owner: Call, channel: Row) -> str | None:
    """What the channel's owner is told, if anything."""
    resource = channel["resource_uri"]
    if resource.startswith("/users/"):
        return "exists"
    calendar_id, _, part = resource.removeprefix("/calendars/").rpartition("/")
    calendar = owner.db.get("calendars", calendar_id)
    role = role_on(owner, Row(calendar, deleted=False)) if calendar else "none"  # as it was, if the calendar has gone
    if calendar is None or not Opened(calendar, role).allows("writer" if part == "acl" else "freeBusyReader"):
        return None
    return "not_exists" if calendar["deleted"] else "exists"
