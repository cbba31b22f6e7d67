"""Slack's errors, which come with status 200 and `ok: false`."""

from soundstage_replicas.plugin import Json, Reply, json_reply
from soundstage_replicas.services.slack.schema import Call


def error_reply(code: str, status: int = 200, **details: object) -> Reply:
    return json_reply({"ok": False, "error": code, **details}, status, error=code)


class SlackError(Exception):
    def __init__(self, code: str, *messages: str, **details: object) -> None:
        super().__init__(code)
        self.body: Json = {"ok": False, "error": code, **details}
        if messages:
            self.body["response_metadata"] = {"messages": [f"[ERROR] {message}" for message in messages]}


def refuse_unsupported(call: Call, **arguments: object) -> None:
    """Refuse, as a gap of ours, any of these arguments that was given: Slack would have acted on it."""
    for name, value in arguments.items():
        if value:
            call.gap = f"{call.operation} does not support the argument {name}"
            raise SlackError("invalid_arguments", f"unsupported field: {name}")
