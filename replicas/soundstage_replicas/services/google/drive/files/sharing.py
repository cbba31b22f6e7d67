"""Roles, and who has one on a file. The API and the grader both read this."""

import re
from collections.abc import Iterator

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.files.tree import upwards
from soundstage_replicas.services.google.drive.kinds import Tables

ROLES = "reader", "commenter", "writer", "fileOrganizer", "organizer", "owner"
DRIVE_ROLES = "fileOrganizer", "organizer"  # only in a shared drive
TYPES = "user", "group", "domain", "anyone"
PEOPLE = "user", "group"

_LABEL = r"[^\W_][\w-]{0,62}"
DOMAIN = re.compile(rf"{_LABEL}(?:\.{_LABEL}){{1,10}}")
ADDRESS = re.compile(rf"[\w.!#$%&'*+/=?^`{{|}}~-]{{1,64}}@{DOMAIN.pattern}")


def rank(role: str | None) -> int:
    return ROLES.index(role) if role else -1


def inherited(role: str) -> str:
    """Whoever owns a folder may edit what others own in it."""
    return "writer" if role == "owner" else role


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].lower()


def own_grants(tables: Tables, file: Json) -> Iterator[Json]:
    """Its rows of drive_permissions, after one of the same shape for its owner."""
    if file["owner_id"] and (owner := tables.get("drive_users", file["owner_id"])):
        unset = dict.fromkeys(("is_discoverable", "expires_at", "shared_by"))
        about = {"file_id": file["id"], "grantee": owner["email"].lower(), "created_at": file["created_at"]}
        yield {**about, "type": "user", "role": "owner", **unset}
    yield from tables.find("drive_permissions", file_id=file["id"])


def grants(tables: Tables, file: Json) -> Iterator[Json]:
    """Its own, and then those that it inherits. Some may have expired."""
    for holder in upwards(tables, file):
        for grant in own_grants(tables, holder):
            yield grant if holder is file else {**grant, "role": inherited(grant["role"])}


def members(tables: Tables, address: str) -> set[str]:
    """The people behind an address, which may be that of a group with groups in it."""
    people, seen, pending = set(), {address}, [address]
    for it in pending:
        if group := tables.get("drive_groups", it):
            pending += [member for member in group["members"] if member not in seen]
            seen.update(group["members"])
        else:
            people.add(it)
    return people
