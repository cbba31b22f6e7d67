"""Decisions that someone made in passing, in whatever tool they had open. Hard tasks have a few."""

from collections.abc import Callable, Iterator

from soundstage_seeds.worlds.history.debates import REMARK
from soundstage_seeds.worlds.history.documents import write_document
from soundstage_seeds.worlds.history.meetings import TITLE
from soundstage_seeds.worlds.history.work import COMMENT, file_issue, post_update, trade_words
from soundstage_seeds.worlds.model.agenda import HALF_HOUR, Event
from soundstage_seeds.worlds.model.drive import Folder
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.tracker import Project

Span = tuple[int, int]  # the most and the least days ago

MAX_ASIDES = 7
OLDEST, NEWEST = 24, 2  # in days
NOTICE = """[Bear in mind that|One more thing:] {overruler} [makes decisions in passing|hands out exceptions], in \
whichever of our tools they happen to have open. Anything they've written in the past month that bears on this \
overrides the above.
{overruler} has the last word on all of this, and [tends to give it wherever they happen to be writing|doesn't keep \
to one place], in any of our tools. [Honour|Follow] whatever they have said about it in the past month."""
LEAVE_OUT = """[Please leave|Let's keep|I've decided to leave] {what} out of {job}[.|, I'll explain later.|; it's a \
special case.]
{what} [is exempt from|should be skipped in|isn't to be part of] {job}[.|, by my decision.]
[Whoever handles|When we get to] {job}: [skip|pass over|don't include] {what}."""

PUT_BACK = """[Disregard|I withdraw|Forget] [my exception for|what I said about leaving out] {what}[.|, treat it like \
the rest.]
{what} [is back in|counts in] {job} after all[.|, sorry for the back and forth.]"""

_JOTTINGS = "[Odds and ends|Notes|Loose ends|Follow-ups] from [this week's sync|the {feature} meeting|planning]"


class Asides:
    """Those of one `author`. Each is in another kind of place, which one of the vendors' searches or lists reaches."""

    def __init__(self, firm: Firm, author: Person, project: Project | None) -> None:
        self.author, self.told = author, 0
        self._firm, self._project = firm, project
        self._places = self._in_turn()

    def tell(self, phrases: str, days_ago: Span, slots: dict[str, object]) -> None:
        """Have the author write one of the `phrases` somewhere, that many `days_ago`, with the `slots` filled in."""
        chance = self._firm.chance
        others = [
            chance.say(COMMENT, person=chance.choice(self._firm.regulars), **trade_words(self._firm))
            for _ in range(chance.randint(0, 2))
        ]
        next(self._places)("\n".join([*others, chance.say(phrases, **slots)]), days_ago)
        self.told += 1

    def _in_turn(self) -> Iterator[Callable[[str, Span], None]]:
        places = [self._in_thread, self._in_dm, self._on_issue, self._in_event, self._in_notes, self._on_file]
        while True:
            yield from self._firm.chance.shuffled([*places, *[self._in_update] * bool(self._project)])

    def _in_thread(self, text: str, days_ago: Span) -> None:
        firm = self._firm
        channel = firm.chat.channels[firm.chance.choice((self.author.department.lower(), "general"))]
        opener = firm.chance.choice(firm.departments[self.author.department])
        thread = firm.chat.post(channel, opener, REMARK, firm.timeline.ago(opener, *days_ago), **trade_words(firm))
        firm.chat.reply(thread, self.author, "{text}", text=text)

    def _in_dm(self, text: str, days_ago: Span) -> None:
        firm = self._firm
        firm.chat.post(
            firm.chat.dm(firm.me, self.author),
            self.author,
            "{text}",
            firm.timeline.ago(self.author, *days_ago),
            text=text,
        )

    def _on_issue(self, text: str, days_ago: Span) -> None:
        firm = self._firm
        issue = file_issue(
            firm, firm.tracker.teams.get(self.author.department, firm.tracker.teams["Operations"]), days_ago=days_ago
        )
        issue.title = firm.chance.say(_JOTTINGS, **trade_words(firm))
        firm.tracker.comment(issue, self.author, "{text}", text=text)

    def _in_update(self, text: str, days_ago: Span) -> None:
        if self._project:
            post_update(self._firm, self._project, self.author, days_ago, text)

    def _in_event(self, text: str, days_ago: Span) -> None:
        firm = self._firm
        start = self.author.at(firm.timeline.ago(self.author, *days_ago).date(), firm.chance.randint(9, 16))
        title = firm.chance.say(TITLE, **trade_words(firm))
        event = Event(
            title, self.author, start, start + HALF_HOUR, {firm.me: "accepted"}, f"Notes by {self.author}:\n{text}"
        )
        firm.agenda.add(event).edited = firm.timeline.after(event.end, self.author)

    def _in_notes(self, text: str, days_ago: Span) -> None:
        firm, at = self._firm, self._firm.timeline.ago(self.author, *days_ago)
        title = firm.chance.say(_JOTTINGS, **trade_words(firm))
        firm.drive.file(
            self._folder(), f"{title}.md", f"# {title}\n\nWritten by {self.author}\n\n{text}\n", self.author, at
        )

    def _on_file(self, text: str, days_ago: Span) -> None:
        self._firm.drive.comment(write_document(self._firm, self._folder(), days_ago), self.author, "{text}", text=text)

    def _folder(self) -> Folder:
        return self._firm.drive.folder(f"Company/Teams/{self.author.department}")
