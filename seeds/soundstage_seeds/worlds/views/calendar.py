"""A firm's Google calendars."""

from datetime import datetime

from soundstage_seeds.worlds.model.agenda import Calendar, Event
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.views.rows import Row, Tables


def view(firm: Firm) -> tuple[str, Tables]:
    tables = Tables()
    for number, person in enumerate(sorted(firm.employees, key=lambda it: (it.joined, it.email)), start=1):
        tables.add("calendar_users", id=person.handle, email=person.email, display_name=person.name, **_made(person))
        tables.add("calendar_settings", id=number, user_id=person.handle, setting_id="timezone", value=person.zone.key)
        _add_calendar(tables, Calendar(person.email, person.email, person), firm.domain)
        _subscribe(tables, person, person.email, "owner")
    for calendar in sorted(firm.agenda.calendars, key=lambda it: it.email):
        _add_calendar(tables, calendar, firm.domain)
        for person in dict.fromkeys((calendar.owner, firm.me)):
            _subscribe(tables, person, calendar.email, "owner" if person is calendar.owner else "reader")
    for event in sorted(firm.agenda.events, key=lambda it: it.created):
        _add_event(tables, event)
        for attendee in _attendees(event):
            tables.add(
                "calendar_event_attendees",
                id=len(tables["calendar_event_attendees"]) + 1,
                event_id=event.id,
                **attendee,
            )
    return firm.me.handle, tables


def _made(person: Person) -> Row:
    return {"created_at": person.joined, "updated_at": person.joined}


def _add_calendar(tables: Tables, calendar: Calendar, domain: str) -> None:
    owner, address = calendar.owner, calendar.email
    tables.add(
        "calendars",
        id=address,
        summary=calendar.name,
        time_zone=owner.zone.key,
        owner_id=owner.handle,
        auto_accept_invitations=bool(calendar.seats),
        **_made(owner),
    )
    for role, scope, who in ("owner", "user", owner.email), ("reader", "domain", domain):
        rule = f"{address}:{scope}:{who}"
        tables.add(
            "calendar_acl_rules",
            id=rule,
            calendar_id=address,
            role=role,
            scope_type=scope,
            scope_value=who,
            **_made(owner),
        )


def _subscribe(tables: Tables, person: Person, address: str, role: str) -> None:
    tables.add(
        "calendar_list_entries",
        id=f"{person.handle}:{address}",
        user_id=person.handle,
        calendar_id=address,
        access_role=role,
        primary=address == person.email,
        **_made(person),
    )


def _add_event(tables: Tables, event: Event) -> None:
    tables.add(
        "calendar_events",
        id=event.id,
        calendar_id=(event.calendar or event.organiser).email,
        summary=event.title,
        description=event.description or None,
        creator_email=event.organiser.email,
        start=_time(event, event.start),
        end=_time(event, event.end),
        recurrence=_recurrence(event) if event.weeks > 1 else None,
        status="cancelled" if event.is_cancelled else None,
        transparency="transparent" if event.is_all_day else None,
        visibility="private" if event.is_private else None,
        event_type="outOfOffice" if event.is_absence else None,
        out_of_office_properties={"autoDeclineMode": "declineNone"} if event.is_absence else None,
        created_at=event.created,
        updated_at=event.edited or event.created,
    )


def _time(event: Event, moment: datetime) -> Row:
    if event.is_all_day:
        return {"date": moment.date().isoformat()}
    return {"dateTime": moment.isoformat(), "timeZone": event.organiser.zone.key}


def _recurrence(event: Event) -> list[str]:
    skipped = (f"EXDATE;TZID={event.organiser.zone.key}:{it:%Y%m%d}T{event.start:%H%M%S}" for it in event.skipped)
    return [f"RRULE:FREQ=WEEKLY;COUNT={event.weeks}", *skipped]


def _attendees(event: Event) -> list[Row]:
    rows: list[Row] = [{"email": it.email, "response_status": answer} for it, answer in event.guests.items()]
    rows += [{"email": it, "response_status": "accepted"} for it in event.outsiders]
    if event.room:
        rows.append(
            {
                "email": event.room.email,
                "display_name": event.room.name,
                "resource": True,
                "response_status": "accepted",
            }
        )
    if rows and not event.calendar:
        rows.append({"email": event.organiser.email, "organizer": True, "response_status": "accepted"})
    return sorted(rows, key=lambda it: str(it["email"]))
