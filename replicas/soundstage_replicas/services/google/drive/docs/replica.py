"""All that the service needs of Docs."""

from soundstage_replicas.plugin import Json, RateLimit, Request
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import quota_exceeded
from soundstage_replicas.services.google.drive import DOCS_URL, USERS, scopes
from soundstage_replicas.services.google.drive.docs.api import ROUTER
from soundstage_replicas.services.google.drive.docs.requests.editing import TYPES
from soundstage_replicas.services.google.drive.files.for_editors import ensure_account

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


def _request_for(method: str, arguments: Json) -> Request:
    """A task may give one request of a batch as an argument, as in `{documentId: D, replaceAllText: {...}}`."""
    kinds = TYPES.fields["Request"] if method == "documents.batchUpdate" else {}
    if requests := [{name: it} for name, it in arguments.items() if name in kinds]:
        arguments = {name: it for name, it in arguments.items() if name not in kinds}
        arguments["requests"] = [*arguments.get("requests", ()), *requests]
    return ROUTER.named(method).write(f"{DOCS_URL}/", arguments)


def _rate_limit(operation: str) -> RateLimit:
    return RateLimit("docs reads", 300, 60) if operation == "documents.get" else RateLimit("docs writes", 60, 60)


DOCS = Member(
    _DISPATCHER,
    DOCS_URL,
    _request_for,
    _rate_limit,
    lambda: quota_exceeded("docs"),
)
