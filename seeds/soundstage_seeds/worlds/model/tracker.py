"""Teams, projects and issues."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.chat import Channel
from soundstage_seeds.worlds.model.drive import Folder
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import Timeline

STATES = {
    "Triage": "triage",
    "Backlog": "backlog",
    "Todo": "unstarted",
    "In Progress": "started",
    "In Review": "started",
    "Done": "completed",
    "Canceled": "canceled",
}
OPEN, CLOSED = ("Backlog", "Todo", "In Progress", "In Review"), ("Done", "Canceled")
PRIORITIES = ("No priority", "Urgent", "High", "Medium", "Low")
POINTS = (1, 2, 3, 5, 8)
AREAS = ("Frontend", "Backend", "Data", "Mobile", "Docs", "Infrastructure")
LABELS = ("Bug", "Feature", "Chore", "Customer", "Security", "Follow-up", *AREAS)

_PENDING_KEY = re.compile("\ue000(\\d+)\ue001")


@dataclass(eq=False)
class Team:
    id: str
    key: str
    name: str
    members: list[Person]  # the first leads it
    states: dict[str, str]  # their ids, by name

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False)
class Project:
    id: str
    name: str
    summary: str
    team: Team
    lead: Person
    members: list[Person]
    created: datetime
    target: date
    channel: Channel
    folder: Folder
    updates: list["Comment"] = field(default_factory=list)

    def __str__(self) -> str:
        return self.name


class Comment(NamedTuple):
    id: str
    author: Person
    text: str
    at: datetime


@dataclass(eq=False)
class Issue:
    """Its number depends on all that were filed before it, so `key` is a stand-in until the world is finished."""

    id: str
    key: str
    team: Team
    title: str
    description: str
    creator: Person
    created: datetime
    state: str = "Todo"
    priority: int = 0
    estimate: int | None = None
    assignee: Person | None = None
    project: Project | None = None
    due: date | None = None
    closed: datetime | None = None
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    relations: list[tuple[str, "Issue"]] = field(default_factory=list)  # it `blocks` those, or is `related` to them

    def __str__(self) -> str:
        return self.key


class Tracker:
    def __init__(self, chance: Chance, timeline: Timeline) -> None:
        self._chance, self._timeline = chance, timeline
        self.teams: dict[str, Team] = {}
        self.projects: list[Project] = []
        self.issues: list[Issue] = []
        self.labels = {name: chance.uuid() for name in LABELS}
        self.numbers: dict[Issue, int] = {}

    def issue(self, team: Team, title: str, description: str, creator: Person, at: datetime) -> Issue:
        """A new issue of that `team`, with that `title` and `description`, which the `creator` filed `at` that time."""
        self.issues.append(
            Issue(self._chance.uuid(), f"\ue000{len(self.issues)}\ue001", team, title, description, creator, at)
        )
        return self.issues[-1]

    def move(self, issue: Issue, state: str) -> None:
        """Put the `issue` in that `state`."""
        share = self._chance.randint(5, 95)
        took = min(self._timeline.now - issue.created, (self._timeline.now - self._timeline.start) / 5) * share / 100
        issue.state, issue.closed = state, issue.created + took if state in CLOSED else None

    def comment(self, issue: Issue, author: Person, phrases: str, /, **slots: object) -> None:
        """Have the `author` add one of the `phrases` to the `issue`, with the `slots` filled in."""
        at = self._timeline.after(issue.comments[-1].at if issue.comments else issue.created, author)
        issue.comments.append(Comment(self._chance.uuid(), author, self._chance.say(phrases, **slots), at))

    def number_issues(self) -> None:
        counts: Counter[Team] = Counter()
        for issue in sorted(self.issues, key=lambda it: it.created):
            counts[issue.team] += 1
            self.numbers[issue] = counts[issue.team]

    def with_keys(self, text: str) -> str:
        """The text with each issue's identifier in the place of its stand-in."""
        return _PENDING_KEY.sub(lambda found: self._identifier(self.issues[int(found[1])]), text)

    def _identifier(self, issue: Issue) -> str:
        return f"{issue.team.key}-{self.numbers[issue]}"
