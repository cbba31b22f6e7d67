"""Files that wait in Google Drive for the agent's user."""

from datetime import datetime

from soundstage_seeds.families.scene import Scene
from soundstage_seeds.worlds.history.paperwork import COMPANY
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.google_drive import Item, Sheet
from soundstage_seeds.worlds.model.people import Person


def new_name(scene: Scene, phrases: str) -> str:
    """One that nothing else has, from `phrases` with a slot `{word}`, as for a channel."""
    return scene.chance.say(phrases, word=stem(scene.chance))


def plainly_named(scene: Scene) -> list[Person]:
    """The colleagues whose full name is enough to tell who is meant, in any order."""
    return scene.chance.shuffled(it for it in scene.firm.regulars if not it.has_namesake)


def earlier(scene: Scene, person: Person | None = None) -> datetime:
    """When that `person`, or the user, made a file. It is before any talk of the file."""
    return scene.firm.timeline.ago(person or scene.firm.me, 110, 40)


def usual_place(scene: Scene) -> Item | None:
    """In an easy task the user's own Drive. In others a shared drive, which a search leaves out unless it is asked."""
    return None if scene.level == "easy" else scene.firm.google_drive.place(f"{COMPANY}/Teams/Operations")


def new_spreadsheet(scene: Scene, name: str, *sheets: Sheet) -> Item:
    """One of the user's with that `name` and those `sheets`. Above `easy`, an old copy lies beside it."""
    drive, place, me = scene.firm.google_drive, usual_place(scene), scene.firm.me
    if scene.level != "easy":
        first = sheets[0]
        old = Sheet(first.title, first.headers, [list(it) for it in first.rows[: len(first.rows) // 2]], first.formats)
        copy_name = scene.chance.say("Copy of {name}\n{name} [(old)|backup]", name=name)
        drive.spreadsheet(place, copy_name, [old, *sheets[1:]], me, earlier(scene))
    return drive.spreadsheet(place, name, list(sheets), me, earlier(scene))
