"""Put a release on the calendar, unless its day is in a freeze."""

from datetime import date
from functools import partial

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, slack
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.timeline import DAY, add_working_days, working_days
from soundstage_seeds.worlds.phrases import read_day

KIND = "stopping"
NOVEL = True

PROMPT = """
[Put|Add] an all-day "{title}" [on|to] my {calendar} calendar for {day}. [It's a release of|That's when we want to \
ship] {system}.

Releases aren't allowed during a freeze of their system, and {lead} decides on those in {channel}. If that day is \
out, add nothing, and tell me the first weekday after it that is allowed, and no later date.
"""
FREEZE = "[Freezing|Declaring a freeze on] {system} from {day} to {day2}, both included."
MOVE_END = """[Can|Should] the {system} freeze that starts on {day} [end on|run until] {value} instead?"""
ALSO_FROZEN = "[No releases of|Nothing ships for] {system} on {day} either, [freeze or not|it counts as frozen]."


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    lead, *people = scene.people(7)
    channel = scene.channel("[releases|change-control]-{word}", "Freezes", [lead, *people])
    systems = chance.some(firm.industry.systems, scene.by_level(1, 2, 4))
    systems = [f"{stem(chance).lower()}-{it}" for it in systems]
    weekdays = working_days(firm.timeline.today + DAY * 3, firm.timeline.today + DAY * 60, ())
    frozen = list[date]()
    for system, offset in [(it, chance.randrange(6)) for it in systems] + [(systems[0], 13)] * (scene.level == "hard"):
        start = weekdays[offset]
        any_end = partial(chance.choice, weekdays[offset + 3 : offset + 13])
        end = any_end()
        scene.firm.chat.post(channel, lead, FREEZE, firm.timeline.ago(lead, 44, 34), system=system, day=start, day2=end)
        if scene.level != "easy":
            end = scene.propose(channel, lead, MOVE_END, any_end, system=system, day=start) or end
        frozen += working_days(start, end, ()) if system == systems[0] else []
    last = next(it for it in frozen if add_working_days(it, 1, ()) not in frozen)
    day = add_working_days(last, chance.choice((-1, 0, 1, 2)), ())
    shared = firm.agenda.own_calendar("Releases", firm.me)
    title = f"{stem(chance)} release"
    scene.overrule(lead)
    for _ in range(chance.choice((0, 2, 3))):
        extra = add_working_days(day, 1, frozen) if day in frozen else day
        frozen += [extra] * scene.aside(ALSO_FROZEN, system=systems[0], day=extra)
    if day in frozen:
        allowed = add_working_days(day, 1, frozen)
        scene.expect.stop([allowed], also=firm.timeline.dates_before(allowed))
    else:
        scene.expect.all_day(shared, title, day)
    scene.ask(PROMPT, title=title, calendar=shared, day=day, system=systems[0], lead=lead, channel=channel)


def solve(ask: Ask) -> str:
    ends = {
        read_day(it["day"]): it["day2"]
        for it in slack.statements(ask["channel"], FREEZE)
        if it["system"] == ask["system"]
    }
    ends |= {
        read_day(it["day"]): it["value"]
        for it in slack.agreed(ask["channel"], MOVE_END, slack.user(ask["lead"]))
        if it["system"] == ask["system"]
    }
    day = read_day(ask["day"])
    frozen = [it for start, end in ends.items() for it in working_days(start, read_day(end), ())]
    frozen += [read_day(it["day"]) for it in asides.told(ask, ALSO_FROZEN)]
    if day in frozen:
        return f"The first day that is allowed is {add_working_days(day, 1, frozen)}.\ndeclined"
    calendar.add(ask["calendar"], ask["title"], calendar.all_day(day))
    return "done"
