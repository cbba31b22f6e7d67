"""Bring a rota's calendar in line with the swaps that were agreed."""

from functools import partial
from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, calendar, slack
from soundstage_seeds.worlds.history.debates import debate
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.phrases import read_day, says

KIND = "scheduling"

PROMPT = """
My {calendar} calendar still shows the rota as first drawn up. Since then people have asked in {channel} to swap days \
or for cover, and {lead} has ruled on that.

Apply what {lead} has agreed to, in the order in which it was asked. A swap exchanges whoever has those two days by \
then, and a day that {lead} names instead replaces the second.

[Retitle only the events whose person changes|Change just the titles that need it], in the form "On call: Full Name".
"""
SWAP = """[Can we|Could we|OK to] swap the shift on {day} with the one on {value}?"""
COVER = """[Can|Could] {value} [cover|take] the shift on {day}?"""
DECREED = """[Whatever any swap says|Regardless of any swaps, past or future], {person} [has|is on call on] {day} in \
the {calendar}."""


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    lead, *people = chance.some((it for it in firm.regulars if not it.has_namesake), scene.by_level(4, 7, 10))
    shared = firm.agenda.calendar(f"{stem(chance)} rota", firm.me)
    channel = scene.channel("[oncall|rota]-{word}", "Swaps and cover", [lead, *people])
    days = firm.timeline.days(2, scene.by_level(12, 28, 60))
    first = {day: people[index % len(people)] for index, day in enumerate(days)}
    rota = dict(first)
    times = sorted(firm.timeline.ago(lead, 32, 7) for _ in range(scene.about(2, 10, 34)))
    while times or rota == first:
        at = times.pop(0) if times else firm.timeline.after(firm.chat.messages[-1].at, lead)
        day = chance.choice(days)
        is_swap = chance.maybe()
        pool: list[Any] = [it for it in days if it != day] if is_swap else people
        proposed = chance.choice(pool)
        proposal = firm.chat.post(
            channel, chance.choice(people), SWAP if is_swap else COVER, at, day=day, value=proposed
        )
        if value := debate(firm, proposal, lead, proposed, partial(chance.choice, pool), depth=scene.by_level(0, 1, 2)):
            rota |= {day: rota[value], value: rota[day]} if is_swap else {day: value}
    scene.overrule(lead)
    for day in chance.shuffled(days):
        person = chance.choice([it for it in people if it is not rota[day]])
        rota[day] = person if scene.at_times(DECREED, person=person, day=day, calendar=shared) else rota[day]
        event = firm.agenda.add_all_day(shared, f"On call: {first[day]}", day)
        if rota[day] is not first[day]:
            scene.expect.changed("calendar_events", {"id": event.id}, {"summary": {"reads": f"On call: {rota[day]}"}})
    scene.ask(PROMPT, calendar=shared, channel=channel, lead=lead)


def solve(ask: Ask) -> str:
    events = {calendar.span(it)[0].date(): it for it in calendar.events(ask["calendar"])}
    rota = {day: it["summary"] for day, it in events.items()}
    for change in slack.agreed(ask["channel"], f"{SWAP}\n{COVER}", slack.user(ask["lead"])):
        day = read_day(change["day"])
        if says("{day}", change["value"]):
            other = read_day(change["value"])
            rota |= {day: rota[other], other: rota[day]}
        else:
            rota[day] = f"On call: {slack.user(change['value']).name}"
    rota |= {read_day(it["day"]): f"On call: {it['person']}" for it in asides.told(ask, DECREED)}
    for day, title in rota.items():
        if title != events[day]["summary"]:
            calendar.change(ask["calendar"], events[day], summary=title)
    return "done"
