"""Google's errors."""

from soundstage_replicas.wire.http import Refusal, json_reply


class GoogleError(Refusal):
    def __init__(self, status: int, reason: str, message: str, domain: str = "global", **location: str) -> None:
        """`location` is `parameter=NAME` or `header=NAME`."""
        detail = {"domain": domain, "reason": reason, "message": message}
        for kind, name in location.items():
            detail.update(locationType=kind, location=name)
        super().__init__(
            json_reply({"error": {"errors": [detail], "code": status, "message": message}}, status, error=reason)
        )


def invalid(message: str) -> GoogleError:
    return GoogleError(400, "invalid", message)


def required(message: str) -> GoogleError:
    return GoogleError(400, "required", message)


def bad_request(message: str = "Bad Request") -> GoogleError:
    return GoogleError(400, "badRequest", message)


def empty_range(**location: str) -> GoogleError:
    return GoogleError(400, "timeRangeEmpty", "The specified time range is empty.", "calendar", **location)


def not_found() -> GoogleError:
    return GoogleError(404, "notFound", "Not Found")


def forbidden(message: str = "Forbidden", reason: str = "forbidden") -> GoogleError:
    return GoogleError(403, reason, message, "global" if reason == "forbidden" else "calendar")


def already_deleted() -> GoogleError:
    return GoogleError(410, "deleted", "Resource has been deleted")


def rate_limited() -> GoogleError:
    return GoogleError(403, "rateLimitExceeded", "Rate Limit Exceeded", "usageLimits")
