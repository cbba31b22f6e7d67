"""Reading and writing one event."""

import re
from typing import Annotated, Literal

from pydantic import Field

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.calendar import api, editing, guests
from soundstage_replicas.services.google.calendar.access import Opened, is_primary, open_calendar
from soundstage_replicas.services.google.calendar.api import Args, InCalendar, Positive, ZoneName
from soundstage_replicas.services.google.calendar.errors import already_deleted, forbidden
from soundstage_replicas.services.google.calendar.event_columns import conference_columns, event_columns
from soundstage_replicas.services.google.calendar.methods.event_lists import Viewed
from soundstage_replicas.services.google.calendar.occurrences import Agenda, Entry
from soundstage_replicas.services.google.calendar.resources import Event
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.calendar.times import check_moment
from soundstage_replicas.services.google.calendar.views.events import EventViews
from soundstage_replicas.services.google.common.errors import GoogleError, invalid, not_found, required
from soundstage_replicas.services.google.common.resources import check_precondition, written

WRITER = "writerWithoutPrivateAccess"
Version = Annotated[int, Field(ge=0, le=1)]


class Notifying(Args):
    """No e-mail is sent either way."""

    send_notifications: bool = False
    send_updates: Literal["all", "externalOnly", "none"] | None = None


class Capable(InCalendar):
    """What a client does not say that it supports is ignored in its request."""

    conference_data_version: Version = 0
    event_label_version: Version = 0
    supports_attachments: bool = False


class OneEvent(InCalendar):
    event_id: str


class GetEvent(OneEvent, Viewed):
    time_zone: ZoneName | None = None


class InsertEvent(Capable, Notifying):
    max_attendees: Positive | None = None


class UpdateEvent(OneEvent, Viewed, InsertEvent):
    pass


class DeleteEvent(OneEvent, Notifying):
    pass


class MoveEvent(DeleteEvent):
    destination: str


@api.route("events.get", "GET calendars/{calendarId}/events/{eventId}", Event)
def get(call: Call, args: GetEvent) -> Json:
    calendar = open_calendar(call, args.calendar_id)
    return EventViews(call, calendar, args.time_zone, args.max_attendees).view(_find(call, calendar, args.event_id))


@api.route("events.insert", "POST calendars/{calendarId}/events", Event)
def insert(call: Call, args: InsertEvent, body: Event) -> Json:
    calendar = open_calendar(call, args.calendar_id, WRITER)
    if body.recurring_event_id and body.original_start_time:
        entry = _instance_meant(call, calendar, body)
        _replace(call, calendar, entry, args, body)
        return _view(call, calendar, entry.id, args.max_attendees)
    if body.id is not None and not re.fullmatch(r"[0-9a-v]{5,1024}", body.id):
        raise invalid("Invalid resource id value.")
    taken = call.db.first("calendar_events", calendar_id=calendar.id, ical_uid=body.ical_uid) if body.ical_uid else None
    if taken or call.db.get("calendar_events", body.id):
        raise GoogleError(409, "duplicate", "The requested identifier already exists.")
    _check_type(call, calendar, body)
    given = api.without_nulls(id=body.id, ical_uid=body.ical_uid, event_type=body.event_type, sequence=body.sequence)
    event = editing.create(call, calendar, {**_columns(call, calendar, args, body, {}), **given}, body.attendees)
    return _view(call, calendar, event["id"], args.max_attendees)


def _instance_meant(call: Call, calendar: Opened, body: Event) -> Entry:
    """Inserting with a series and an original start edits that instance."""
    assert body.recurring_event_id and body.original_start_time
    series, original = _writable(call, calendar, body.recurring_event_id), body.original_start_time.plain()
    try:
        check_moment("originalStartTime", original)
    except ValueError:
        raise invalid("Invalid original start time.") from None
    return _writable(call, calendar, Agenda(call, calendar).instance_id(series, original))


def _check_type(call: Call, calendar: Opened, body: Event) -> None:
    if body.event_type == "fromGmail":
        raise invalid("Events of type fromGmail cannot be created.")
    if body.event_type not in (None, "default") and not is_primary(call, calendar.row):
        raise invalid(f"Events of type {body.event_type} can be created only on a primary calendar.")
    if body.event_type in ("focusTime", "outOfOffice") and body.start and body.start.date:
        raise invalid(f"Events of type {body.event_type} cannot be all-day events.")


