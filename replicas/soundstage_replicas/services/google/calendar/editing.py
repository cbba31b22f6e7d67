"""Writing events: what a change does to a series, to its exceptions and to its guests."""

from contextlib import nullcontext

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.calendar import guests
from soundstage_replicas.services.google.calendar.access import Opened, me
from soundstage_replicas.services.google.calendar.api import add, edit, touch
from soundstage_replicas.services.google.calendar.errors import forbidden
from soundstage_replicas.services.google.calendar.occurrences import Entry
from soundstage_replicas.services.google.calendar.resources import Event, EventAttendee
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.calendar.views.events import PLAIN_COLUMNS

_TABLE = "calendar_events"
_SCHEDULE = {"start", "end", "recurrence"}
_INHERITED = {*PLAIN_COLUMNS, "reminders", "hangout_link"} - _SCHEDULE
# At Google each guest has these for themselves.
_PERSONAL = {"color_id", "reminders", "transparency", "visibility", "extended_properties"}


def create(call: Call, calendar: Opened, columns: Json, attendees: list[EventAttendee] | None) -> Row:
    user, event_id = me(call), columns.get("id") or call.ids.text("0123456789abcdefghijklmnopqrstuv", 26)
    people = {"id": user["id"], "email": user["email"], "display_name": user["display_name"], "self": True}
    defaults = {f"{role}_{name}": value for role in ("creator", "organizer") for name, value in people.items()}
    defaults.update(id=event_id, calendar_id=calendar.id, ical_uid=f"{event_id}@google.com")
    event = add(call, _TABLE, **{**defaults, **columns})
    guests.set_attendees(call, event, guests.attendee_columns(attendees))
    guests.answer_for_rooms(call, event, rescheduled=True)
    return event


def replace(call: Call, calendar: Opened, entry: Entry, columns: Json, body: Event) -> None:
    changes = {name: value for name, value in columns.items() if entry.event[name] != value}
    wanted = _wanted_attendees(calendar, entry, body)
    if _is_guest(calendar, entry):
        _check_guests_change(call, entry, changes, wanted)
        if "status" in changes or entry.is_cancelled:
            changes.pop("status", None)
            _set_own_copy(call, calendar, entry, removed=columns["status"] == "cancelled")
    before = _stored(call, entry, changes)
    attendees_before = guests.attendees_of(call, before)
    guests.set_attendees(call, before, wanted)
    rescheduled = bool(_SCHEDULE & changes.keys())
    sequence = max(before["sequence"] + rescheduled, body.sequence or 0)
    event = edit(call, before, **changes, sequence=sequence)
    guests.answer_for_rooms(call, event, rescheduled=rescheduled)
    if guests.attendees_of(call, event) != attendees_before:
        event = touch(call, event)
    _pass_on(call, before, event, attendees_before)


def cancel(call: Call, calendar: Opened, entry: Entry) -> None:
    """A guest who deletes an event declines it, and only their own copy goes."""
    if _is_guest(calendar, entry):
        _set_own_copy(call, calendar, entry, removed=True)
    else:
        changes = {"status": "cancelled"}
        edit(call, _stored(call, entry, changes), **changes)


def _is_guest(calendar: Opened, entry: Entry) -> bool:
    return bool(entry.event["calendar_id"] != calendar.id)


def _stored(call: Call, entry: Entry, changes: Json) -> Row:
    """The event's row. An instance gets one when it is first changed."""
    if existing := call.db.get(_TABLE, entry.id):
        return existing
    # With no change of its own, the row is only a place for a guest's response.
    with nullcontext() if changes else call.db.automatic():
        row = add(call, _TABLE, **entry.event)
    guests.copy_attendees(call, guests.attendees_of(call, entry.source), row)
    return row


def _set_own_copy(call: Call, calendar: Opened, entry: Entry, *, removed: bool) -> None:
    event = touch(call, _stored(call, entry, {}))
    attendees_before = guests.attendees_of(call, event)
    for own in call.db.find("calendar_event_attendees", event_id=event["id"], email=calendar.id):
        call.db.update(own, removed_own_copy=removed, response_status="declined" if removed else "needsAction")
    _pass_on(call, event, event, attendees_before)


def _wanted_attendees(calendar: Opened, entry: Entry, body: Event) -> dict[str, Json]:
    """A list that is known to be partial, or that a guest sends, removes nobody."""
    given = guests.attendee_columns(body.attendees)
    kept: dict[str, Json] = {it.email.lower(): {} for it in entry.attendees}
    own = calendar.id.lower()
    if body.attendees_omitted:
        return {**kept, own: given.get(own, {})} if own in kept else kept
    if _is_guest(calendar, entry) and not entry.event["guests_can_modify"]:
        return {**kept, **{email: columns for email, columns in given.items() if email == own or email not in kept}}
    return given


def _check_guests_change(call: Call, entry: Entry, changes: Json, wanted: dict[str, Json]) -> None:
    if personal := sorted(_PERSONAL & changes.keys()):
        call.gap = f"A guest's own {personal[0]} for an event is not replicated"
    invites = len(wanted) > len(entry.attendees) and not entry.event["guests_can_invite_others"]
    if personal or ((invites or changes.keys() - {"status"}) and not entry.event["guests_can_modify"]):
        raise forbidden(
            "The operation can only be performed by the organizer of the event.", "forbiddenForNonOrganizer"
        )


def _pass_on(call: Call, before: Row, series: Row, attendees_before: list[Row]) -> None:
    """An exception follows its series in whatever it has not changed for itself."""
    attendees = guests.attendees_of(call, series)
    with call.db.automatic():
        for exception in call.db.find(_TABLE, recurring_event_id=series["id"]):
            inherited = {name: series[name] for name in sorted(_INHERITED) if exception[name] == before[name]}
            edited = edit(call, exception, **inherited)
            if attendees != attendees_before:
                guests.follow_series(call, edited, attendees_before, attendees)
                touch(call, edited)
