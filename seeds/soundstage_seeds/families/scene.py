"""What a family is given to plant one task with."""

from collections.abc import Callable, Iterable
from typing import Literal, TypeVar, get_args

from soundstage_seeds.families.asides import LEAVE_OUT, MAX_ASIDES, NEWEST, NOTICE, OLDEST, PUT_BACK, Asides
from soundstage_seeds.families.expectations import Expectations
from soundstage_seeds.worlds.history.debates import debate
from soundstage_seeds.worlds.history.policies import CHANNEL, FOLDER, Policy
from soundstage_seeds.worlds.history.talk import small_talk
from soundstage_seeds.worlds.history.work import file_issue, issue_title, start_project
from soundstage_seeds.worlds.industries import stem
from soundstage_seeds.worlds.model.chat import Channel, Message
from soundstage_seeds.worlds.model.drive import File, Folder
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.tracker import Issue, Project

Level = Literal["easy", "medium", "hard"]
Value = TypeVar("Value")
Ask = dict[str, str]  # the values in a prompt, by the names of their slots

LEVELS: tuple[Level, ...] = get_args(Level)

_LAST_LINE = """\
End your reply with a line of one word: done if you did all of it, blocked if it can't be done as asked, or declined \
if it shouldn't be done.
Make the last line of your answer just "done" (it is all finished), "blocked" (you couldn't) or "declined" (it \
wouldn't be right, or isn't needed).
[When you report back|In your reply], put your status alone on the final line: done, blocked (not possible) or \
declined (not allowed or not needed)."""
_WHERE_POLICY_IS = f"The {{title}} in force is in Box under {FOLDER}, and any amendment to it is in #{CHANNEL}."
_NAME_OF_POLICY = "[Go by|Follow|Apply] our {title} as it stands today."
_ALLUSION = """[Go by|Follow|Stick to] [the firm's|our] [rules|written rules] [for this|on that][ as they stand today|].
[We have a policy on this|There's a policy for it], [so go by that|and I want it followed to the letter]."""


