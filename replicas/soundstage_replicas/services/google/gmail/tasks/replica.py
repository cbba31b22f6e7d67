"""All that the service needs of Tasks."""

from soundstage_replicas.plugin import Json, RateLimit, Request
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.gmail import TASKS_URL, USERS
from soundstage_replicas.services.google.gmail.accounts import ensure_account
from soundstage_replicas.services.google.gmail.tasks import default_list, scopes, tasks  # noqa: F401 - `tasks` registers its methods
from soundstage_replicas.services.google.gmail.tasks.api import ROUTER

_A_DAY = RateLimit("tasks", 50_000, 24 * 60 * 60)
_DISPATCHER = Dispatcher(
    "tasks", "v1", ROUTER, ensure_account, USERS, scopes.BY_METHOD, errors="both", has_own_host=True
)


def _request_for(method: str, arguments: Json) -> Request:
    """A call that names no list of tasks means the default one."""
    default = {"tasklist": default_list.ALIAS} if method.startswith("tasks.") else {}
    return ROUTER.named(method).write(f"{TASKS_URL}/", default | arguments)


def _rate_limited() -> GoogleError:
    return GoogleError(403, "quotaExceeded", "Quota Exceeded", "usageLimits")


TASKS = Member(_DISPATCHER, TASKS_URL, _request_for, lambda operation: _A_DAY, _rate_limited)
