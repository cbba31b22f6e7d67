"""Calendars, and who is busy when."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import DAY, DAY_ENDS, DAY_STARTS, Timeline

WEEK, HOUR, HALF_HOUR = timedelta(weeks=1), timedelta(hours=1), timedelta(minutes=30)

_ID_LETTERS = "0123456789abcdefghijklmnopqrstuv"


@dataclass(eq=False)
class Calendar:
    """One that is shared, or a room's."""

    email: str
    name: str
    owner: Person
    seats: int = 0

    def __str__(self) -> str:
        return self.name


Attendee = Person | Calendar


@dataclass(eq=False)
class Event:
    """Its times are in its organiser's zone. Give it to `Agenda.add` once it is complete."""

    title: str
    organiser: Person
    start: datetime
    end: datetime
    guests: dict[Person, str] = field(default_factory=dict)  # with their answers
    description: str = ""
    calendar: Calendar | None = None  # None for the organiser's own
    room: Calendar | None = None
    outsiders: list[str] = field(default_factory=list)  # the addresses of guests from other firms
    weeks: int = 1  # more makes it a weekly series
    skipped: list[date] = field(default_factory=list)
    is_all_day: bool = False  # and so it keeps nobody busy
    is_absence: bool = False
    is_private: bool = False
    is_cancelled: bool = False
    id: str = ""
    created: datetime = datetime.min
    edited: datetime | None = None

    @property
    def attendees(self) -> list[Attendee]:
        """Those whom it keeps busy."""
        coming = (it for it, answer in self.guests.items() if answer != "declined")
        return [*([] if self.calendar else [self.organiser]), *coming, *filter(None, [self.room])]

    def starts(self) -> list[datetime]:
        every = (self.start + WEEK * it for it in range(self.weeks))
        return [] if self.is_cancelled else [it for it in every if it.date() not in self.skipped]


def half_hours(start: datetime, end: datetime) -> range:
    """Counted from 1970. Every event starts on one."""
    return range(int(start.timestamp()) // 1800, -(-int(end.timestamp()) // 1800))


def working_starts(zones: Sequence[ZoneInfo], day: date, length: timedelta) -> Iterator[datetime]:
    """When a meeting of that `length` can start on that `day` in the working hours of all the `zones`, in the first."""
    start = max(datetime.combine(day, time(DAY_STARTS), it).astimezone(UTC) for it in zones)
    end = min(datetime.combine(day, time(DAY_ENDS), it).astimezone(UTC) for it in zones)
    while start + length <= end:
        yield start.astimezone(zones[0])
        start += HALF_HOUR


class Agenda:
    def __init__(self, chance: Chance, timeline: Timeline) -> None:
        self._chance, self._timeline = chance, timeline
        self.calendars: list[Calendar] = []
        self.events: list[Event] = []
        self.days_away: dict[Person, list[date]] = defaultdict(list)
        self._busy: dict[Attendee, set[int]] = defaultdict(set)
        self._kept: dict[Attendee, set[int]] = defaultdict(set)

    @property
    def rooms(self) -> list[Calendar]:
        """From the smallest."""
        return sorted((it for it in self.calendars if it.seats), key=lambda it: it.seats)

    def calendar(self, name: str, owner: Person, seats: int = 0) -> Calendar:
        """A new calendar with that `name` and `owner`. One with `seats` is a room's."""
        address = f"c_{self._chance.code(16, _ID_LETTERS[:16])}@{'resource' if seats else 'group'}.calendar.google.com"
        self.calendars.append(Calendar(address, name, owner, seats))
        return self.calendars[-1]

    def own_calendar(self, name: str, owner: Person) -> Calendar:
        """The one with that `name`, which is made for that `owner` if there is none."""
        return next((it for it in self.calendars if it.name == name), None) or self.calendar(name, owner)

    def add(self, event: Event) -> Event:
        """Put the `event` in its calendar. See first that its time `is_open`."""
        days_ago = max((self._timeline.today - event.start.date()).days, 0) + 2
        event.id = self._chance.code(26, _ID_LETTERS)
        event.created = self._timeline.ago(event.organiser, days_ago + 25, days_ago)
        for start in () if event.is_all_day else event.starts():
            for attendee in event.attendees:
                self._busy[attendee].update(half_hours(start, start + (event.end - event.start)))
        self.events.append(event)
        return event

    def add_all_day(self, calendar: Calendar, title: str, day: date, days: int = 1) -> Event:
        """An event with that `title` on a shared `calendar`, from that `day` and for that many `days`."""
        start = calendar.owner.at(day, 0)
        return self.add(Event(title, calendar.owner, start, start + DAY * days, calendar=calendar, is_all_day=True))

    def is_free(self, attendees: Iterable[Attendee], start: datetime, length: timedelta) -> bool:
        """Whether none of the `attendees` has anything for that `length` from that `start`."""
        span = half_hours(start, start + length)
        return all(self._busy[it].isdisjoint(span) for it in attendees)

    def is_kept(self, attendees: Iterable[Attendee], start: datetime, length: timedelta) -> bool:
        """Whether a task relies on the calendar of one of the `attendees` for that `length` from that `start`."""
        span = half_hours(start, start + length)
        return not all(self._kept[it].isdisjoint(span) for it in attendees)

    def is_open(self, attendees: Sequence[Attendee], start: datetime, length: timedelta) -> bool:
        """Whether the `attendees` can be given an event of that `length` from that `start`."""
        return self.is_free(attendees, start, length) and not self.is_kept(attendees, start, length)

    def keep(self, attendees: Iterable[Attendee], start: datetime, length: timedelta) -> None:
        """Let nothing more into the calendars of the `attendees`, for that `length` from that `start`."""
        for attendee in attendees:
            self._kept[attendee].update(half_hours(start, start + length))

    def open_time(self, people: Sequence[Person], day: date, length: timedelta) -> datetime | None:
        """A time of that `day` at which all of the `people` can be given an event of that `length`, if there is one."""
        starts = self._chance.shuffled(working_starts([it.zone for it in people], day, length))
        return next((it for it in starts if self.is_open(people, it, length)), None)
