"""Google's errors."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Self

from pydantic_core import to_json

from soundstage_replicas.plugin import Call, Json, Refusal, Reply, json_reply

_CHALLENGE = 'Bearer realm="https://accounts.google.com/"'


# Calendar's errors have a list of details. Gmail's have a status too, and those of the newest APIs only that.
Style = Literal["details", "both", "status"]

_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}
_STATUSES |= {409: "ABORTED", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE"}
_STATUSES_OF_REASONS = {"failedPrecondition": "FAILED_PRECONDITION", "alreadyExists": "ALREADY_EXISTS"}
_STATUSES_OF_REASONS |= {"conditionNotMet": "FAILED_PRECONDITION"}
_NEWER_MESSAGES = {
    "Invalid Credentials": "Request had invalid authentication credentials. Expected OAuth 2 access token, login "
    "cookie or other valid authentication credential."
}


class GoogleError(Refusal):
    def __init__(self, status: int, reason: str, message: str, domain: str = "global", **location: str) -> None:
        """`location` is `parameter=NAME` or `header=NAME`."""
        detail = {"domain": domain, "reason": reason, "message": message}
        for kind, name in location.items():
            detail.update(locationType=kind, location=name)
        self.message = message
        self._error: Json = {"errors": [detail], "code": status, "message": message}
        super().__init__(json_reply({"error": self._error}, status, error=reason))

    def styled(self, style: Style) -> Self:
        error, code = dict(self._error), self.reply.status
        if style != "details" and (status := _STATUSES_OF_REASONS.get(self.reply.error or "", _STATUSES.get(code))):
            error |= {"message": _NEWER_MESSAGES.get(error["message"], error["message"]), "status": status}
        if style == "status":
            del error["errors"]
        self.reply.body = to_json({"error": error})
        return self


class Lacking(GoogleError):
    """Google has `what`, and we do not. The step is flagged as a gap. It is a 400, so that no client tries again."""

    def __init__(self, what: str) -> None:
        self.gap = f"{what} is not replicated"
        super().__init__(400, "notReplicated", f"{self.gap}.")


def invalid(message: str) -> GoogleError:
    return GoogleError(400, "invalid", message)


def required(message: str) -> GoogleError:
    return GoogleError(400, "required", message)


def invalid_argument(message: str) -> GoogleError:
    return GoogleError(400, "invalidArgument", message)


def bad_field(field: str, description: str, message: str = "") -> GoogleError:
    """What the newer APIs answer to a request that they cannot read. The `message` is by default the description."""
    error, place = invalid_argument(message or description), {"field": field} if field else {}
    violations = [{**place, "description": description}]
    error._error["details"] = [{"@type": "type.googleapis.com/google.rpc.BadRequest", "fieldViolations": violations}]
    return error


def failed_precondition(message: str) -> GoogleError:
    return GoogleError(400, "failedPrecondition", message)


def no_such_entity() -> GoogleError:
    """The newer APIs' 404."""
    return GoogleError(404, "notFound", "Requested entity was not found.")


def bad_request(message: str = "Bad Request") -> GoogleError:
    return GoogleError(400, "badRequest", message)


def not_found() -> GoogleError:
    return GoogleError(404, "notFound", "Not Found")


def rate_limited() -> GoogleError:
    return GoogleError(403, "rateLimitExceeded", "Rate Limit Exceeded", "usageLimits")


def quota_exceeded(api: str) -> GoogleError:
    """What Sheets and Docs answer in place of `rate_limited`."""
    message = f"Quota exceeded for requests per minute per user of service '{api}.googleapis.com'."
    return GoogleError(429, "rateLimitExceeded", message)


def unauthenticated() -> GoogleError:
    error = GoogleError(401, "authError", "Invalid Credentials", header="Authorization")
    error.reply.headers["www-authenticate"] = f'{_CHALLENGE}, error="invalid_token"'
    return error


def insufficient_scopes(service: str, method: str, scopes: Sequence[str]) -> Refusal:
    """`service` and `method` are Google's inner names, and any of the `scopes` would have done."""
    info = {"reason": "ACCESS_TOKEN_SCOPE_INSUFFICIENT", "domain": "googleapis.com"}
    info_type = {"@type": "type.googleapis.com/google.rpc.ErrorInfo"}
    error = {
        "code": 403,
        "message": "Request had insufficient authentication scopes.",
        "errors": [{"message": "Insufficient Permission", "domain": "global", "reason": "insufficientPermissions"}],
        "status": "PERMISSION_DENIED",
        "details": [{**info_type, **info, "metadata": {"service": service, "method": method}}],
    }
    reply = json_reply({"error": error}, 403, error="insufficientPermissions")
    reply.headers["www-authenticate"] = f'{_CHALLENGE}, error="insufficient_scope", scope="{" ".join(scopes)}"'
    return Refusal(reply)


def backend_error(status: int = 500) -> GoogleError:
    return GoogleError(status, "backendError", "Backend Error")


def fault(kind: str, of_rate: Callable[[], GoogleError] = rate_limited) -> GoogleError:
    """Google names no time to wait: its clients back off by themselves."""
    if kind == "rate_limit":
        return of_rate()
    return unauthenticated() if kind == "expired_token" else backend_error(503 if kind == "timeout" else 500)


def fault_reply(kind: str, call: Call[Any], seconds: int) -> Reply:
    return fault(kind).reply
