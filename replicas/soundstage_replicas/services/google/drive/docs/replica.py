"""All that the service needs of Docs."""

from pathlib import Path

from soundstage_replicas.plugin import RateLimit, Router
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import rate_limited
from soundstage_replicas.services.google.common.messages import Types
from soundstage_replicas.services.google.drive import DOCS_URL, USERS, scopes
from soundstage_replicas.services.google.drive.files.for_editors import ensure_account

ROUTER = Router()
TYPES = Types(Path(__file__).with_name("types.json"), "google.apps.docs.v1")

_DISPATCHER = Dispatcher(
    "docs",
    "v1",
    ROUTER,
    ensure_account,
    USERS,
    scopes.OF_DOCS,
    widest_scope=scopes.DOCS,
    base_path="/v1/",
    errors="status",
    has_own_host=True,
    types=TYPES,
)
DOCS = Member(
    _DISPATCHER,
    DOCS_URL,
    lambda method, arguments: ROUTER.named(method).write(f"{DOCS_URL}/", arguments),
    lambda operation: RateLimit("docs", 60, 60),
    rate_limited,
)
