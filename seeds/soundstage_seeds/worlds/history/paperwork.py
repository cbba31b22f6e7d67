"""What a firm keeps in Google Drive: briefs, notes, summaries of policies, templates, trackers and budgets."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from soundstage_seeds.worlds.history import policies
from soundstage_seeds.worlds.history.work import COMMENT, issue_title, trade_words
from soundstage_seeds.worlds.model.agenda import Event
from soundstage_seeds.worlds.model.firm import TIERS, Firm
from soundstage_seeds.worlds.model.google_drive import DATE, MONEY, PERCENT, Item, Sheet
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.model.tracker import OPEN, Issue, Project
from soundstage_seeds.worlds.phrases import YEAR

COMPANY = "Company"  # the shared drive that everyone can write in
MAX_TRACKED = 25  # issues in one project's tracker

_BRIEF = """
# {project}

**Lead:** {lead}

**Target date:** {day}

## [Goal|Why we are doing it]

{summary}

## [Team|Who is on it]

{members}

[Day-to-day talk is in|Ask questions in] {channel}.
"""
_NOTES = """
# {title}

{day}. [Organised by|Chaired by|Called by] {organiser}

## [Invited|People]

{people}

## [Discussion|What was said]

{remark}

## [Ideas|To think about]

- {idea}
"""
_POLICY = """
# {title}, in short

{owner} owns this policy. [The full text is|You can read all of it] in Box under {folder}, and these figures include \
the latest amendment.

