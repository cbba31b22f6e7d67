"""E-mail, and each person's copy of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import DAY, Timeline

_GREETING = "[Hi|Hi|Hello|Dear|Morning] {name},"
_CLOSING = "[Thanks|Best|Best wishes|Regards|Kind regards|Cheers|Many thanks],"


@dataclass(frozen=True)
class Outsider:
    """Someone at another firm, or a machine. They have no mailbox here."""

    name: str
    email: str

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False)
class MailingList:
    name: str
    email: str
    members: list[Person]

    def __str__(self) -> str:
        return self.email


Writer = Person | Outsider
Recipient = Writer | MailingList


@dataclass(eq=False)
class Copy:
    """An e-mail as one mailbox holds it."""

    id: str
    thread_id: str
    in_inbox: bool = False
    is_unread: bool = False
    is_starred: bool = False
    is_spam: bool = False
    labels: list[str] = field(default_factory=list)  # their ids


@dataclass(eq=False)
class Email:
    id: str  # its Message-ID
    sender: Writer
    to: list[Recipient]
    cc: list[Recipient]
    subject: str
    text: str
    at: datetime
    parent: "Email | None" = None
    html: str | None = None
    files: dict[str, str] = field(default_factory=dict)  # their texts, by name
    headers: dict[str, str] = field(default_factory=dict)
    copies: dict[Person, Copy] = field(default_factory=dict)

    def thread(self) -> list["Email"]:
        """Those that led to it, oldest first, and then itself."""
        return [*(self.parent.thread() if self.parent else ()), self]


class Mail:
    def __init__(self, chance: Chance, timeline: Timeline, domain: str) -> None:
        self._chance, self._timeline, self._domain = chance, timeline, domain
        self.emails: list[Email] = []
        self.lists: dict[str, MailingList] = {}  # by the part of the address before the @
        self.labels: dict[tuple[Person, str], str] = {}  # their ids, by owner and name
        self.contacts: dict[str, Outsider] = {}  # by the name of their firm
        self.copy_count = 0
        self._ids: set[int] = set()

    def mailing_list(self, name: str, members: Iterable[Person]) -> MailingList:
        """A new list of those `members`, whose address comes from its `name`."""
        slug = "-".join(name.lower().split())
        self.lists[slug] = MailingList(name, f"{slug}@{self._domain}", list(dict.fromkeys(members)))
        return self.lists[slug]

    def label(self, owner: Person, name: str) -> str:
        """The id of that `owner`'s label with that `name`, which is made if there is none."""
        if (owner, name) not in self.labels:
            self.labels[owner, name] = f"Label_{self._chance.randrange(10**18, 2**63)}"
        return self.labels[owner, name]

    def send(
        self,
        sender: Writer,
        to: Sequence[Recipient],
        subject: str,
        text: str,
        at: datetime,
        cc: Sequence[Recipient] = (),
    ) -> Email:
        """Have the `sender` start a thread `at` that time, with a `subject` and `text`, `to` some and `cc` others."""
        return self._deliver(Email(self._message_id(sender), sender, list(to), list(cc), subject, text, at))

    def reply(
        self, parent: Email, sender: Writer, text: str, *, to_all: bool = True, adding: Sequence[Recipient] = ()
    ) -> Email:
        """Have the `sender` answer the `parent` with that `text`: `to_all` or not, and `adding` people on copy."""
        to = parent.to if sender == parent.sender else [parent.sender]
        others = [*parent.to, *parent.cc] if to_all else []
        cc = [it for it in dict.fromkeys([*others, *adding]) if it != sender and it not in to]
        quoted = "\n".join(f"> {it}".rstrip() for it in parent.text.partition("\n\nOn ")[0].split("\n"))
        text += f"\n\nOn {parent.at:%a, %d %b %Y at %H:%M}, {parent.sender.name} wrote:\n{quoted}"
        # An outsider keeps the hours of whoever they write to.
        at = self._timeline.after(parent.at, sender if isinstance(sender, Person) else next(iter(parent.copies)))
        subject = f"Re: {parent.subject.removeprefix('Re: ')}"
        return self._deliver(Email(self._message_id(sender), sender, list(to), cc, subject, text, at, parent))

    def letter(self, sender: Writer, reader: Recipient, *paragraphs: str) -> str:
        """The `paragraphs` between a greeting to the `reader` and the name of the `sender`."""
        name = "all" if isinstance(reader, MailingList) else reader.name.split()[0]
        closing = f"{self._chance.say(_CLOSING)}\n{sender.name}"
        return "\n\n".join([self._chance.say(_GREETING, name=name), *filter(None, paragraphs), closing])

    def _message_id(self, sender: Writer) -> str:
        return f"<{self._chance.getrandbits(96):024x}@{sender.email.partition('@')[2]}>"

    def _deliver(self, email: Email) -> Email:
        named = [email.sender, *email.to, *email.cc]
        people = (person for it in named for person in (it.members if isinstance(it, MailingList) else [it]))
        for person in dict.fromkeys(people):
            if isinstance(person, Person) and not person.is_guest and person.was_here(email.at):
                email.copies[person] = self._copy(email, person)
        self.emails.append(email)
        self.copy_count += len(email.copies)
        return email

    def _copy_id(self, email: Email) -> str:
        """As in Gmail, it starts with the time, which all the copies of a mail to a long list share."""
        number = int(email.at.timestamp() * 1000) << 20 | self._chance.getrandbits(20)
        while number in self._ids:
            number += 1
        self._ids.add(number)
        return f"{number:016x}"

    def _copy(self, email: Email, owner: Person) -> Copy:
        """The older it is, the likelier that its owner has read it and put it away."""
        chance, age = self._chance, (self._timeline.now - email.at) / DAY
        own_id = self._copy_id(email)
        earlier = next((it.copies[owner] for it in email.thread()[:-1] if owner in it.copies), None)
        copy = Copy(own_id, earlier.thread_id if earlier else own_id)
        if owner is not email.sender:
            copy.in_inbox = chance.maybe(0.9 if age < 7 else 0.4 if age < 30 else 0.05)
            copy.is_unread = copy.in_inbox and chance.maybe(0.6 if age < 7 else 0.2)
            copy.is_starred = chance.maybe(0.02)
        elif email.parent and owner in email.parent.copies:
            email.parent.copies[owner].is_unread = False
        return copy
