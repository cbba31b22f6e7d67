"""A firm's present, its days off, and the times at which its people do things."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.people import Person

DAY = timedelta(days=1)
PAST_DAYS, FUTURE_DAYS = 120, 70
DAY_STARTS, DAY_ENDS = 9, 17


def is_working_day(day: date, days_off: Collection[date]) -> bool:
    return day.weekday() < 5 and day not in days_off


def working_days(first: date, last: date, days_off: Collection[date]) -> list[date]:
    """From `first` to `last`, with both, apart from weekends and the `days_off`."""
    days = (first + DAY * it for it in range((last - first).days + 1))
    return [it for it in days if is_working_day(it, days_off)]


def add_working_days(day: date, count: int, days_off: Collection[date]) -> date:
    """That `count` of working days after the `day`, or before it if negative. Weekends and `days_off` do not count."""
    step = DAY if count > 0 else -DAY
    for _ in range(abs(count)):
        day += step
        while not is_working_day(day, days_off):
            day += step
    return day


class Timeline:
    def __init__(self, chance: Chance, now: datetime) -> None:
        self._chance = chance
        self.now, self.today = now.astimezone(UTC), now.date()
        self.start = self.now - DAY * PAST_DAYS
        self.holidays: list[date] = []

    def days(self, first: int, last: int) -> list[date]:
        """The working days from `first` to `last` days after today. Those before it are negative."""
        return working_days(self.today + DAY * first, self.today + DAY * last, self.holidays)

    def day(self, first: int, last: int) -> date:
        """Any one of `days`."""
        return self._chance.choice(self.days(first, last))

    def dates_before(self, day: date) -> list[date]:
        """Every date from two months ago until that `day`, without it."""
        return [day - DAY * it for it in range((day - self.today).days + 61, 0, -1)]

    def ago(self, person: Person, most: int, least: int = 2) -> datetime:
        """A moment of that `person`'s working day, from `most` to `least` days ago."""
        for _ in range(20):
            day = self.today - DAY * self._chance.randint(least, most)
            if is_working_day(day, self.holidays):
                break
        return self.on(person, day)

    def on(self, person: Person, day: date) -> datetime:
        """A moment at which that `person` is at work on that `day`."""
        since_dawn = timedelta(microseconds=self._chance.randrange(9 * 3600 * 10**6))
        return (person.at(day, DAY_STARTS - 0.5) + since_dawn).astimezone(UTC)

    def after(self, moment: datetime, person: Person) -> datetime:
        """When that `person` answers something from that `moment`. It is never later than now."""
        later = moment + timedelta(microseconds=self._chance.randrange(20 * 10**6, 1500 * 10**6))
        local = later.astimezone(person.zone)
        if not 7 <= local.hour < 21:
            day = add_working_days(local.date() - DAY * (local.hour < 7), 1, self.holidays)
            later = max(later, self.on(person, day)) if day < self.today - DAY else later
        return min(later, moment + (self.now - moment) / 8)
