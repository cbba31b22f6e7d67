"""Days off, absences, series and single meetings."""

from collections.abc import Sequence
from datetime import date, timedelta

from soundstage_seeds.worlds.history.work import COMMENT, trade_words
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.agenda import WEEK, Calendar, Event
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import DAY, FUTURE_DAYS, PAST_DAYS, working_days

COMPANY_CALENDAR, CLOSED = "Company calendar", "Office closed"
TITLE = """{Feature} [review|walkthrough|design crit|planning|deep dive|kickoff|retro]
[Pairing on|Questions about|Capacity of|Roadmap for] {system}
[Budget|Hiring|Pricing|Roadmap|Security|Onboarding] [check-in|sync|workshop|working session]
[Interview|Coffee|Lunch|Catch-up|Mentoring|Vendor call]"""
_SOLO = "[Focus time|Writing|Dentist|School run|Admin|Deep work on the {feature}|Errand|Reading]"
_AGENDA = """[Agenda to follow|Bring questions|Notes will be in Box|No slides, please|Should be quick].
[Going through|Deciding on|A first look at] [the {feature}|what's left in {system}|next month's plan]."""
_ANSWERS = {"accepted": 14, "needsAction": 3, "tentative": 1, "declined": 2}


def plan_the_year(firm: Firm, rooms: int) -> None:
    chance, timeline, manager = firm.chance, firm.timeline, firm.heads["Operations"]
    company = firm.agenda.calendar(COMPANY_CALENDAR, manager)
    for first, last in (-110, -70), (-60, -20), (8, 18), (22, 33), (38, 60):
        timeline.holidays.append(timeline.day(first, last))
        reason = chance.say("[company holiday|recharge day|founders' day|volunteering day|wellbeing day]")
        firm.agenda.add_all_day(company, f"{CLOSED}: {reason}", timeline.holidays[-1])
    for _ in range(8):
        title = chance.say(
            "[Fire drill|Demo day|Board meeting|Payroll cut-off|Office plants delivery|Quarterly survey]"
        )
        firm.agenda.add_all_day(company, title, timeline.day(-PAST_DAYS, FUTURE_DAYS))
    for index in range(rooms):
        seats = (4, 6, 10, 16, 30)[index % 5] + index // 5
        firm.agenda.calendar(f"{stem(chance)} ({seats} seats)", manager, seats)
    for person in firm.regulars:
        for first, last in chance.some([(-110, -40), (-35, -8), (3, 18), (26, 45)], 2):
            _take_leave(firm, person, timeline.day(first, last))


def _take_leave(firm: Firm, person: Person, first: date) -> None:
    last = first + DAY * firm.chance.choice((0, 0, 1, 2, 4, 6))
    title = firm.chance.say("[Out of office|Vacation|Holiday|Away|Time off|OOO]")
    firm.agenda.add(Event(title, person, person.at(first, 0), person.at(last + DAY, 0), is_absence=True))
    firm.agenda.days_away[person] += working_days(first, last, ())


def arrange(
    firm: Firm, title: str, people: Sequence[Person], day: date, minutes: int = 30, *, calendar: Calendar | None = None
) -> Event | None:
    """A meeting, which is in no calendar if there is no time for it.

    Args:
        firm: Where it takes place.
        title: Its title.
        people: Its organiser, and then its guests.
        day: Its day.
        minutes: Its length.
        calendar: A shared one to hold it.
    """
    event = draft_meeting(firm, title, people, day, minutes)
    if event:
        event.calendar = calendar
    return event and firm.agenda.add(event)


def draft_meeting(firm: Firm, title: str, people: Sequence[Person], day: date, minutes: int) -> Event | None:
    """As `arrange`, but you can change it before you add it."""
    length = timedelta(minutes=minutes)
    if not (start := firm.agenda.open_time(people, day, length)):
        return None
    guests = {it: firm.chance.weighted(_ANSWERS) for it in people[1:] if it is not people[0]}
    description = firm.chance.say(_AGENDA, **trade_words(firm)) if guests and firm.chance.maybe(0.4) else ""
    return Event(title, people[0], start, start + length, guests, description)


def repeat(firm: Firm, event: Event, weeks: int) -> Event:
    """Add the `event` as a series of that many `weeks`, less the days off and the times that a task relies on."""
    starts, length = [event.start + WEEK * it for it in range(weeks)], event.end - event.start
    event.weeks = weeks
    event.skipped = [
        it.date()
        for it in starts
        if it.date() in firm.timeline.holidays or firm.agenda.is_kept(event.attendees, it, length)
    ]
    return firm.agenda.add(event)


def hold_series(firm: Firm) -> None:
    chance = firm.chance
    pairs = [
        (f"{it.manager.first} / {it.first} 1:1", [it.manager, it]) for it in (firm.me, *firm.regulars) if it.manager
    ]
    teams = [(f"{name} weekly", people[:7]) for name, people in firm.departments.items()]
    projects = [
        (f"{it} sync", [*it.members[:4], *[firm.me] * (index < 4)]) for index, it in enumerate(firm.tracker.projects)
    ]
    for title, people in (*teams, *projects, *pairs):
        if event := draft_meeting(
            firm, title, people, firm.timeline.day(-PAST_DAYS, -100), chance.choice((30, 30, 60))
        ):
            repeat(firm, event, chance.randint(24, 28))


def fill_calendars(firm: Firm, count: int) -> None:
    chance = firm.chance
    days = firm.timeline.days(-PAST_DAYS, FUTURE_DAYS)
    rooms = firm.agenda.rooms
    everyone = [firm.me, *firm.regulars]
    while len(firm.agenda.events) < count:
        organiser = chance.choice(everyone)
        kind = chance.weighted({"meeting": 6, "solo": 3, "customer": 1})
        others = chance.some(
            firm.departments[organiser.department] if chance.maybe() else everyone, chance.randint(1, 3)
        )
        title = chance.say(_SOLO if kind == "solo" else TITLE, **trade_words(firm))
        people = [organiser] if kind == "solo" else [organiser, *others]
        if not (event := draft_meeting(firm, title, people, chance.choice(days), chance.choice((30, 30, 60, 60, 90)))):
            continue
        if kind == "customer":
            customer = chance.choice(firm.customers)
            event.title = chance.say("{customer}[: check-in| review| training| call]", customer=customer)
            event.outsiders = [customer.contact]
        if kind == "meeting" and firm.agenda.is_open(
            [room := chance.choice(rooms)], event.start, event.end - event.start
        ):
            event.room = room if chance.maybe() else None
        event.is_private = kind == "solo" and chance.maybe(0.3)
        event.is_cancelled = chance.maybe(0.02)
        if event.guests and event.start.date() < firm.timeline.today - DAY and chance.maybe(0.3):
            event.description = f"Notes by {organiser}:\n{chance.say(COMMENT, person=others[0], **trade_words(firm))}"
            event.edited = firm.timeline.after(event.end, organiser)
        firm.agenda.add(event)
