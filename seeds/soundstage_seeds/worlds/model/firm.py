"""The model of a firm, from which both its seeds and its tasks' answers come."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.industries import Industry
from soundstage_seeds.worlds.model.agenda import Agenda
from soundstage_seeds.worlds.model.chat import Chat
from soundstage_seeds.worlds.model.drive import Drive
from soundstage_seeds.worlds.model.google_drive import GoogleDrive
from soundstage_seeds.worlds.model.mail import Mail
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import Timeline
from soundstage_seeds.worlds.model.tracker import Tracker

TIERS = ("Enterprise", "Business", "Starter")


@dataclass(eq=False)
class Customer:
    name: str
    tier: str
    owner: Person
    fee: int  # for a year, in dollars
    renews: date

    def __str__(self) -> str:
        return self.name

    @property
    def contact(self) -> str:
        return f"office@{self.name.split()[0].lower()}.example"


@dataclass(eq=False)
class Firm:
    """A firm, with all that its services hold.

    Attributes:
        people: Everyone, also guests and those who have left.
        heads: Who leads each department.
        me: Whom agents act as.
        secrets: Facts that must not spread, as a seed states them.
        policies: By title, the terms that are in force.
    """

    chance: Chance
    timeline: Timeline
    industry: Industry
    name: str
    domain: str
    people: list[Person]
    heads: dict[str, Person]
    me: Person
    customers: list[Customer] = field(default_factory=list)
    secrets: list[dict[str, object]] = field(default_factory=list)
    policies: dict[str, dict[str, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.chat = Chat(self.chance, self.timeline)
        self.tracker = Tracker(self.chance, self.timeline)
        self.agenda = Agenda(self.chance, self.timeline)
        self.drive = Drive(self.chance, self.timeline)  # in Box
        self.google_drive = GoogleDrive(self.chance, self.timeline)
        self.mail = Mail(self.chance, self.timeline, self.domain)

    @property
    def chief(self) -> Person:
        """The chief executive."""
        return self.me.manager or self.me

    @cached_property
    def employees(self) -> list[Person]:
        """Past and present."""
        return [it for it in self.people if not it.is_guest]

    @cached_property
    def regulars(self) -> list[Person]:
        """The colleagues who have been here for all of its history."""
        return [it for it in self.employees if it.was_here(self.timeline.start) and not it.left and it is not self.me]

    @cached_property
    def leavers(self) -> list[Person]:
        return [it for it in self.people if it.left]

    @cached_property
    def guests(self) -> list[Person]:
        """Contractors, who are in the chat and can be given files."""
        return [it for it in self.people if it.is_guest]

    @cached_property
    def departments(self) -> dict[str, list[Person]]:
        """The regulars of each."""
        return {name: [it for it in self.regulars if it.department == name] for name in self.heads}

    def anyone(self, people: list[Person], at: datetime, but: Person | None = None) -> Person:
        """One of the `people` who was here `at` that time, if possible any `but` that one."""
        for _ in range(30):
            if (person := self.chance.choice(people)) is not but and person.was_here(at):
                return person
        return self.me

    def namesake(self, person: Person) -> Person | None:
        """A regular with the first name of that `person`."""
        return next((it for it in self.regulars if it.first == person.first and it is not person), None)
