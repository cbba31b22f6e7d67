"""How Linear fails, and its hourly limit on requests."""

from soundstage_replicas.plugin import RateLimit, Reply
from soundstage_replicas.services.linear.errors import LinearError, error_reply, unauthenticated
from soundstage_replicas.services.linear.rate_limits import BUDGETS, PERIOD_MILLISECONDS, rate_limit_headers
from soundstage_replicas.services.linear.schema import Call

_OUTAGES = {
    "server_error": (500, "Internal server error", "internal error", "INTERNAL_SERVER_ERROR"),
    "timeout": (503, "Lock timeout", "lock timeout", "LOCK_TIMEOUT"),
}


def fault_reply(kind: str, call: Call, seconds: int) -> Reply:
    if kind == "rate_limit":
        return _rate_limited(call, seconds)
    if kind == "expired_token":
        error = unauthenticated()
        return error_reply([error.entry], error.status)
    status, message, error_type, code = _OUTAGES[kind]
    return error_reply([{"message": message, "extensions": {"type": error_type, "code": code}}], status)


def _rate_limited(call: Call, seconds: int) -> Reply:
    detail = f"Only {BUDGETS['requests']} requests are allowed per 1 hour."
    error = LinearError("Rate limit exceeded", detail, kind="ratelimited", code="RATELIMITED", status=400)
    reply = error_reply([error.entry], error.status)
    reply.headers |= {
        **rate_limit_headers(call, 0),
        "x-ratelimit-requests-remaining": "0",
        "x-ratelimit-requests-reset": str(int((call.now.timestamp() + seconds) * 1000)),
        "retry-after": str(seconds),
    }
    return reply


def rate_limits(operation: str) -> list[RateLimit]:
    return [RateLimit("requests", BUDGETS["requests"], PERIOD_MILLISECONDS // 1000)]
