"""From a seed to a firm, and from a firm to its seed files."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from soundstage_seeds.worlds.chance import Chance
from soundstage_seeds.worlds.hiring import found_firm
from soundstage_seeds.worlds.history import customers, documents, incidents, meetings, places, policies, talk, work
from soundstage_seeds.worlds.history.correspondence import fill_mailboxes
from soundstage_seeds.worlds.history.debates import debate
from soundstage_seeds.worlds.history.paperwork import fill_google_drive
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.views import box, calendar, gmail, google_drive, linear, slack
from soundstage_seeds.worlds.views.rows import stamp

VIEWS = {
    "box": box.view,
    "calendar": calendar.view,
    "drive": google_drive.view,
    "gmail": gmail.view,
    "linear": linear.view,
    "slack": slack.view,
}

_NEW_TARGET = """[Can we|Should we|I'd like to] [move|push|reset] the [target|launch|end] date of {project} to {day}?"""


@dataclass(frozen=True)
class Size:
    people: int
    messages: int
    issues: int
    events: int
    files: int
    emails: int  # with each mailbox's copy counted


SIZES = {
    "small": Size(24, 2_000, 200, 300, 70, 800),
    "medium": Size(60, 20_000, 2_000, 3_000, 500, 6_000),
    "large": Size(600, 200_000, 20_000, 30_000, 5_000, 60_000),
}


def build_firm(seed: str, size: Size) -> Firm:
    """The firm of that `seed` and `size`, with its history."""
    firm = found_firm(Chance(seed), size.people)
    meetings.plan_the_year(firm, rooms=max(size.people // 12, 5))
    places.open_places(firm)
    places.come_and_go(firm)
    work.form_teams(firm)
    for policy in policies.EVERYDAY:
        policies.adopt(firm, policy)
    for _ in range(size.people // 5):
        _run_project(firm)
    meetings.hold_series(firm)
    customers.win_customers(firm, size.people * 2 // 3)
    incidents.suffer_incidents(firm, size.people // 4)
    work.fill_backlog(firm, size.issues)
    meetings.fill_calendars(firm, size.events)
    documents.fill_drive(firm, size.files)
    talk.fill_chat(firm, size.messages)
    places.keep_a_secret(firm)
    with firm.chance.apart(f"{seed} mail"):
        fill_mailboxes(firm, size.emails)
    with firm.chance.apart(f"{seed} drive"):
        fill_google_drive(firm, notes=size.files // 4)
    return firm


def seed_files(firm: Firm, services: Iterable[str] = VIEWS) -> Iterator[tuple[str, bytes]]:
    """The name and the bytes of the seed of each of the `services`. The `firm` must be complete."""
    firm.tracker.number_issues()
    for service in services:
        user, tables = VIEWS[service](firm)
        description = f"{firm.name}, a fictional maker of {firm.industry.trade}, generated from model-written phrases."
        head = {"format": 1, "service": service, "description": description, "user": user}
        head |= {"now": stamp(firm.timeline.now), "secrets": firm.secrets}
        # A row on each line, so that the file can be searched and compared.
        listed = (f'"{name}": [\n' + ",\n".join(map(_json, rows)) + "\n]" for name, rows in tables.items())
        text = _json(head).removesuffix("}") + ', "tables": {\n' + ",\n".join(listed) + "\n}}\n"
        yield f"{service}.json", firm.tracker.with_keys(text).encode()


_json = json.JSONEncoder(ensure_ascii=False).encode


def _run_project(firm: Firm) -> None:
    project, any_day = work.start_project(firm), partial(firm.timeline.day, 20, 65)
    asker, day = project.members[-1], any_day()
    proposal = firm.chat.post(
        project.channel, asker, _NEW_TARGET, firm.timeline.ago(asker, 60, 10), project=project, day=day
    )
    project.target = debate(firm, proposal, project.lead, day, any_day, depth=8) or project.target
