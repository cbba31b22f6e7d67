"""A task's calls to Calendar: a method, with its parameters and the fields of its body side by side."""

from soundstage_replicas.services.google.calendar.api import ROUTER
from soundstage_replicas.services.google.calendar.dispatch import API_PATH, OPERATIONS
from soundstage_replicas.store.service import Scripting
from soundstage_replicas.wire.http import Json, Request


def _request_for(method: str, arguments: Json) -> Request:
    route = ROUTER.named(method)
    defaults = {"calendarId": "primary"} if "calendarId" in route.path_names else {}
    return route.write(f"https://www.googleapis.com{API_PATH}", {**defaults, **arguments})


SCRIPTING = Scripting(
    _request_for,
    [*OPERATIONS, "batch", "token", "discovery"],
    stray=("calendars.insert", {"summary": "A stray calendar"}),
)
