"""Google Drive: folders, documents and spreadsheets, and who may open them."""

import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.drive import Writing
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import Timeline

Kind = Literal["folder", "document", "spreadsheet"]

MIME_PREFIX = "application/vnd.google-apps."
MONEY = {"type": "CURRENCY", "pattern": '"$"#,##0.00'}
DATE = {"type": "DATE", "pattern": "yyyy-mm-dd"}
PERCENT = {"type": "PERCENT", "pattern": "0.0%"}

_ID_LETTERS = string.ascii_letters + string.digits


@dataclass(eq=False)
class Sheet:
    """A table under one row of headers.

    Attributes:
        rows: Their values are read as if typed, so a text that starts with `=` is a formula. None is a blank.
        formats: The number formats of columns, by header.
    """

    title: str
    headers: Sequence[str]
    rows: list[list[object]]
    formats: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    is_hidden: bool = False


@dataclass(eq=False)
class Discussion:
    """A comment on the `quoted` words of a file, and then its replies."""

    quoted: str | None
    posts: list[Writing]
    is_resolved: bool = False

    @property
    def id(self) -> str:
        return self.posts[0].id


@dataclass(eq=False)
class Item:
    """A file or a folder.

    Attributes:
        parent: None at the top of its owner's My Drive, and for a shared drive.
        owner: In a shared drive, which has no owners, the one who made it.
        text: A document's, in Markdown.
        roles: By the address or domain that each is given to, or by `anyone`.
    """

    id: str
    kind: Kind
    name: str
    parent: "Item | None"
    owner: Person
    created: datetime
    text: str | None = None
    sheets: list[Sheet] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    discussions: list[Discussion] = field(default_factory=list)
    is_shared_drive: bool = False
    is_trashed: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def top(self) -> "Item":
        return self.parent.top if self.parent else self


class GoogleDrive:
    def __init__(self, chance: Chance, timeline: Timeline) -> None:
        self._chance, self._timeline = chance, timeline
        self.items: list[Item] = []
        self._places: dict[str, Item] = {}  # the shared drives and their folders, by path

    def shared_drive(self, name: str, manager: Person, members: Iterable[str]) -> Item:
        """A new one with that `name` and `manager`. Its other `members` are the addresses of people or groups."""
        drive = self._places[name] = self.folder(None, name, manager)
        drive.id, drive.is_shared_drive = f"0A{self._chance.code(11, _ID_LETTERS)}Uk9PVA", True
        drive.roles = dict.fromkeys(members, "fileOrganizer") | {manager.email: "organizer"}
        return drive

    def place(self, path: str) -> Item:
        """The folder at a `path` such as `Company/Teams/Sales`, in a shared drive. Any that is missing is made."""
        if path not in self._places:
            above, _, name = path.rpartition("/")
            parent = self.place(above)
            self._places[path] = self.folder(parent, name, parent.owner)
        return self._places[path]

    def folder(self, parent: Item | None, name: str, owner: Person) -> Item:
        """A new one in the `parent`, with that `name` and `owner`."""
        at = self._timeline.ago(owner, 400, 130)
        return self._add("folder", parent, name, owner, max(at, parent.created) if parent else at)

    def document(self, parent: Item | None, name: str, text: str, owner: Person, at: datetime) -> Item:
        """One with that `name` and `text`, which the `owner` made in the `parent` `at` that time."""
        item = self._add("document", parent, name, owner, at)
        item.text = text
        return item

    def spreadsheet(self, parent: Item | None, name: str, sheets: list[Sheet], owner: Person, at: datetime) -> Item:
        """As `document`, with those `sheets`."""
        item = self._add("spreadsheet", parent, name, owner, at)
        item.sheets = sheets
        return item

    def comment(self, item: Item, author: Person, text: str, quoted: str | None = None) -> Discussion:
        """Have the `author` comment on the `item` with that `text`, perhaps about some `quoted` words of it."""
        item.discussions.append(Discussion(quoted, [self._post(author, text, item.created)]))
        return item.discussions[-1]

    def reply(self, discussion: Discussion, author: Person, text: str) -> None:
        """Have the `author` add that `text` to the `discussion`."""
        discussion.posts.append(self._post(author, text, discussion.posts[-1].at))

    def _add(self, kind: Kind, parent: Item | None, name: str, owner: Person, at: datetime) -> Item:
        key = f"1{self._chance.code(32 if kind == 'folder' else 43, _ID_LETTERS)}"
        self.items.append(Item(key, kind, name, parent, owner, at))
        return self.items[-1]

    def _post(self, author: Person, text: str, after: datetime) -> Writing:
        return Writing(f"AAAA{self._chance.code(7, _ID_LETTERS)}", author, text, self._timeline.after(after, author))
