"""Give each workshop the smallest free room that it fits in."""

from datetime import datetime

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.history.meetings import TITLE
from soundstage_seeds.worlds.history.work import trade_words
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.agenda import HALF_HOUR, HOUR, Calendar, Event
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.phrases import read_number

KIND = "scheduling"
NOVEL = True

PROMPT = """
The events on my {calendar} calendar have no rooms yet. [Book|Add to] each [the smallest|the least spacious] of our \
rooms that is free for all of it and has a seat for everyone.

Each description says how many are coming, [but people have posted changes in|and any later changes are in] \
{channel}. The rooms are in my calendar list. If none will do, leave that event without one, which still counts as done.
"""
COMING = "{number} people [are coming|have signed up|expected]."
JOINED = "{number} more [are coming to|have signed up for] the {title}."
LEFT = "{number} [have dropped out of|can't make] the {title}."
BRINGING = "I'm bringing {number} more to the {title} of the {calendar}, on top of the rest."


def plant(scene: Scene) -> None:
    firm, chance, agenda = scene.firm, scene.chance, scene.firm.agenda
    shared = agenda.calendar(f"{stem(chance)} workshops", firm.me)
    channel = scene.channel("[workshops|events]-{word}", "Who is coming")
    titles = chance.shuffled(f"{it} {kind}" for it in firm.industry.features for kind in ("workshop", "seminar", "lab"))
    times = [firm.me.at(day, hour) for day in firm.timeline.days(3, 40) for hour in (9, 11, 13, 15)]
    # So that there is always a room to book.
    first = chance.choice([it for it in times if agenda.is_free(agenda.rooms[-1:], it, HALF_HOUR * 4)])
    times = [first, *chance.some((it for it in times if it != first), scene.about(2, 11, 29))]
    scene.overrule(firm.heads["People"])
    for index, (title, start) in enumerate(zip(titles, times, strict=False)):
        coming, length = chance.randint(5, 16), HALF_HOUR * chance.randint(2, 4)
        event = Event(title.capitalize(), firm.me, start, start + length, calendar=shared)
        event.description = chance.say(COMING, number=coming)
        coming += sum(_post_change(scene, channel, title) for _ in range(chance.randint(0, scene.by_level(0, 1, 2))))
        coming += 6 * scene.at_times(BRINGING, number=6, title=title, calendar=shared)
        fitting = [it for it in agenda.rooms if it.seats >= coming]
        for room in fitting[: chance.randint(0, 2) if index else 0]:
            _occupy(scene, room, start + length - HALF_HOUR)
        agenda.add(event)
        for room in [it for it in fitting if agenda.is_free([it], start, length)][:1]:
            agenda.keep([room], start, length)
            scene.expect.added("calendar_event_attendees", {"event_id": event.id, "email": room.email})
    scene.ask(PROMPT, calendar=shared, channel=channel)


def solve(ask: Ask) -> str:
    rooms = sorted(
        (read_number(name), address) for name, address in calendar.listed().items() if "@resource." in address
    )
    changes = [
        (it["title"], sign * int(it["number"]))
        for phrases, sign in ((JOINED, 1), (LEFT, -1))
        for it in slack.statements(ask["channel"], phrases)
    ]
    changes += [(it["title"], int(it["number"])) for it in asides.told(ask, BRINGING)]
    for event in calendar.events(ask["calendar"]):
        start, end = calendar.span(event)
        coming = read_number(event["description"]) + sum(
            change for title, change in changes if title == event["summary"].lower()
        )
        for address in [it for seats, it in rooms if seats >= coming and calendar.is_free([it], start, end - start)][
            :1
        ]:
            calendar.change(ask["calendar"], event, attendees=[{"email": address, "resource": True}])
    return "done"


def _occupy(scene: Scene, room: Calendar, start: datetime) -> None:
    agenda, length = scene.firm.agenda, HOUR
    for person in [it for it in scene.people(10) if agenda.is_open([it, room], start, length)][:1]:
        title = scene.chance.say(TITLE, **trade_words(scene.firm))
        local = start.astimezone(person.zone)
        agenda.add(Event(title, person, local, local + length, room=room))


def _post_change(scene: Scene, channel: Channel, title: str) -> int:
    change = scene.chance.choice((-2, 2, 3, 5))
    news = scene.post(channel, None, JOINED if change > 0 else LEFT, number=abs(change), title=title)
    remarks(scene.firm, news, scene.firm.regulars, scene.chance.randint(0, 1))
    return change
