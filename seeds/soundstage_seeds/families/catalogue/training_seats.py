"""Share out the seats of a course by the sign-up sheet."""

from collections import defaultdict
from datetime import timedelta

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, calendar, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.agenda import HOUR, Calendar, Event
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.drive import table
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.phrases import read_number

KIND = "reconcile"
NOVEL = True

PROMPT = """
Please [invite people to|fill] the sessions on my {calendar} calendar from the sign-up sheet, {sheet} in Box.

[Go in the order in which they signed up|It's first come, first served]. Each person gets their first choice if it \
has a seat left and they aren't out of office that day, or else their second on the same terms, or else nothing. Each \
session's description says how many seats it has, and I don't take one.

[Leave out|Skip] people who have left the firm, and those whose last word in {channel} is that they've dropped out. \
[Invite only, and message nobody|Just add the guests].
"""
DROPPED = """[Sorry|Apologies|Unfortunately], I [have to drop out of|can't do|must withdraw from] the course[ this \
time|].
[Please give|You can give] my seat [to someone else|away], [I can't make it|something came up]."""
BACK = """[Ignore that|Never mind|Good news], I [can make it after all|want to keep my sign-up]."""
UNSURE = """I [might have to|may need to] drop out of the course, [but keep me in for now|but haven't yet]."""
EXCUSED = "{person} [won't be doing|is to be taken off] the {course}[, we need them elsewhere|]."


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    course = firm.agenda.calendar(f"{stem(chance)} {chance.say('[security|first aid|leadership]')} course", firm.me)
    people = chance.shuffled(
        [*scene.people(scene.about(5, 18, 38)), *chance.some(firm.leavers, scene.by_level(0, 1, 2))]
    )
    channel = scene.channel("[course|training]-{word}", f"The {course}", [it for it in people if not it.left])
    seats = _hold_sessions(scene, course)
    times = sorted(firm.timeline.ago(firm.me, 60, 42) for _ in people)
    scene.overrule(firm.heads["People"])
    rows = []
    for index, (person, at) in enumerate(zip(people, times, strict=True)):
        choices = chance.some(seats, 2)
        rows.append([f"{at + timedelta(seconds=index):%Y-%m-%d %H:%M:%S}", person.email, *(it.title for it in choices)])
        is_out = person.left or (
            index > 2 and (_drops_out(scene, channel, person) or scene.at_times(EXCUSED, person=person, course=course))
        )
        for session in () if is_out else choices:
            if seats[session] and session.start.date() not in firm.agenda.days_away[person]:
                seats[session] -= 1
                scene.expect.added("calendar_event_attendees", {"event_id": session.id, "email": person.email})
                break
    text = table("signed_up,email,first_choice,second_choice", sorted(rows, key=lambda it: it[1]))
    scene.ask(
        PROMPT,
        calendar=course,
        channel=channel,
        sheet=scene.file(firm.drive.folder("People/Courses"), f"{course}.csv", text, firm.me, days_ago=41),
    )


def solve(ask: Ask) -> str:
    out = {it["user"] for it in slack.statements(ask["channel"], DROPPED)} - {
        it["user"] for it in slack.statements(ask["channel"], BACK)
    }
    out |= {slack.user(it["person"]).id for it in asides.told(ask, EXCUSED) if it["course"] == ask["calendar"]}
    sessions = {it["summary"]: it for it in calendar.events(ask["calendar"])}
    guests: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in sorted(box.rows(box.item(ask["sheet"])), key=lambda it: it["signed_up"]):
        person = slack.user(row["email"])
        for title in () if person.has_left or person.id in out else (row["first_choice"], row["second_choice"]):
            is_away = calendar.span(sessions[title])[0].date() in calendar.days_away(person)
            if not is_away and len(guests[title]) < read_number(sessions[title]["description"]):
                guests[title].append({"email": person.email})
                break
    for title, attendees in guests.items():
        calendar.change(ask["calendar"], sessions[title], attendees=attendees)
    return "done"


def _drops_out(scene: Scene, channel: Channel, person: Person) -> bool:
    fate = scene.chance.weighted({"": 12, "drops": 3, "returns": 2, "unsure": 1})
    if fate:
        said = scene.post(channel, person, UNSURE if fate == "unsure" else DROPPED)
        remarks(scene.firm, said, scene.firm.regulars, scene.chance.randint(0, 3))
        if fate == "returns":
            scene.firm.chat.reply(said, person, BACK)
    return fate == "drops"


def _hold_sessions(scene: Scene, course: Calendar) -> dict[Event, int]:
    """Each with its seats."""
    firm, chance, seats = scene.firm, scene.chance, {}
    days = sorted(chance.some(firm.timeline.days(6, 20), scene.by_level(2, 3, 4)))
    for letter, day in zip("ABCD", days, strict=False):
        start = firm.me.at(day, chance.randint(10, 15))
        count = chance.randint(*scene.by_level((2, 3), (4, 6), (6, 10)))
        session = Event(f"Session {letter}", firm.me, start, start + HOUR, calendar=course)
        session.description = f"{count} seats."
        seats[firm.agenda.add(session)] = count
    return seats
