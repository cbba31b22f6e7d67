"""Teams, projects and their issues."""

from datetime import datetime

from soundstage_seeds.worlds.industries import project_name
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import PAST_DAYS
from soundstage_seeds.worlds.model.tracker import AREAS, OPEN, STATES, Comment, Issue, Project, Team

SYMPTOM = """[is blank|times out|shows stale data|loads twice|loses its filters|sorts in the wrong order|freezes]
[cuts off long names|rounds totals wrongly|ignores the time zone|drops the last row|returns a 500|logs people out]
[won't print|skips validation|shows another language|flickers|is very slow|forgets drafts|double-counts entries]"""
CONDITION = """[on Safari|on tablets|on slow connections|after a password reset|for read-only accounts|in dark mode]
[with more than 500 rows|just after midnight|when the name has an accent|after an import|in the first session]
[when two people edit at once|with a screen reader|at the end of the month|behind a proxy|for invited users]"""
_BUG = """The {feature} {symptom} {condition}
{Feature} {symptom} {condition}
[Regression|Bug|Flaky]: {feature} {symptom}
{Feature} {symptom} since the {system} [upgrade|deploy|move]"""
_CHANGE = """[Add|Design|Try] [bulk actions|keyboard shortcuts|an empty state|CSV export|filters|undo|a preview] for \
the {feature}
Let a {user} [share|duplicate|archive|search|schedule|annotate|print] the {feature}
[Document|Translate|Instrument|Cache|Paginate|Simplify|Load-test|Audit] the {feature} \
[queries|settings|emails|permissions|API]
[Move|Copy|Stream] {feature} [data|events|jobs|logs] to {system}
[Upgrade|Pin|Replace|Remove] the [TLS|queue|logging|date|retry|metrics] library in {system}
[Alert on|Graph|Reduce|Investigate] [latency|error rate|memory use|queue depth|cold starts] [in|of] {system}
Spike: [can|should] the {feature} [work offline|use {system}|drop its polling|share code with mobile]?"""
_BACKGROUND = """A {user} [raised this|ran into this|asked about this] [on a call|in a ticket|during onboarding|twice \
last week].
[Came up|Noticed|Spotted] [in review|while pairing|in the logs|in user testing] [on|around] {day}.
[Left over from|Split out of|Follows on from] the [last|earlier|spring] work on the {feature}.
[Probably|Almost certainly|Possibly] [touches|starts in|depends on] {system}."""
_NEXT = """[Needs a test before we merge|No design needed|Check with Support before closing|Behind a flag first].
[Steps are in the recording|I haven't found a reliable way to reproduce it|Happens about one time in five].
[Should be small|Could be bigger than it looks|Worth timeboxing], [I think|at a guess|going by last time].
Done when [a {user} can finish without help|the graph is flat for a day|the old path is gone|docs are updated]."""
COMMENT = """[Reproduced|Couldn't reproduce|Saw it again] [on staging|locally|in production|on my phone][.|, \
screenshot to follow.]
[I think|Looks like|My guess is] [the cache key|a missing index|the retry loop|an old flag] in {system} is \
[involved|to blame].
[Draft|First pass|A small change] is up[ for review|, comments welcome| and the tests pass].
[Do we know|Has anyone checked|Worth asking] [how many accounts use the {feature}|what the old version did|who relies \
on this]?
[Talked it through|Had a quick call|Paired] with {person}[ and we agree on the approach|, notes to follow|; no \
surprises].
[Same root cause as|Smells like|Might overlap with] the {feature} [work|problem|rewrite][.|, but not sure.]"""
_SUMMARY = """[Rebuild|Speed up|Simplify|Open up] the {feature} so that a {user} [needs fewer clicks|can work \
alone|stops calling us].
[Move|Lift] the {feature} [onto|off] {system} [before the busy season|without downtime|for all customers]."""
_UPDATE = """[Steady week|Slow week|Good progress|Mostly reviews this week]. [The {feature} is coming along|{system} \
gave us some trouble|We showed it to a {user}], and [nothing is on fire|morale is fine|testing is next]."""
_SPEC = """
# {project}

Lead: {lead}

## [Why|Background|The problem]
{summary} {background}

## [Scope|What we will do]
- {first}
- {second}

## [Not in scope|Later]
- {third}
"""


def trade_words(firm: Firm) -> dict[str, object]:
    """Values for the slots that most talk about the product has."""
    chance, industry = firm.chance, firm.industry
    feature = chance.choice(industry.features)
    return {
        "feature": feature,
        "Feature": feature.capitalize(),
        "system": chance.choice(industry.systems),
        "user": industry.user,
        "symptom": chance.say(SYMPTOM),
        "condition": chance.say(CONDITION),
    }


def issue_title(firm: Firm, *, is_bug: bool = False) -> str:
    return firm.chance.say(_BUG if is_bug else _CHANGE, **trade_words(firm))