{rules}
"""
_TEMPLATES = {
    "Meeting notes": ("Date: {{date}}", "Invited", "Discussion", "Ideas"),
    "Project brief": ("Lead: {{lead}}", "Goal", "Team"),
    "Postmortem": ("Incident: {{code}}", "What happened", "Follow-ups"),
}
_COSTS = "Software", "Travel", "Training", "Contractors", "Equipment", "Events", "Recruiting", "Subscriptions"
_QUESTION = """[Is this still right|Could you say more here|Who should I ask about this|Has this been agreed]?"""
_ANSWER = """[Yes, as far as I know|I'll add a line when I can|Let's cover it in the next sync|Ask me any time]."""


def fill_google_drive(firm: Firm, notes: int) -> None:
    """With the `notes` of that many meetings. It needs the mailing lists, and nothing but Google Drive changes."""
    drive, finance, lists = firm.google_drive, firm.heads["Finance"], firm.mail.lists
    drive.shared_drive(COMPANY, firm.heads["Operations"], [lists["everyone"].email])
    drive.shared_drive("Finance", finance, [lists["finance"].email, firm.me.email])
    _write_templates(firm)
    for policy in policies.EVERYDAY:
        _sum_up(firm, policy)
    issues = defaultdict(list)
    for issue in firm.tracker.issues:
        issues[issue.project].append(issue)
    for project in firm.tracker.projects:
        _write_brief(firm, project)
        _track(firm, project, [it for it in issues[project] if it.state in OPEN][:MAX_TRACKED])
    _list_customers(firm)
    for department in firm.heads:
        _draw_up_budget(firm, department)
    for event in firm.chance.some(filter(lambda it: _was_held(firm, it), firm.agenda.events), notes):
        _take_notes(firm, event)


def bullets(items: Sequence[object]) -> str:
    """The `items` as a list in Markdown."""
    return "\n".join(f"- {it}" for it in items)


def _lately(firm: Firm, person: Person) -> datetime:
    """Later than anything that a file could be out of step with."""
    return firm.timeline.now - (firm.timeline.now - firm.timeline.ago(person, 8)) / 16


def _write_templates(firm: Firm) -> None:
    drive, owner = firm.google_drive, firm.heads["Operations"]
    for name, (opening, *headings) in _TEMPLATES.items():
        text = "\n\n".join(["# {{title}}", opening, *(f"## {it}\n\n{{{{{it.lower()}}}}}" for it in headings)])
        drive.document(drive.place(f"{COMPANY}/Templates"), f"{name} template", text, owner, firm.timeline.start)


def _sum_up(firm: Firm, policy: policies.Policy) -> None:
    chance, drive, owner = firm.chance, firm.google_drive, firm.heads[policy.department]
    rules = [chance.say(policy.terms[name][0], number=it) for name, it in firm.policies[policy.title].items()]
    text = chance.write(_POLICY, title=policy.title, owner=owner, folder=policies.FOLDER, rules=bullets(rules))
    drive.document(drive.place(f"{COMPANY}/Policies"), policy.title, text, owner, firm.timeline.ago(owner, 55, 20))


def _write_brief(firm: Firm, project: Project) -> None:
    drive, lead = firm.google_drive, project.lead
    facts = {"summary": project.summary, "members": bullets(project.members), "channel": project.channel}
    text = firm.chance.write(_BRIEF, project=project, lead=lead, day=project.target, **facts)
    folder = drive.place(f"{COMPANY}/Projects/{project}")
    brief = drive.document(folder, f"{project} brief", text, lead, _lately(firm, lead))
    if firm.chance.maybe(0.2):
        brief.roles[firm.chance.choice(firm.guests).email] = "commenter"
    _discuss(firm, brief, project.members, project.summary)


def _track(firm: Firm, project: Project, issues: Sequence[Issue]) -> None:
    drive, headers = firm.google_drive, ("Issue", "Title", "Assignee", "State", "Points", "Due")
    listed = Sheet("Issues", headers, [[it, it.title, it.assignee, it.state, it.estimate, it.due] for it in issues])
    listed.formats = {"Due": DATE}
    counts: list[list[object]] = [
        [state, f"=COUNTIF(Issues!D:D,A{row})", f"=SUMIF(Issues!D:D,A{row},Issues!E:E)"]
        for row, state in enumerate(OPEN, 2)
    ]
    sheets = [listed, Sheet("Summary", ("State", "Issues", "Points"), counts)]
    folder = drive.place(f"{COMPANY}/Projects/{project}")
    drive.spreadsheet(folder, f"{project} tracker", sheets, project.lead, _lately(firm, project.lead))


def _list_customers(firm: Firm) -> None:
    drive, owner = firm.google_drive, firm.heads["Finance"]
    rows: list[list[object]] = [
        [it, it.tier, it.owner, it.renews, it.fee] for it in sorted(firm.customers, key=lambda it: it.name)
    ]
    totals: list[list[object]] = [
        [tier, f"=SUMIF(Customers!B:B,A{row},Customers!E:E)", f"=B{row}/SUM(B$2:B${len(TIERS) + 1})"]
        for row, tier in enumerate(TIERS, 2)
    ]
    headers = "Customer", "Plan", "Account owner", "Renews", "Annual fee"
    sheets = [
        Sheet("Customers", headers, rows, {"Renews": DATE, "Annual fee": MONEY}),
        Sheet("By plan", ("Plan", "Fees", "Share"), totals, {"Fees": MONEY, "Share": PERCENT}),
    ]
    book = drive.spreadsheet(drive.place("Finance"), "Customer book", sheets, owner, firm.timeline.ago(owner, 60, 20))
    book.roles[firm.mail.lists["sales"].email] = "reader"


def _draw_up_budget(firm: Firm, department: str) -> None:
    chance, drive, owner = firm.chance, firm.google_drive, firm.heads["Finance"]
    rows: list[list[object]] = []
    for row, cost in enumerate(chance.some(_COSTS, chance.randint(4, 7)), 2):
        planned = 50 * chance.randint(4, 30) * len(firm.departments[department])
        rows.append([cost, planned, planned * chance.randint(25, 110) / 100, f"=B{row}-C{row}"])
    rows.append(["Total", *(f"=SUM({it}2:{it}{len(rows) + 1})" for it in "BCD")])
    headers = "Cost", "Planned", "Spent", "Left"
    sheets = [Sheet(str(YEAR), headers, rows, dict.fromkeys(headers[1:], MONEY))]
    at = firm.timeline.ago(owner, 40)
    budget = drive.spreadsheet(drive.place("Finance/Budgets"), f"{department} budget", sheets, owner, at)
    budget.roles[firm.heads[department].email] = "writer"
    _discuss(firm, budget, [firm.heads[department]], None)


def _was_held(firm: Firm, event: Event) -> bool:
    is_single = not (event.weeks > 1 or event.is_cancelled or event.is_private)
    return is_single and bool(event.guests) and event.end < firm.timeline.now - DAY


def _take_notes(firm: Firm, event: Event) -> None:
    """Some are in the team's folder, and the others in the organiser's own Drive."""
    chance, drive, organiser = firm.chance, firm.google_drive, event.organiser
    guests, day = list(event.guests), event.start.date()
    remark = chance.say(COMMENT, person=guests[0], **trade_words(firm))
    said = {"people": bullets(guests), "remark": remark, "idea": issue_title(firm)}
    text = chance.write(_NOTES, title=event.title, day=day, organiser=organiser, **said)
    folder = drive.place(f"{COMPANY}/Teams/{organiser.department}") if chance.maybe(0.6) else None
    notes = drive.document(folder, f"{event.title}, {day}", text, organiser, firm.timeline.after(event.end, organiser))
    if not folder:
        notes.roles = {it.email: chance.choice(("writer", "commenter")) for it in guests}
        notes.roles |= {firm.domain: "reader"} if chance.maybe(0.2) else {}
    _discuss(firm, notes, guests, remark)


def _discuss(firm: Firm, item: Item, readers: Sequence[Person], quoted: str | None) -> None:
    chance, drive = firm.chance, firm.google_drive
    others = [it for it in readers if it is not item.owner]
    if others and chance.maybe(0.25):
        discussion = drive.comment(item, chance.choice(others), chance.say(_QUESTION), quoted)
        if chance.maybe(0.7):
            drive.reply(discussion, item.owner, chance.say(_ANSWER))
            discussion.is_resolved = chance.maybe()
