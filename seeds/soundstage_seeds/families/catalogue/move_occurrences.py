"""Move the single meetings of several series that their host cannot hold."""

from datetime import UTC, datetime

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, slack
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.agenda import HALF_HOUR, WEEK, Event
from soundstage_seeds.worlds.model.timeline import DAY, add_working_days
from soundstage_seeds.worlds.phrases import read_all, read_day

KIND = "scheduling"

PROMPT = """
My {calendar} calendar has weekly clinics, each with its host named in the description. [Please fix the ones that \
can't go ahead|Some of the dates don't work].

Move each occurrence that falls on a day when the office is closed, or its host is out of office, to the [next|first \
later] working day on which the host is in, at the same time of day. {swaps}

[Move only those occurrences, and keep them in their series|They should stay part of their series, and the other \
dates stay put]. [Other meetings are no obstacle|Don't worry about clashes with other meetings].
"""
SWAPS = "Hosts have also said in {channel} which other days they can't do, and those count as days out."
HOST = "[Host|Hosted by|Run by]: {person}"
CANNOT = "I [can't host anything|am unable to run a clinic] on {day}[, sorry|]."
CAN = "[Scratch that|Plans changed], [that day is fine for me after all|I can do it after all]."
NEEDED = "I need {person} elsewhere on {day}, so that counts as a day out for the {calendar}."


def plant(scene: Scene) -> None:
    firm, chance, timeline = scene.firm, scene.chance, scene.firm.timeline
    clinics = firm.agenda.calendar(f"{stem(chance)} clinics", firm.me)
    hosts = scene.people(scene.about(2, 5, 11))
    channel = scene.channel("[clinics|office-hours]-{word}", f"Hosts of {clinics}", hosts)
    scene.overrule(firm.heads["Support"])
    for host, feature in zip(hosts, chance.shuffled(firm.industry.features), strict=False):
        out = [*timeline.holidays, *firm.agenda.days_away[host]]
        hit = chance.choice([it for it in out if it > timeline.today + DAY * 2 and it.weekday() < 5])
        start = firm.me.at(hit - WEEK * (((hit - timeline.today).days - 2) // 7), chance.randint(9, 16))
        event = Event(f"{feature.capitalize()} clinic", firm.me, start, start + HALF_HOUR, calendar=clinics, weeks=9)
        event.description = chance.say(HOST, person=host)
        mentioned = []
        for begins in chance.some(firm.agenda.add(event).starts(), chance.randint(0, scene.by_level(0, 1, 3))):
            day = add_working_days(begins.date(), chance.choice((0, 0, 0, 1)), ())
            mentioned.append(day)
            said = scene.post(channel, host, CANNOT, day=day)
            if day not in out and chance.maybe(0.25):
                firm.chat.reply(said, host, CAN)
            else:
                out.append(day)
        for begins in chance.some((it for it in event.starts() if it.date() not in (*out, *mentioned)), 2):
            out += [begins.date()] * scene.at_times(NEEDED, person=host, day=begins.date(), calendar=clinics)
        for begins in (it for it in event.starts() if it.date() in out):
            moved = datetime.combine(add_working_days(begins.date(), 1, out), begins.timetz())
            times = {
                "start_datetime": {"at": moved.isoformat()},
                "end_datetime": {"at": (moved + HALF_HOUR).isoformat()},
            }
            instance = f"{event.id}_{begins.astimezone(UTC):%Y%m%dT%H%M%SZ}"
            scene.expect.added("calendar_events", {"id": instance, "summary": event.title, **times})
    scene.ask(PROMPT, calendar=clinics, swaps=scene.clause(SWAPS, channel=channel))


def solve(ask: Ask) -> str:
    threads = [thread for it in read_all(SWAPS, ask["swaps"]) for thread in slack.threads(it["channel"], CANNOT)]
    refusals = [it for thread in threads if not slack.said(CAN, thread) for it in slack.said(CANNOT, thread)]
    refusals += [it | {"user": slack.user(it["person"]).id} for it in asides.told(ask, NEEDED)]
    for event in calendar.events(ask["calendar"]):
        host = slack.user(read_all(HOST, event["description"])[0]["person"])
        start = calendar.span(event)[0]
        out = [
            *calendar.closed_days(),
            *calendar.days_away(host),
            *(read_day(it["day"]) for it in refusals if it["user"] == host.id),
        ]
        if start.date() in out:
            moved = datetime.combine(add_working_days(start.date(), 1, out), start.time(), slack.me().zone)
            calendar.change(ask["calendar"], event, **calendar.timed(moved, HALF_HOUR))
    return "done"
