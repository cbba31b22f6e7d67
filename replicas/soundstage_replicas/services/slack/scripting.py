"""A task's calls to Slack: a method and its arguments."""

from soundstage_replicas.errors import BadInput
from soundstage_replicas.services.slack.dispatch import OPERATIONS
from soundstage_replicas.store.service import Scripting
from soundstage_replicas.wire.http import Json, Request, json_request


def _request_for(method: str, arguments: Json) -> Request:
    if method not in OPERATIONS:
        raise BadInput.unknown("method", method, OPERATIONS)
    return json_request("POST", f"https://slack.com/api/{method}", arguments)


SCRIPTING = Scripting(
    _request_for, [*OPERATIONS, "upload", "download"], stray=("conversations.create", {"name": "a-stray-channel"})
)
