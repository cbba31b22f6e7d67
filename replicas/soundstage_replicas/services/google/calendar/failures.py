"""How Google Calendar fails, and its quota for each user."""

from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.common.errors import GoogleError, rate_limited
from soundstage_replicas.store.service import Failures, RateLimit
from soundstage_replicas.wire.http import Reply

_QUOTA = RateLimit("queries", 600, 60)
_OUTSIDE_THE_QUOTA = ("token", "discovery")


def _reply(kind: str, call: Call, seconds: int) -> Reply:
    if kind == "rate_limit":  # Google names no time to wait: its clients back off by themselves
        return rate_limited().reply
    if kind == "expired_token":
        reply = GoogleError(401, "authError", "Invalid Credentials", header="Authorization").reply
        reply.headers["www-authenticate"] = 'Bearer realm="https://accounts.google.com/", error="invalid_token"'
        return reply
    return GoogleError(503 if kind == "timeout" else 500, "backendError", "Backend Error").reply


def _limits_for(operation: str) -> list[RateLimit]:
    return [] if operation in _OUTSIDE_THE_QUOTA else [_QUOTA]


FAILURES = Failures(_reply, _limits_for)
