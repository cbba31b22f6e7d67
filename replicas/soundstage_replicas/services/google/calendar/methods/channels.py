"""The four watch methods, and channels.stop. What a channel is sent is in calendar/events.py."""

from collections.abc import Sequence
from urllib.parse import quote

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.calendar import api
from soundstage_replicas.services.google.calendar.access import open_calendar
from soundstage_replicas.services.google.calendar.listing import Synced
from soundstage_replicas.services.google.calendar.methods.acl import ListRules
from soundstage_replicas.services.google.calendar.methods.calendar_list import ListEntries
from soundstage_replicas.services.google.calendar.methods.event_lists import ListEvents
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.common import channels
from soundstage_replicas.services.google.common.channels import Channel

DEFAULT_SECONDS = 604_800
MAX_SECONDS = 2_592_000


@api.route("events.watch", "POST calendars/{calendarId}/events/watch", Channel)
def watch_events(call: Call, args: ListEvents, body: Channel) -> Json:
    if args.is_restricted:
        call.gap = "Only eventTypes narrows a watch of events"
    return _watch(call, f"/calendars/{open_calendar(call, args.calendar_id).id}/events", body, args.event_types)


@api.route("acl.watch", "POST calendars/{calendarId}/acl/watch", Channel)
def watch_acl(call: Call, args: ListRules, body: Channel) -> Json:
    return _watch(call, f"/calendars/{open_calendar(call, args.calendar_id, 'writer').id}/acl", body)


@api.route("calendarList.watch", "POST users/me/calendarList/watch", Channel)
def watch_list(call: Call, args: ListEntries, body: Channel) -> Json:
    if args.min_access_role or args.show_own_organization_only:
        call.gap = "No filter narrows a watch of the calendar list"
    return _watch(call, "/users/me/calendarList", body)


@api.route("settings.watch", "POST users/me/settings/watch", Channel)
def watch_settings(call: Call, args: Synced, body: Channel) -> Json:
    return _watch(call, f"/users/{call.user_id}/settings", body)


def _watch(call: Call, resource: str, body: Channel, event_types: Sequence[str] = ()) -> Json:
    channels.check(call, "calendar_channels", body)
    channel = call.db.insert(
        "calendar_channels",
        **body.model_dump(include={"id", "type", "address", "token", "params", "payload"}, exclude_none=True),
        resource_id=api.etag_of(resource, call.user_id).strip('"'),
        resource_uri=resource,
        expiration=channels.expiration(call, body, DEFAULT_SECONDS, MAX_SECONDS),
        user_id=call.user_id,
        created_at=call.now,
        event_types=list(event_types) or None,
    )
    return channels.view(channel, resource_url(channel))


def resource_url(channel: Row) -> str:
    path = quote(channel["resource_uri"].replace(f"/users/{channel['user_id']}/", "/users/me/"))
    return f"https://www.googleapis.com/calendar/v3{path}?alt=json"


@api.route("channels.stop", "POST channels/stop")
def stop(call: Call, body: Channel) -> None:
    channels.stop(call, "calendar_channels", body)
