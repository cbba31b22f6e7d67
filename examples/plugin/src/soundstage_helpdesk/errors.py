"""The help desk's errors."""

from soundstage_replicas.plugin import Refusal, json_reply


class HelpdeskError(Refusal):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(json_reply({"error": code, "message": message}, status, error=code))
