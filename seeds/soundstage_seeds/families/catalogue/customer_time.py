"""Add up the meetings that several people had with one customer."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, slack, web
from soundstage_seeds.worlds.history.customers import new_customer
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.model.agenda import Event
from soundstage_seeds.worlds.model.firm import Customer
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.phrases import read_day

KIND = "totals"

PROMPT = """
[We bill|We're going to charge] {customer} for meetings. How many minutes of meetings with anyone from {domain} are \
in the calendars of {people}, up to yesterday?

Count a meeting once however many of us were there, and each date of a series that took place. Leave out any that \
were cancelled, or that according to {channel} didn't happen, and [use the real length where that channel gives \
one|where the channel says how long one really ran, use that].

[Answer with the number of minutes alone|Give just the total in minutes], with no workings or other figures.
"""
NO_SHOW = """{customer} [didn't turn up|never joined|called it off at the last minute] on {day}, so [that meeting \
didn't happen|there was no meeting]."""
RAN = "The meeting with {customer} on {day} [really ran for|ended up taking|lasted] {number} minutes."
FREE = "[Don't count|We won't bill] the meeting with {customer} on {day}, [it was a favour|that one was on us]."


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    customer, people = new_customer(firm), scene.people(scene.by_level(1, 3, 5))
    channel = scene.channel("[accounts|consulting]-{word}", "Work for customers", [*people, *scene.people(3)])
    minutes = _meet(scene, customer, people)
    for day in chance.some(list(minutes)[1:], scene.by_level(0, 3, 10)):
        minutes[day] = chance.choice((0, 20, 45, 75, 100))
        author = chance.choice(people)
        news = firm.chat.post(
            channel,
            author,
            RAN if minutes[day] else NO_SHOW,
            firm.timeline.on(author, day + DAY),
            customer=customer,
            day=day,
            number=minutes[day],
        )
        remarks(firm, news, people, chance.randint(0, 2))
    scene.overrule(firm.heads["Sales"])
    minutes = {
        day: it
        for day, it in minutes.items()
        if not (it and day < firm.timeline.today - DAY * 25 and scene.at_times(FREE, customer=customer, day=day))
    }
    scene.expect.answer([sum(minutes.values())])
    scene.ask(
        PROMPT,
        customer=customer,
        domain=customer.contact.partition("@")[2],
        people=", ".join(map(str, people)),
        channel=channel,
    )


def solve(ask: Ask) -> str:
    minutes = {}
    for person in map(slack.user, ask["people"].split(", ")):
        for event in calendar.events(person.email, timeMax=web.now().isoformat()):
            if any(it["email"].endswith(f"@{ask['domain']}") for it in event.get("attendees", ())):
                start, end = calendar.span(event)
                minutes[start.astimezone(ZoneInfo(event["start"]["timeZone"])).date()] = (end - start).seconds // 60
    minutes |= {
        read_day(it["day"]): int(it.get("number", 0)) for it in slack.statements(ask["channel"], f"{NO_SHOW}\n{RAN}")
    }
    minutes |= {read_day(it["day"]): 0 for it in asides.told(ask, FREE)}
    return f"{sum(minutes.values())}\ndone"


def _meet(scene: Scene, customer: Customer, people: list[Person]) -> dict[date, int]:
    """The minutes on each day that has a meeting. None has two, so that a day names one."""
    firm, chance, minutes = scene.firm, scene.chance, dict[date, int]()
    days = chance.shuffled(firm.timeline.days(-115, -5))
    for day in days[: scene.about(4, 14, 34)]:
        host, length = chance.choice(people), chance.choice((30, 60, 90))
        guests = {it: "accepted" for it in chance.some(people, 2) if it is not host and it.zone == host.zone}
        start = firm.agenda.open_time([host, *guests], day, timedelta(minutes=length))
        if day in minutes or not start:
            continue
        title = chance.say(f"[{customer} [check-in|workshop]|Rollout call|Training|Working session]")
        event = Event(title, host, start, start + timedelta(minutes=length), guests, outsiders=[customer.contact])
        if minutes and chance.maybe(0.15):
            event.title, event.outsiders = f"Prepare for {customer}", []
        event.is_cancelled = bool(minutes) and chance.maybe(0.1)
        event.weeks = (
            chance.randint(3, 5)
            if day < firm.timeline.today - DAY * 40 and chance.maybe(scene.by_level(0, 0.2, 0.2))
            else 1
        )
        event.skipped = [
            it.date()
            for it in event.starts()[1:]
            if it.date() in (*minutes, *firm.timeline.holidays) or chance.maybe(0.2)
        ]
        minutes |= {it.date(): length for it in firm.agenda.add(event).starts() if event.outsiders}
    return minutes
