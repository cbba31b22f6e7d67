"""A replica of Google Calendar's API v3, and of the token endpoint that its clients use."""

from collections.abc import Set
from urllib.parse import SplitResult

from soundstage_replicas.services.google.calendar import seeding
from soundstage_replicas.services.google.calendar.schema import SCHEMA, Settings
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.store.database import Database
from soundstage_replicas.store.service import Service, Users
from soundstage_replicas.wire.credentials import OAUTH_FIELDS


def _direct_url(path: str) -> str:
    is_whole = path.startswith(("calendar/v3/", "batch/", "discovery/", "oauth2/"))
    return f"https://www.googleapis.com/{'' if is_whole else 'calendar/v3/'}{path}"


def _credential_fields(url: SplitResult) -> Set[str]:
    is_oauth = url.path.endswith(("/token", "/revoke", "/tokeninfo")) and not url.path.startswith("/calendar/")
    return OAUTH_FIELDS if is_oauth else {"access_token", "oauth_token", "key"}


def _time_zone(db: Database, user_id: str) -> str | None:
    if setting := db.first("calendar_settings", user_id=user_id, setting_id="timezone"):
        return str(setting["value"])
    user = db.get("calendar_users", user_id)
    primary = user and (db.get("calendars", user["email"]) or db.first("calendars", owner_id=user_id))
    return primary["time_zone"] if primary else None


SERVICE = Service(
    name="calendar",
    address="Google Calendar: https://www.googleapis.com/calendar/v3",
    hosts=("www.googleapis.com", "calendar.googleapis.com", "oauth2.googleapis.com"),
    shared_hosts=("oauth2.googleapis.com",),
    time_zone=_time_zone,
    schema=SCHEMA,
    settings=Settings,
    users=Users("calendar_users", email="email", names=("display_name",)),
    token_prefix="ya29.",
    token_variables=("GOOGLE_ACCESS_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN", "GOOGLE_REFRESH_TOKEN"),
    credential_fields=_credential_fields,
    handler="soundstage_replicas.services.google.calendar.dispatch:handle",
    crash_reply=GoogleError(500, "backendError", "Backend Error").reply,
    direct_url=_direct_url,
    newest_time=seeding.newest_time,
    from_agent_diff=seeding.from_agent_diff,
)
