"""A replica of Google Calendar's API v3."""

from functools import partial

from soundstage_replicas.plugin import Database, Service, Users
from soundstage_replicas.services.google.calendar import scopes, seeding
from soundstage_replicas.services.google.calendar.schema import SCHEMA, Settings
from soundstage_replicas.services.google.common import accounts
from soundstage_replicas.services.google.common.credential_files import credential_files
from soundstage_replicas.services.google.common.scopes import PREFIX, Scopes

BASE_URL = "https://www.googleapis.com/calendar/v3"
USERS = Users("calendar_users", email="email", names=("display_name",))


def _direct_url(path: str) -> str:
    is_whole = path.startswith(("calendar/v3/", "batch/", "discovery/", "oauth2/", "userinfo/"))
    return f"https://www.googleapis.com/{'' if is_whole else 'calendar/v3/'}{path}"


def _time_zone(db: Database, user_id: str) -> str | None:
    if setting := db.first("calendar_settings", user_id=user_id, setting_id="timezone"):
        return str(setting["value"])
    user = db.get("calendar_users", user_id)
    primary = user and (db.get("calendars", user["email"]) or db.first("calendars", owner_id=user_id))
    return primary["time_zone"] if primary else None


SERVICE = Service(
    name="calendar",
    base_url=BASE_URL,
    address=f"Google Calendar: {BASE_URL}",
    hosts=accounts.hosts_of("calendar"),
    realm=accounts.REALM,
    schema=SCHEMA,
    settings=Settings,
    users=USERS,
    api=f"{__name__}.replica:API",
    credential_fields=partial(accounts.credential_fields, "calendar"),
    scopes=Scopes("calendar", scopes.BY_METHOD).known,
    widest_scopes=(f"{PREFIX}calendar",),
    credential_files=credential_files,
    direct_url=_direct_url,
    time_zone=_time_zone,
    newest_time=seeding.newest_time,
    from_agent_diff=seeding.from_agent_diff,
)
