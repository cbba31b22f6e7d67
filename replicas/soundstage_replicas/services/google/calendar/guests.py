"""An event's attendees."""

import re

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.calendar.access import Opened
from soundstage_replicas.services.google.calendar.occurrences import Agenda, Entry, Window
from soundstage_replicas.services.google.calendar.resources import EventAttendee
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.common.errors import invalid, required

EMAIL = re.compile(r"[^@\s]+@[^@\s][^@\s.]*\.[^@\s]+")
MAX_ATTENDEES = 1000
_TABLE = "calendar_event_attendees"
_WRITABLE = {"display_name", "response_status", "comment", "additional_guests", "optional"}
_INHERITED = sorted({*_WRITABLE, "removed_own_copy"})


def attendee_columns(attendees: list[EventAttendee] | None) -> dict[str, Json]:
    """By address, what was given for each attendee."""
    if len(attendees or ()) > MAX_ATTENDEES:
        raise invalid(f"An event can have at most {MAX_ATTENDEES} attendees.")
    found = {}
    for attendee in attendees or ():
        if not attendee.email:
            raise required("Missing attendee email.")
        if not EMAIL.fullmatch(attendee.email):
            raise invalid("Invalid attendee email.")
        found[attendee.email.lower()] = {"optional": False, **attendee.model_dump(include=_WRITABLE, exclude_none=True)}
    return found


def attendees_of(call: Call, event: Row) -> list[Row]:
    return call.db.find(_TABLE, event_id=event["id"])


def set_attendees(call: Call, event: Row, wanted: dict[str, Json]) -> None:
    """Those who stay keep their rows, and their responses unless new ones are given."""
    existing = {row["email"].lower(): row for row in attendees_of(call, event)}
    for email, row in existing.items():
        if email not in wanted:
            call.db.delete(row)
            note_departure(call, email, event)
    for email, columns in wanted.items():
        if email in existing:
            call.db.update(existing[email], **columns)
        else:
            is_room = email.endswith("resource.calendar.google.com")
            _insert(call, event_id=event["id"], email=email, resource=is_room, **columns)


def copy_attendees(call: Call, attendees: list[Row], event: Row) -> None:
    with call.db.automatic():
        for attendee in attendees:
            _insert(call, **{**attendee, "event_id": event["id"]})


def follow_series(call: Call, exception: Row, before: list[Row], after: list[Row]) -> None:
    """Repeat a change of a series' attendees in an exception, except where that has values of its own."""
    own, old, new = (
        {it["email"].lower(): it for it in rows} for rows in (attendees_of(call, exception), before, after)
    )
    wanted: dict[str, Json] = {email: {} for email in own if email not in old}
    for email, row in new.items():
        if email in own and email in old:
            wanted[email] = {name: row[name] for name in _INHERITED if own[email][name] == old[email][name]}
        elif email not in own and email not in old:
            wanted[email] = {name: row[name] for name in _INHERITED}
    set_attendees(call, exception, wanted)


def _insert(call: Call, /, **columns: object) -> None:
    # SQLite would give a deleted row's id again, and the diff would show one guest turning into another.
    # The time makes a new id higher than any before it, which keeps guests in the order in which they came.
    newest = call.db.value(f"SELECT max(id) FROM {_TABLE}") or 0
    call.db.insert(_TABLE, **{**columns, "id": max(newest + 1, int(call.now.timestamp() * 1_000_000))})


def note_departure(call: Call, calendar_id: str, event: Row) -> None:
    if not call.db.get("departed_events", calendar_id, event["id"]):
        call.db.insert("departed_events", calendar_id=calendar_id, event_id=event["id"])


def answer_for_rooms(call: Call, event: Row, *, rescheduled: bool) -> None:
    """A calendar that accepts invitations by itself does so if it is free, at a series' first occurrence."""
    if event["is_imported"]:
        return
    for attendee in attendees_of(call, event):
        room = call.db.get("calendars", attendee["email"])
        if room and room["auto_accept_invitations"] and (rescheduled or attendee["response_status"] == "needsAction"):
            agenda = Agenda(call, Opened(room, "owner"))
            own = agenda.entry(event, [])
            window = Window(own.start, own.end)
            stored = agenda.stored(window, "id != :id AND recurring_event_id IS NOT :id", id=event["id"])
            others = agenda.expanded(stored, window)
            with call.db.automatic():
                call.db.update(attendee, response_status="declined" if any(map(is_busy, others)) else "accepted")


def is_busy(entry: Entry) -> bool:
    declined = entry.own and entry.own.response_status == "declined"
    return not (entry.is_cancelled or declined or entry.event["transparency"] == "transparent")
