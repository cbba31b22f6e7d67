"""Drive's errors, in Google's words."""

from soundstage_replicas.services.google.common.errors import GoogleError


def file_not_found(file_id: str) -> GoogleError:
    return GoogleError(404, "notFound", f"File not found: {file_id[:200]}.", parameter="fileId")


def drive_not_found(drive_id: str) -> GoogleError:
    return GoogleError(404, "notFound", f"Shared drive not found: {drive_id[:200]}", parameter="driveId")


def part_not_found(kind: str, part_id: str) -> GoogleError:
    """`kind` is permission, comment, reply or revision."""
    return GoogleError(404, "notFound", f"{kind.title()} not found: {part_id[:200]}.", parameter=f"{kind}Id")


def forbidden(reason: str, message: str, **location: str) -> GoogleError:
    return GoogleError(403, reason, message, **location)


def insufficient_permissions() -> GoogleError:
    return forbidden("insufficientFilePermissions", "The user does not have sufficient permissions for this file.")


def not_writable(message: str = "The resource body includes fields which are not directly writable.") -> GoogleError:
    return forbidden("fieldNotWritable", message)


def invalid_value(parameter: str, message: str = "Invalid Value") -> GoogleError:
    return GoogleError(400, "invalid", message, parameter=parameter)


def bad_conversion() -> GoogleError:
    return GoogleError(400, "badRequest", "The requested conversion is not supported.", parameter="convertTo")


def bad_sharing(reason: str) -> GoogleError:
    return GoogleError(400, "invalidSharingRequest", f'Bad Request. User message: "{reason}"')


def not_an_administrator() -> GoogleError:
    message = (
        "The requesting user does not have the administrator privilege required to list or manage all shared drives."
    )
    return forbidden("noListTeamDrivesAdministratorPrivilege", message)


def rate_limited() -> GoogleError:
    return GoogleError(403, "userRateLimitExceeded", "User rate limit exceeded.", "usageLimits")
