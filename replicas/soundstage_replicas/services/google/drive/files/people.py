"""Who is calling, and how the API shows a person."""

from hashlib import sha256

from soundstage_replicas.plugin import Database, Json, Row
from soundstage_replicas.services.google.drive.schema import Call

PHOTO = "https://lh3.googleusercontent.com/a/default-user=s64"

_WITH_GROUPS = """
    WITH RECURSIVE found(address) AS (
        SELECT ? UNION SELECT email FROM found, drive_groups, json_each(members) WHERE value = address
    ) SELECT address FROM found"""


def me(call: Call) -> Row:
    user = call.db.get("drive_users", call.user_id)
    assert user is not None  # signing in sees to that
    return user


def with_groups(db: Database, address: str) -> list[str]:
    """An address, and then those of the groups that it is in, however deep."""
    return [it for (it,) in db.query(_WITH_GROUPS, address.lower())]


def permission_id(address: str) -> str:
    """A person has the same one on every file."""
    return f"{int.from_bytes(sha256(address.lower().encode()).digest()[:8]):020}"


def user_view(call: Call, user_id: str | None) -> Json | None:
    user = call.db.get("drive_users", user_id) if user_id else None
    return user and {
        "kind": "drive#user",
        "displayName": user["display_name"] or user["email"],
        "photoLink": PHOTO,
        "me": user_id == call.user_id,
        "permissionId": permission_id(user["email"]),
        "emailAddress": user["email"],
    }
