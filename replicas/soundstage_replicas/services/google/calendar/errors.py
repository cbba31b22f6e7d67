"""The errors that only Calendar has."""

from soundstage_replicas.services.google.common.errors import GoogleError


def empty_range(**location: str) -> GoogleError:
    return GoogleError(400, "timeRangeEmpty", "The specified time range is empty.", "calendar", **location)


def forbidden(message: str = "Forbidden", reason: str = "forbidden") -> GoogleError:
    return GoogleError(403, reason, message, "global" if reason == "forbidden" else "calendar")


def already_deleted() -> GoogleError:
    return GoogleError(410, "deleted", "Resource has been deleted")