@api.route("events.import", "POST calendars/{calendarId}/events/import", Event)
def import_event(call: Call, args: Capable, body: Event) -> Json:
    """A private copy. Importing its iCalUID again updates it."""
    calendar = open_calendar(call, args.calendar_id, WRITER)
    if not body.ical_uid:
        raise required("Missing iCalUID.")
    body.event_type = None
    known = call.db.first("calendar_events", calendar_id=calendar.id, ical_uid=body.ical_uid, recurring_event_id=None)
    if known:
        body.recurring_event_id = known["id"]
        is_instance = known["recurrence"] and body.original_start_time
        entry = _instance_meant(call, calendar, body) if is_instance else _writable(call, calendar, known["id"])
        _replace(call, calendar, entry, args, body)
        return _view(call, calendar, entry.id)
    columns = {**_columns(call, calendar, args, body, {}), "ical_uid": body.ical_uid, "is_imported": True}
    if body.organizer and body.organizer.email:
        columns.update(organizer_email=body.organizer.email, organizer_display_name=body.organizer.display_name)
    return _view(call, calendar, editing.create(call, calendar, columns, body.attendees)["id"])


@api.route("events.update", "PUT calendars/{calendarId}/events/{eventId}", Event)
@api.route("events.patch", "PATCH calendars/{calendarId}/events/{eventId}", Event)
def update(call: Call, args: UpdateEvent, body: Event) -> Json:
    calendar = open_calendar(call, args.calendar_id, WRITER)
    entry = _writable(call, calendar, args.event_id)
    if body.sequence is not None and body.sequence < entry.event["sequence"]:
        raise invalid("Invalid sequence value. The specified sequence number is below the current sequence number.")
    # A patch's time without an offset is in the event's own zone, so that is the zone to merge it into.
    current = EventViews(call, calendar, entry.event["start"].get("timeZone")).view(entry)
    _replace(call, calendar, entry, args, written(call, current, Event, body))
    return _view(call, calendar, entry.id, args.max_attendees)


def _replace(call: Call, calendar: Opened, entry: Entry, args: Capable, body: Event) -> None:
    editing.replace(call, calendar, entry, _columns(call, calendar, args, body, entry.event), body)


def _columns(call: Call, calendar: Opened, args: Capable, body: Event, current: Json) -> Json:
    if not args.event_label_version:
        body.event_label_id = None
    columns = event_columns(call, calendar, body, current)
    if not args.supports_attachments:
        del columns["attachments"]
    conference = columns.pop("conference_data")
    return {**columns, **conference_columns(call, conference, current)} if args.conference_data_version else columns


@api.route("events.delete", "DELETE calendars/{calendarId}/events/{eventId}")
def delete(call: Call, args: DeleteEvent) -> None:
    calendar = open_calendar(call, args.calendar_id, WRITER)
    entry = _writable(call, calendar, args.event_id)
    if entry.is_cancelled:
        raise already_deleted()
    editing.cancel(call, calendar, entry)


@api.route("events.move", "POST calendars/{calendarId}/events/{eventId}/move", Event)
def move(call: Call, args: MoveEvent) -> Json:
    source, destination = (open_calendar(call, it, WRITER) for it in (args.calendar_id, args.destination))
    entry = _writable(call, source, args.event_id)
    if entry.event["calendar_id"] != source.id:
        raise forbidden("Only the organizer can move an event.", "forbiddenForNonOrganizer")
    if entry.event["recurring_event_id"]:
        raise GoogleError(
            400, "cannotChangeOrganizerOfInstance", "Cannot change the organizer of an instance.", "calendar"
        )
    if entry.event["event_type"] != "default":
        raise invalid("Only default events can be moved.")
    api.edit(call, entry.source, calendar_id=destination.id)
    guests.note_departure(call, source.id, entry.source)
    with call.db.automatic():
        for exception in call.db.find("calendar_events", recurring_event_id=entry.id):
            guests.note_departure(call, source.id, api.edit(call, exception, calendar_id=destination.id))
    return _view(call, destination, entry.id)


def _find(call: Call, calendar: Opened, event_id: str) -> Entry:
    entry = Agenda(call, calendar).find(event_id)
    if entry is None:
        raise not_found()
    return entry


def _writable(call: Call, calendar: Opened, event_id: str) -> Entry:
    entry, views = _find(call, calendar, event_id), EventViews(call, calendar)
    if not views.shows_details(entry):
        raise forbidden()
    check_precondition(call, views.view(entry))
    return entry


def _view(call: Call, calendar: Opened, event_id: str, max_attendees: int | None = None) -> Json:
    return EventViews(call, calendar, max_attendees=max_attendees).view(_find(call, calendar, event_id))
