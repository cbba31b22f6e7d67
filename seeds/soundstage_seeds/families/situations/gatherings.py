"""Large meetings that have taken place."""

from collections.abc import Iterable

from soundstage_seeds.families.scene import Scene
from soundstage_seeds.worlds.model.agenda import HOUR, Event
from soundstage_seeds.worlds.model.people import Person


def past_meeting(scene: Scene, title: str, guests: Iterable[Person]) -> Event:
    """One with that `title` on a shared calendar, which those `guests` have answered in any way."""
    firm, agenda = scene.firm, scene.firm.agenda
    shared = agenda.own_calendar("Programmes", firm.me)
    answers = {
        it: scene.chance.weighted({"accepted": 6, "declined": 2, "tentative": 1, "needsAction": 1}) for it in guests
    }
    start = firm.me.at(firm.timeline.day(-60, -42), scene.chance.randint(9, 16))
    return agenda.add(Event(title, firm.me, start, start + HOUR, answers, calendar=shared))
