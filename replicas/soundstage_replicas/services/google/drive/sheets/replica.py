"""All that the service needs of Sheets."""

from soundstage_replicas.plugin import RateLimit
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import quota_exceeded
from soundstage_replicas.services.google.drive import SHEETS_URL, USERS, scopes
from soundstage_replicas.services.google.drive.files.for_editors import ensure_account
from soundstage_replicas.services.google.drive.sheets import methods  # noqa: F401 - it registers them
from soundstage_replicas.services.google.drive.sheets.api import ROUTER
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES

A_MINUTE = 60  # reads for each user, and as many writes

_READS = (
    "spreadsheets.getByDataFilter",
    "spreadsheets.values.batchGetByDataFilter",
    "spreadsheets.developerMetadata.search",
)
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


def _rate_limit(operation: str) -> RateLimit:
    is_read = operation in _READS or ROUTER.named(operation).method == "GET"
    return RateLimit("sheet reads" if is_read else "sheet writes", A_MINUTE, 60)


SHEETS = Member(
    _DISPATCHER,
    SHEETS_URL,
    lambda method, arguments: ROUTER.named(method).write(f"{SHEETS_URL}/", arguments),
    _rate_limit,
    lambda: quota_exceeded("sheets"),
    _READS,
)
