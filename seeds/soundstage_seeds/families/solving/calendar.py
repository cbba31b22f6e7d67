"""Google Calendar."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

from soundstage_seeds.families.solving import slack, web
from soundstage_seeds.worlds.history.meetings import CLOSED, COMPANY_CALENDAR
from soundstage_seeds.worlds.model.timeline import DAY, working_days


def call(method: str, path: str, body: Any = None, /, **query: object) -> Any:
    return web.call(method, f"https://www.googleapis.com/calendar/v3/{path}", body, **query)


@cache
def listed() -> dict[str, str]:
    """The ids of the user's calendars, by their names."""
    return {it["summary"]: it["id"] for it in call("GET", "users/me/calendarList", maxResults=250)["items"]}


def events(calendar: str, **query: object) -> list[Any]:
    """Those of a `calendar`, given by its name or address, that fit the `query`. Series come as their instances."""
    path, found = f"calendars/{listed().get(calendar, calendar)}/events", []
    while True:
        page = call("GET", path, singleEvents="true", orderBy="startTime", **query)
        found += page["items"]
        if "nextPageToken" not in page:
            return found
        query["pageToken"] = page["nextPageToken"]


def span(event: Any) -> tuple[datetime, datetime]:
    start, end = (datetime.fromisoformat(event[it].get("dateTime") or event[it]["date"]) for it in ("start", "end"))
    return start, end


def today() -> date:
    return web.now().astimezone(slack.me().zone).date()


@cache
def closed_days() -> list[date]:
    return [span(it)[0].date() for it in events(COMPANY_CALENDAR) if it["summary"].startswith(CLOSED)]


@cache
def days_away(person: slack.User) -> list[date]:
    absences = map(span, events(person.email, eventTypes="outOfOffice"))
    return [day for start, end in absences for day in working_days(start.date(), end.date() - DAY, ())]


def is_free(addresses: Iterable[str], start: datetime, length: timedelta) -> bool:
    return not any(begins < start + length and start < ends for it in addresses for begins, ends in _busy(it))


@cache
def _busy(address: str) -> list[tuple[datetime, datetime]]:
    window = {"timeMin": web.now().isoformat(), "timeMax": (web.now() + DAY * 89).isoformat()}
    busy = call("POST", "freeBusy", {**window, "items": [{"id": address}]})["calendars"][address]["busy"]
    return [(datetime.fromisoformat(it["start"]), datetime.fromisoformat(it["end"])) for it in busy]


def timed(start: datetime, length: timedelta) -> dict[str, Any]:
    zone = slack.me().zone
    times = {"start": start, "end": start + length}
    return {name: {"dateTime": it.astimezone(zone).isoformat(), "timeZone": zone.key} for name, it in times.items()}


def all_day(day: date) -> dict[str, Any]:
    return {"start": {"date": day.isoformat()}, "end": {"date": (day + DAY).isoformat()}}


def add(calendar: str, title: str, times: dict[str, Any], guests: Iterable[slack.User] = (), **more: object) -> None:
    body = {"summary": title, **times, "attendees": [{"email": it.email} for it in guests], **more}
    call("POST", f"calendars/{listed().get(calendar, calendar)}/events", body)


def change(calendar: str, event: Any, **fields: object) -> None:
    call("PATCH", f"calendars/{listed()[calendar]}/events/{event['id']}", fields)
