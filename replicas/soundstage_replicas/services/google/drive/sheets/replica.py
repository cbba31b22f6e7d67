"""All that the service needs of Sheets."""

from pathlib import Path

from soundstage_replicas.plugin import RateLimit, Router
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import rate_limited
from soundstage_replicas.services.google.common.messages import Types
from soundstage_replicas.services.google.drive import SHEETS_URL, USERS, scopes
from soundstage_replicas.services.google.drive.files.for_editors import ensure_account

ROUTER = Router()
TYPES = Types(Path(__file__).with_name("types.json"), "google.apps.sheets.v4")

_DISPATCHER = Dispatcher(
    "sheets",
    "v4",
    ROUTER,
    ensure_account,
    USERS,
    scopes.OF_SHEETS,
    widest_scope=scopes.SHEETS,
    base_path="/v4/",
    errors="status",
    has_own_host=True,
    types=TYPES,
)
SHEETS = Member(
    _DISPATCHER,
    SHEETS_URL,
    lambda method, arguments: ROUTER.named(method).write(f"{SHEETS_URL}/", arguments),
    lambda operation: RateLimit("sheets", 60, 60),
    rate_limited,
)
