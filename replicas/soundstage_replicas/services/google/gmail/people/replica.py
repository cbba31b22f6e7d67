"""All that the service needs of People."""

import re

from soundstage_replicas.plugin import BadInput, Json, RateLimit, Request
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.gmail import PEOPLE_URL, USERS
from soundstage_replicas.services.google.gmail.accounts import ensure_account
from soundstage_replicas.services.google.gmail.people import methods, scopes  # noqa: F401 - `methods` registers them
from soundstage_replicas.services.google.gmail.people.api import ROUTER

A_MINUTE = 90  # reads for each user, and as many writes

_DISPATCHER = Dispatcher(
    "people",
    "v1",
    ROUTER,
    ensure_account,
    USERS,
    scopes.BY_METHOD,
    widest_scope=scopes.FULL,
    base_path="/v1/",
    errors="status",
    has_own_host=True,
    lacking=re.compile(r"people/[^/]+:(?:update|delete)ContactPhoto"),
)


def _request_for(method: str, arguments: Json) -> Request:
    """As in Google's clients, a call gives the id in its path as a whole `resourceName`."""
    route, arguments = ROUTER.named(method), dict(arguments)
    for name in (it for it in route.path_names if it not in arguments):
        given = arguments.pop("resourceName", "people/me" if method == "people.connections.list" else "")
        collection, _, arguments[name] = str(given).partition("/")
        if name != f"{collection}Id" or not arguments[name]:
            raise BadInput(f"{method} needs a resourceName, such as {name.removesuffix('Id')}/c1001")
    return route.write(f"{PEOPLE_URL}/", arguments)


def _rate_limit(operation: str) -> RateLimit:
    return RateLimit("contact reads" if ROUTER.named(operation).method == "GET" else "contact writes", A_MINUTE, 60)


def _rate_limited() -> GoogleError:
    return GoogleError(429, "rateLimitExceeded", "Resource has been exhausted (e.g. check quota).")


PEOPLE = Member(_DISPATCHER, PEOPLE_URL, _request_for, _rate_limit, _rate_limited)
