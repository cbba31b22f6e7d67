"""Channels and what is said in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import Timeline

_EMOJI = ("slightly_smiling_face", "pray", "sweat_smile", "coffee", "raised_hands", "wave")


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    purpose: str
    creator: Person
    created: datetime
    members: dict[Person, None]
    is_private: bool = False
    is_dm: bool = False
    is_archived: bool = False

    def __str__(self) -> str:
        return f"#{self.name}"


@dataclass(eq=False)
class Message:
    channel: Channel
    author: Person
    text: str
    at: datetime
    parent: "Message | None" = None
    replies: list["Message"] = field(default_factory=list)
    reactions: dict[Person, str] = field(default_factory=dict)
    is_pinned: bool = False

    @property
    def ts(self) -> str:
        return f"{int(self.at.replace(microsecond=0).timestamp())}.{self.at.microsecond:06}"


class Chat:
    def __init__(self, chance: Chance, timeline: Timeline) -> None:
        self._chance, self._timeline = chance, timeline
        self.channels: dict[str, Channel] = {}
        self.messages: list[Message] = []
        self._moments: set[datetime] = set()

    def channel(self, name: str, purpose: str, members: Iterable[Person], *, private: bool = False) -> Channel:
        """A new channel with that `name` and `purpose`, which the first of its `members` made."""
        people = dict.fromkeys(members)
        creator = next(iter(people))
        created = self._timeline.ago(creator, 300, 125)
        slug = "-".join(name.lower().split())
        self.channels[slug] = Channel(f"C0{self._chance.code(9)}", slug, purpose, creator, created, people, private)
        return self.channels[slug]

    def dm(self, one: Person, other: Person) -> Channel:
        """The direct messages between `one` and the `other`."""
        key = " ".join(sorted((one.slack_id, other.slack_id)))
        if key not in self.channels:
            name, created = f"D0{self._chance.code(9)}", max(one.joined, other.joined)
            self.channels[key] = Channel(name, name, "", one, created, {one: None, other: None}, True, is_dm=True)
        return self.channels[key]

    def post(self, channel: Channel, author: Person, phrases: str, at: datetime, /, **slots: object) -> Message:
        """Have the `author` say one of the `phrases` in the `channel` `at` that time, with the `slots` filled in."""
        while at in self._moments:
            at += timedelta(microseconds=1)
        self._moments.add(at)
        channel.members[author] = None
        self.messages.append(Message(channel, author, self.in_voice(author, phrases, slots), at))
        return self.messages[-1]

    def reply(self, parent: Message, author: Person, phrases: str, /, **slots: object) -> Message:
        """The same at the end of the thread of that `parent`."""
        at = self._timeline.after((parent.replies or [parent])[-1].at, author)
        return self.reply_at(parent, author, phrases, at, **slots)

    def reply_at(self, parent: Message, author: Person, phrases: str, at: datetime, /, **slots: object) -> Message:
        """As `reply`, but `at` a time that you choose."""
        message = self.post(parent.channel, author, phrases, at, **slots)
        message.parent = parent
        parent.replies.append(message)
        return message

    def in_voice(self, author: Person, phrases: str, slots: dict[str, object]) -> str:
        chance, voice = self._chance, author.voice
        wording = chance.wording(phrases)
        if chance.maybe(voice.lower_case):
            wording = wording[0].lower() + wording[1:]
        if chance.maybe(voice.no_full_stop):
            wording = wording.removesuffix(".")
        if chance.maybe(voice.emoji):
            wording += f" :{chance.choice(_EMOJI)}:"
        mentioned = {name: it.mention for name, it in slots.items() if isinstance(it, Person) and chance.maybe()}
        return chance.fill(wording, slots | mentioned)