def form_teams(firm: Firm) -> None:
    for key, name in (firm.industry.teams | {"SUP": "Support", "OPS": "Operations"}).items():
        members = list(dict.fromkeys([firm.heads[name], *firm.departments[name]]))
        states = {it: firm.chance.uuid() for it in STATES}
        firm.tracker.teams[name] = Team(firm.chance.uuid(), key, name, members, states)


def product_team(firm: Firm) -> Team:
    return firm.tracker.teams[firm.chance.choice(list(firm.industry.teams.values()))]


def start_project(firm: Firm, size: int = 6, lead: Person | None = None) -> Project:
    """A project of about that `size` in people, with its channel, its folder and its spec. Its `lead` may be given."""
    chance, team, name = firm.chance, product_team(firm), project_name(firm.chance)
    lead = lead or chance.choice(team.members)
    members = [lead, *chance.some(team.members, size // 2), *chance.some(firm.regulars, size)]
    members = list(dict.fromkeys(members))[:size]
    summary = chance.say(_SUMMARY, **trade_words(firm))
    channel = firm.chat.channel(f"proj {name}", summary, [*members, firm.me])
    folder, target = firm.drive.folder(f"Projects/{name}"), firm.timeline.day(45, 65)
    project = Project(chance.uuid(), name, summary, team, lead, members, channel.created, target, channel, folder)
    firm.tracker.projects.append(project)
    scope = {it: issue_title(firm) for it in ("first", "second", "third")}
    spec = chance.write(
        _SPEC, project=name, lead=lead, summary=summary, background=_description(firm, folder.created), **scope
    )
    firm.drive.file(
        folder,
        chance.say("{name} [spec|brief|one-pager].md", name=name),
        spec,
        lead,
        firm.timeline.ago(lead, PAST_DAYS, 70),
    )
    for _ in range(chance.randint(1, 4)):
        post_update(firm, project, lead, (PAST_DAYS, 2))
    return project


def post_update(firm: Firm, project: Project, author: Person, days_ago: tuple[int, int], more: str = "") -> None:
    """An update on the `project` by that `author`, from the most to the least `days_ago`, with any `more` text."""
    text = f"{firm.chance.say(_UPDATE, **trade_words(firm))}\n{more}".strip()
    project.updates.append(Comment(firm.chance.uuid(), author, text, firm.timeline.ago(author, *days_ago)))


def file_issue(
    firm: Firm, home: Team | Project, state: str = "", *, days_ago: tuple[int, int] = (PAST_DAYS, 12)
) -> Issue:
    """An ordinary issue, whose fields you can then set.

    Args:
        firm: Where it is filed.
        home: Its team, or its project.
        state: The default is any open one.
        days_ago: The most and the least time since it was filed.
    """
    chance, project = firm.chance, home if isinstance(home, Project) else None
    creator, is_bug = chance.choice(home.members), chance.maybe(0.4)
    at = firm.timeline.ago(creator, *days_ago)
    team = home.team if isinstance(home, Project) else home
    issue = firm.tracker.issue(team, issue_title(firm, is_bug=is_bug), _description(firm, at), creator, at)
    firm.tracker.move(issue, state or chance.choice(OPEN))
    issue.project = project
    issue.labels = ["Bug" if is_bug else chance.choice(("Feature", "Chore")), chance.choice(AREAS)]
    if issue.state != "Triage":
        issue.priority = chance.choice((0, 2, 3, 3, 4))
        issue.estimate = chance.choice((None, 1, 2, 3, 3, 5, 8))
        issue.assignee = chance.choice(home.members) if issue.state != "Backlog" or chance.maybe() else None
        issue.due = firm.timeline.day(3, 40) if chance.maybe(0.3) and not issue.closed else None
    for _ in range(chance.choice((0, 0, 0, 1, 1, 2))):
        firm.tracker.comment(
            issue, chance.choice(home.members), COMMENT, person=chance.choice(firm.regulars), **trade_words(firm)
        )
    return issue


def fill_backlog(firm: Firm, count: int) -> None:
    chance, issues = firm.chance, firm.tracker.issues
    projects = list(firm.tracker.projects)
    while len(issues) < count:
        home: Team | Project = chance.choice(projects) if chance.maybe(0.4) else product_team(firm)
        state = chance.weighted({"Done": 10, "Canceled": 1, "": 9, "Triage": 1})
        issue = file_issue(firm, home, state, days_ago=(PAST_DAYS, 2))
        if issue.state == "Done" and chance.maybe(0.05):
            leaver = chance.choice(firm.leavers)
            issue.assignee = leaver if leaver.was_here(issue.closed or issue.created) else issue.assignee
        if chance.maybe(0.06) and (other := chance.choice(issues)) is not issue and not other.relations:
            issue.relations.append((chance.choice(("blocks", "related")), other))


def _description(firm: Firm, at: datetime) -> str:
    words = trade_words(firm) | {"day": at.date()}
    return " ".join(firm.chance.say(it, **words) for it in (_BACKGROUND, _NEXT))
