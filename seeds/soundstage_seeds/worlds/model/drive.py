"""Folders, files, and who may open them."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import Timeline


class Writing(NamedTuple):
    """A version of a file, or a comment on one."""

    id: str
    author: Person
    text: str
    at: datetime


@dataclass(eq=False)
class Folder:
    id: str
    name: str
    parent: "Folder | None"
    owner: Person
    created: datetime
    roles: dict[Person, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # of what is in it, in lower case

    def __str__(self) -> str:
        return f"{self.parent}/{self.name}" if self.parent else self.name


@dataclass(eq=False)
class File:
    id: str
    name: str
    folder: Folder
    versions: list[Writing]
    comments: list[Writing] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.folder}/{self.name}"


def table(header: str, rows: Iterable[Sequence[object]]) -> str:
    """A CSV file of the `rows`, under a `header` whose names are divided by commas."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows])
    return text.getvalue()


class Drive:
    def __init__(self, chance: Chance, timeline: Timeline) -> None:
        self._chance, self._timeline = chance, timeline
        self.folders: dict[str, Folder] = {}  # by path
        self.files: list[File] = []

    def top_folder(self, name: str, owner: Person, editors: Iterable[Person] = ()) -> Folder:
        roles = {it: "editor" for it in editors if it is not owner}
        self.folders[name] = Folder(self._chance.digits(12), name, None, owner, owner.joined, roles)
        return self.folders[name]

    def folder(self, path: str) -> Folder:
        """The folder at a `path` such as `Customers/Acme`. Any that is missing below the top is made."""
        if path not in self.folders:
            above, _, name = path.rpartition("/")
            parent = self.folder(above)
            created = max(parent.created, self._timeline.ago(parent.owner, 400, 130))
            self.folders[path] = Folder(self._chance.digits(12), name, parent, parent.owner, created)
        return self.folders[path]

    def file(self, folder: Folder, name: str, text: str, author: Person, at: datetime) -> File:
        """A file with that `text`, which the `author` put in the `folder` `at` that time, under a free `name`."""
        stem, _, extension = name.rpartition(".")
        copies = 1
        while name.lower() in folder.names:
            name = f"{stem} ({(copies := copies + 1)}).{extension}"
        folder.names.add(name.lower())
        self.files.append(File(self._chance.digits(12), name, folder, [self._writing(author, text, at)]))
        return self.files[-1]

    def revise(self, file: File, text: str, author: Person, at: datetime) -> None:
        """Have the `author` upload a new version of the `file`, with that `text`, `at` that time."""
        file.versions.append(self._writing(author, text, at))

    def comment(self, file: File, author: Person, phrases: str, /, **slots: object) -> None:
        """Have the `author` comment on the `file` with one of the `phrases`, with the `slots` filled in."""
        at = self._timeline.after((file.comments or file.versions)[-1].at, author)
        file.comments.append(self._writing(author, self._chance.say(phrases, **slots), at))

    def _writing(self, author: Person, text: str, at: datetime) -> Writing:
        return Writing(self._chance.digits(12), author, text, at)
