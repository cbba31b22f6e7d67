"""A task's calls to Slack: a method and its arguments."""

from soundstage_replicas.plugin import BadInput, Json, Request
from soundstage_replicas.services.slack.api import METHODS


def request_for(method: str, arguments: Json) -> Request:
    if method not in METHODS:
        raise BadInput.unknown("method", method, METHODS)
    return Request.with_json("POST", f"https://slack.com/api/{method}", arguments)
