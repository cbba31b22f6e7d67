"""A replica of Gmail's API v1, with the People and Tasks APIs."""

from datetime import datetime
from functools import partial

from soundstage_replicas.plugin import Database, Service, Users, parse_time
from soundstage_replicas.services.google.common import accounts
from soundstage_replicas.services.google.common.credential_files import credential_files
from soundstage_replicas.services.google.gmail import scopes, seeding
from soundstage_replicas.services.google.gmail.people import scopes as people_scopes
from soundstage_replicas.services.google.gmail.people import tables as people_tables
from soundstage_replicas.services.google.gmail.schema import SCHEMA
from soundstage_replicas.services.google.gmail.tasks import scopes as tasks_scopes
from soundstage_replicas.services.google.gmail.tasks import tables as tasks_tables

BASE_URL = "https://gmail.googleapis.com/gmail/v1"
PEOPLE_URL, TASKS_URL = "https://people.googleapis.com/v1", "https://tasks.googleapis.com/tasks/v1"
USERS = Users("gmail_users", email="email", names=("display_name",), takes_outsiders=True)


def _direct_url(path: str) -> str:
    if path.startswith(("v1/people", "v1/contactGroups", "v1/otherContacts", "batch/people/")):
        return f"https://people.googleapis.com/{path}"
    if path.startswith(("tasks/v1/", "batch/tasks/")):
        return f"https://tasks.googleapis.com/{path}"
    is_whole = path.startswith(("gmail/v1/", "upload/", "resumable/", "batch", "discovery/", "oauth2/", "userinfo/"))
    host = accounts.SHARED_HOST if path.startswith(("discovery/", "oauth2/", "userinfo/")) else "gmail.googleapis.com"
    return f"https://{host}/{path}" if is_whole else f"{BASE_URL}/{path}"


def _time_zone(db: Database, user_id: str) -> str | None:
    user = db.get("gmail_users", user_id)
    return user["time_zone"] if user else None


def _newest_time(db: Database) -> datetime | None:
    newest = db.value("SELECT max(internal_date) FROM gmail_messages")
    return parse_time(newest) if newest else None


def _scopes() -> list[str]:
    return list(dict.fromkeys([*scopes.SCOPES.known(), *people_scopes.SCOPES.own, *tasks_scopes.SCOPES.own]))


def _seed_warnings(db: Database) -> list[str]:
    return [*seeding.warnings(db), *people_tables.warnings(db), *tasks_tables.warnings(db)]


SERVICE = Service(
    name="gmail",
    base_url=BASE_URL,
    address=f"Gmail: {BASE_URL}; Google People: {PEOPLE_URL}; Google Tasks: {TASKS_URL}",
    hosts=(*accounts.hosts_of("gmail", has_uploads=True), *accounts.hosts_of("people"), *accounts.hosts_of("tasks")),
    realm=accounts.REALM,
    schema=SCHEMA,
    users=USERS,
    api=f"{__name__}.replica:API",
    credential_fields=partial(accounts.credential_fields, "gmail"),
    scopes=_scopes,
    widest_scopes=scopes.WIDEST,
    credential_files=credential_files,
    direct_url=_direct_url,
    time_zone=_time_zone,
    newest_time=_newest_time,
    seed_warnings=_seed_warnings,
)
