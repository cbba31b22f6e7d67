"""The Drive API."""

from soundstage_replicas.plugin import RateLimit, Router
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import rate_limited
from soundstage_replicas.services.google.drive import BASE_URL, USERS, scopes
from soundstage_replicas.services.google.drive.files.for_editors import ensure_account

ROUTER = Router()
DRIVE = Member(
    Dispatcher("drive", "v3", ROUTER, ensure_account, USERS, scopes.OF_DRIVE, service_scopes=scopes.WIDEST),
    BASE_URL,
    lambda method, arguments: ROUTER.named(method).write(f"{BASE_URL}/", arguments),
    lambda operation: RateLimit("queries", 12_000, 60),
    rate_limited,
)