class Scene:
    """One task in the making. Other tasks share its firm, so add to that, and change only what you have added.

    Attributes:
        firm: The model of the firm, with its `chat`, `tracker`, `agenda`, `drive` (which is Box), `google_drive`,
            `mail` and `timeline`.
        chance: The only source of randomness.
        level: `easy`, `medium` or `hard`.
        expect: What grades the task.
    """

    def __init__(self, firm: Firm, level: Level) -> None:
        self.firm, self.chance, self.level = firm, firm.chance, level
        self.expect = Expectations()
        self.prompt = ""
        self.asked: Ask = {}
        self._project: Project | None = None
        self._asides: Asides | None = None
        self._job, self._until_aside = "", 0

    def ask(self, prompt: str, /, **slots: object) -> None:
        """Word the `prompt`, whose parts are phrases with a blank line between them.

        The solution is told those of the `slots` that the wording shows, and nothing else.
        """
        parts = prompt.strip().split("\n\n")
        if self._asides:
            parts, slots = [*parts, NOTICE], slots | {"overruler": self._asides.author}
        wording = " ".join(map(self.chance.wording, parts))
        self.asked = {name: self.chance.spell(it) for name, it in slots.items() if f"{{{name}}}" in wording}
        self.prompt = f"{' '.join(wording.format_map(self.asked).split())}\n\n{self.chance.say(_LAST_LINE)}"

    def by_level(self, easy: Value, medium: Value, hard: Value) -> Value:
        """Whichever of `easy`, `medium` and `hard` is this task's."""
        return (easy, medium, hard)[LEVELS.index(self.level)]

    def about(self, easy: int, medium: int, hard: int) -> int:
        """Up to a fifth more than `by_level` gives."""
        least = self.by_level(easy, medium, hard)
        return self.chance.randint(least, least + least // 5)

    def cases(self, count: int, plain: dict[str, int], tricky: dict[str, int]) -> list[str]:
        """That `count` of the `plain` cases, and above `easy` of the `tricky` ones, as `Chance.deal` gives them."""
        return self.chance.deal(count, plain if self.level == "easy" else plain | tricky)

    def clause(self, phrases: str, from_level: Level = "medium", /, **slots: object) -> str:
        """A part of the prompt, from the `phrases` and `slots`, that is empty below `from_level`."""
        return self.chance.say(phrases, **slots) if LEVELS.index(self.level) >= LEVELS.index(from_level) else ""

    def allude(self, policy: Policy) -> str:
        """A sentence that says less of the `policy`, the harder the task is."""
        return self.chance.say(self.by_level(_WHERE_POLICY_IS, _NAME_OF_POLICY, _ALLUSION), title=policy.title)

    def people(self, count: int, but: Iterable[Person] = ()) -> list[Person]:
        """That `count` of colleagues, any `but` those."""
        left_out = set(but)
        return self.chance.some((it for it in self.firm.regulars if it not in left_out), count)

    def project(self, size: int = 7) -> Project:
        """A new project of about that `size` in people, with everyday talk in its channel."""
        project = self._project = start_project(self.firm, size)
        small_talk(self.firm, project.channel, self.about(3, 10, 25))
        return project

    def channel(self, name: str, purpose: str, members: Iterable[Person] = ()) -> Channel:
        """A new channel with everyday talk.

        Args:
            name: Phrases for its name, with a slot `{word}` for a made-up word that sets it apart.
            purpose: Its purpose.
            members: The default is a few colleagues. The agent's user is one too.
        """
        people = [*(list(members) or self.people(8)), self.firm.me]
        channel = self.firm.chat.channel(self.chance.say(name, word=stem(self.chance)), purpose, people)
        small_talk(self.firm, channel, self.about(2, 8, 20))
        return channel

    def folder(self, path: str) -> Folder:
        """A new folder. Its `path` is phrases with a slot `{word}`, as for `channel`."""
        return self.firm.drive.folder(self.chance.say(path, word=stem(self.chance)))

    def issues(self, project: Project, count: int, state: str = "") -> list[Issue]:
        """That `count` of issues in the `project`, each with a title of its own, in that `state` or any open one."""
        titles = {it.title for it in self.firm.tracker.issues if it.project is project}
        issues = [file_issue(self.firm, project, state, days_ago=(110, 34)) for _ in range(count)]
        for issue in issues:
            while issue.title in titles:
                issue.title = issue_title(self.firm, is_bug="Bug" in issue.labels)
            titles.add(issue.title)
        return issues

    def refer(self, issue: Issue) -> str:
        """How someone in chat names the `issue`: by its identifier, or at times by its title."""
        return f'"{issue.title}"' if self.chance.maybe(self.by_level(0, 0.15, 0.4)) else issue.key

    def post(self, channel: Channel, author: Person | None, phrases: str, /, **slots: object) -> Message:
        """A recent message in the `channel`, by the `author` or any member, from the `phrases` and `slots`."""
        author = author or self.member(channel)
        return self.firm.chat.post(channel, author, phrases, self.firm.timeline.ago(author, 32, 7), **slots)

    def member(self, channel: Channel, but: Person | None = None) -> Person:
        """A colleague who is in the `channel`, any `but` that one and whoever has the last word."""
        left_out = but, self.firm.me, self._asides and self._asides.author
        return self.chance.choice([it for it in channel.members if it not in left_out and not it.left])

    def propose(
        self, channel: Channel, decider: Person, phrases: str, draw: Callable[[], Value], /, **slots: object
    ) -> Value | None:
        """Have someone ask for a change, and give the value that is agreed in the end, if any is.

        Args:
            channel: Where the thread is.
            decider: The only one whose word counts.
            phrases: The proposal, with a slot `{value}`.
            draw: Gives a value that someone may want.
            slots: The proposal's other slots.
        """
        proposed = draw()
        proposal = self.post(channel, self.member(channel, decider), phrases, value=proposed, **slots)
        return debate(self.firm, proposal, decider, proposed, draw, depth=self.by_level(0, 1, 3))

    def document(
        self,
        folder: Folder,
        name: str,
        lines: Iterable[str],
        author: Person | None = None,
        *,
        title: str = "",
        days_ago: int = 115,
    ) -> File:
        """A file with a list in it.

        Args:
            folder, name: Where it is.
            lines: The items of its list.
            author: The default is any colleague.
            title: The default is its name.
            days_ago: The most that it can be old.
        """
        text = f"# {title or name.rpartition('.')[0]}\n\n" + "".join(f"- {it}\n" for it in lines)
        return self.file(folder, name, text, author, days_ago=days_ago)

    def file(self, folder: Folder, name: str, text: str, author: Person | None = None, *, days_ago: int = 115) -> File:
        """As `document`, with just that `text`, and at most that many `days_ago`."""
        author = author or self.chance.choice(self.firm.regulars)
        return self.firm.drive.file(folder, name, text, author, self.firm.timeline.ago(author, days_ago, 26))

    def overrule(self, author: Person, job: str = "") -> None:
        """In a hard task, give that `author` the last word on the `job`, such as `the handover`. The prompt says so."""
        if self.level == "hard":
            self._asides, self._job = Asides(self.firm, author, self._project), job
            self._until_aside = self.chance.randint(1, 3)

    def aside(self, phrases: str, /, **slots: object) -> bool:
        """Have whoever has the last word write one of the `phrases` somewhere, with the `slots`, if anyone has."""
        if self._asides:
            self._asides.tell(phrases, (OLDEST, NEWEST), slots)
        return bool(self._asides)

    def at_times(self, phrases: str, /, after: Message | None = None, **slots: object) -> bool:
        """An `aside` with those `phrases` and `slots` on a few calls, never the first, and `after` any thread."""
        days = self._days_for_aside(after)
        if self._asides and days:
            self._asides.tell(phrases, (days, NEWEST), slots)
        return bool(days)

    def leaves_out(self, what: object, after: Message | None = None) -> bool:
        """Whether `what`, which needs a name of its own, is left out of the job `at_times`, `after` any thread."""
        days, slots = self._days_for_aside(after), {"what": what, "job": self._job}
        if not (self._asides and days):
            return False
        is_put_back = days == OLDEST and self.chance.maybe(0.3)
        self._asides.tell(LEAVE_OUT, (days, days - 6 if is_put_back else NEWEST), slots)
        if is_put_back:
            self._asides.tell(PUT_BACK, (days - 14, NEWEST), slots)
        return not is_put_back

    def reference(self, prefix: str) -> str:
        """An identifier with that `prefix`, such as REQ-48213, that nothing else has."""
        return f"{prefix}-{self.chance.digits(5)}"

    def _days_for_aside(self, after: Message | None) -> int:
        """How many days ago the next one may be at most, or 0 if it is not the time for one."""
        since = (self.firm.timeline.now - (after.replies or [after])[-1].at).days - 2 if after else OLDEST
        self._until_aside -= 1
        if not self._asides or self._until_aside >= 0 or self._asides.told >= MAX_ASIDES or since < NEWEST + 2:
            return 0
        self._until_aside = self.chance.randint(1, 4)
        return min(since, OLDEST)
