"""A replica of Drive's API v3, with the Sheets and Docs APIs, over one set of files."""

from datetime import datetime
from functools import partial

from soundstage_replicas.plugin import Database, Grant, Json, Service, Tokens, Users, parse_time
from soundstage_replicas.services.google.common import accounts
from soundstage_replicas.services.google.common.credential_files import credential_files
from soundstage_replicas.services.google.drive import scopes
from soundstage_replicas.services.google.drive.files import seeding
from soundstage_replicas.services.google.drive.schema import SCHEMA

BASE_URL = "https://www.googleapis.com/drive/v3"
SHEETS_URL, DOCS_URL = "https://sheets.googleapis.com/v4", "https://docs.googleapis.com/v1"
# Besides the APIs' own: where a file's links lead, and where Google's Java client downloads.
EDITORS_HOST = "docs.google.com"
LINK_HOSTS = EDITORS_HOST, "drive.google.com", "drive.usercontent.google.com"
DOWNLOADS = f"{accounts.SHARED_HOST}/download/drive"
USERS = Users("drive_users", email="email", names=("display_name",))


def _direct_url(path: str) -> str:
    if path.startswith(("v4/spreadsheets", "batch/sheets/")):
        return f"https://sheets.googleapis.com/{path}"
    if path.startswith(("v1/documents", "batch/docs/")):
        return f"https://docs.googleapis.com/{path}"
    if path.startswith(("spreadsheets/d/", "spreadsheets/export", "document/d/", "feeds/", "uc?")):
        return f"https://{EDITORS_HOST}/{path}"
    whole = "drive/v", "upload/", "resumable/", "download/", "batch", "discovery/", "oauth2/", "userinfo/"
    return f"https://{accounts.SHARED_HOST}/{path}" if path.startswith(whole) else f"{BASE_URL}/{path}"


def _credential_files(tokens: Tokens, db: Database, grant: Grant) -> dict[str, Json]:
    files = credential_files(tokens, db, grant)
    return files | {"RCLONE_DRIVE_SERVICE_ACCOUNT_FILE": files["GOOGLE_SERVICE_ACCOUNT_FILE"]}


def _time_zone(db: Database, user_id: str) -> str | None:
    user = db.get("drive_users", user_id)
    return user["time_zone"] if user else None


def _newest_time(db: Database) -> datetime | None:
    newest = db.value("SELECT max(modified_at) FROM drive_files")
    return parse_time(newest) if newest else None


SERVICE = Service(
    name="drive",
    base_url=BASE_URL,
    address=f"Google Drive: {BASE_URL}; Google Sheets: {SHEETS_URL}; Google Docs: {DOCS_URL}",
    hosts=(
        *accounts.hosts_of("drive", has_uploads=True),
        *accounts.hosts_of("sheets"),
        *accounts.hosts_of("docs"),
        DOWNLOADS,
        *LINK_HOSTS,
    ),
    realm=accounts.REALM,
    schema=SCHEMA,
    users=USERS,
    api=f"{__name__}.replica:API",
    credential_fields=partial(accounts.credential_fields, "drive"),
    scopes=scopes.known,
    widest_scopes=scopes.WIDEST,
    variables=lambda tokens, db: {"RCLONE_CONFIG_DRIVE_TYPE": "drive"},  # the remote `drive:`
    credential_files=_credential_files,
    home_files={
        ".config/gspread/service_account.json": "GOOGLE_SERVICE_ACCOUNT_FILE",
        ".config/gspread/authorized_user.json": "GOOGLE_TOKEN_FILE",
        ".config/gspread/credentials.json": "GOOGLE_OAUTH_CREDENTIALS",
    },
    direct_url=_direct_url,
    time_zone=_time_zone,
    newest_time=_newest_time,
    seed_warnings=seeding.warnings,
)
