"""Those who work at a firm, or did."""

from dataclasses import dataclass
from datetime import date, datetime, time
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Voice:
    """How often someone does each thing in chat."""

    lower_case: float
    no_full_stop: float
    emoji: float


@dataclass(eq=False)
class Person:
    first: str
    last: str
    handle: str
    email: str
    zone: ZoneInfo
    department: str
    title: str
    voice: Voice
    joined: datetime
    slack_id: str
    linear_id: str
    box_id: str
    left: datetime | None = None
    manager: "Person | None" = None
    is_guest: bool = False
    has_namesake: bool = False  # someone else has their full name

    def __str__(self) -> str:
        return f"{self.name} ({self.email})" if self.has_namesake else self.name

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def mention(self) -> str:
        return f"<@{self.slack_id}>"

    def was_here(self, moment: datetime) -> bool:
        return self.joined <= moment and (self.left is None or moment < self.left)

    def at(self, day: date, hour: float) -> datetime:
        """That `hour` of that `day`, by their own clock."""
        return datetime.combine(day, time(int(hour), round(hour % 1 * 60)), self.zone)
