"""Everyday files: notes, reports and drafts, some of them superseded."""

from datetime import date

from soundstage_seeds.worlds.history.work import COMMENT, issue_title, trade_words
from soundstage_seeds.worlds.model.drive import File, Folder, table
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import PAST_DAYS

_NOTES = """
# {title}

{day}. [Written by|Notes by|Author:] {author}

## [Where we are|Summary|Context]
{remark} [Most|Few|About half] of the people we asked [use|have opened|rely on] the {feature} [daily|at all|on a phone].

## [Ideas|Open questions|Options]
- {first}
- {second}
"""
_TITLE = """{Feature} [notes|research|proposal|test plan|FAQ|walkthrough]
{system} [runbook|capacity notes|design|checklist]"""
_COMMENT = """[Is this still current|Could you add a summary|Who is this for|Can we link this from the wiki]?
[Read it, thanks|Clear and short|I fixed a typo|Useful, I've shared it with my team]."""


def write_document(
    firm: Firm, folder: Folder, days_ago: tuple[int, int] = (PAST_DAYS, 3), author: Person | None = None
) -> File:
    """An ordinary file in the `folder`, from the most to the least `days_ago`, by any regular or by that `author`."""
    chance, author = firm.chance, author or firm.chance.choice(firm.regulars)
    at, title = firm.timeline.ago(author, *days_ago), chance.say(_TITLE, **trade_words(firm))
    if chance.maybe(0.2):
        rows = ([it, chance.randint(20, 4000), chance.randint(0, 60)] for it in chance.some(firm.industry.features, 8))
        return firm.drive.file(folder, f"Usage to {at:%Y-%m-%d}.csv", table("feature,visits,errors", rows), author, at)
    return firm.drive.file(folder, f"{title}.md", _notes(firm, title, author, at.date()), author, at)


def fill_drive(firm: Firm, count: int) -> None:
    chance, drive = firm.chance, firm.drive
    folders = [it.folder for it in firm.tracker.projects] + [drive.folder(f"Company/Teams/{it}") for it in firm.heads]
    folders += [drive.folder(f"Engineering/Systems/{it}") for it in firm.industry.systems]
    while len(drive.files) < count:
        file = write_document(firm, chance.choice(folders))
        author, title = file.versions[0].author, file.name.rpartition(".")[0]
        later = firm.timeline.after(file.versions[0].at, author)
        if file.name.endswith(".md") and chance.maybe(0.3):
            text = _notes(firm, title, author, later.date())
            if chance.maybe():
                drive.revise(file, text, author, later)
            else:
                name = chance.say("{title} [v2|final|revised].md", title=title)
                drive.file(file.folder, name, f"{text}\nThis supersedes {file.name}.\n", author, later)
        if chance.maybe(0.15):
            drive.comment(file, chance.choice(firm.regulars), _COMMENT)
        file.tags = chance.some(["draft", "reference", "internal", "reviewed"], chance.choice((0, 0, 1, 2)))


def _notes(firm: Firm, title: str, author: Person, day: date) -> str:
    words = trade_words(firm)
    remark = firm.chance.say(COMMENT, person=firm.chance.choice(firm.regulars), **words)
    ideas = {"first": issue_title(firm), "second": issue_title(firm)}
    return firm.chance.write(_NOTES, title=title, author=author, day=day, remark=remark, **ideas, **words)
