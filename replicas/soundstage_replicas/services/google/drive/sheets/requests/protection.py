"""Requests about protected ranges."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.requests.marks import add_mark, update_mark
from soundstage_replicas.services.google.drive.sheets.requests.registry import needed, request
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook


@request("addProtectedRange")
def add_protected_range(book: Workbook, body: Json) -> Json:
    given = needed(body, "protectedRange")
    if given.get("warningOnly") and given.get("editors"):
        raise invalid_argument("ProtectedRange is warningOnly. Editors cannot be set on it.")
    view = add_mark(book, "protectedRange", _with_own_access(book, given))
    return {"protectedRange": view | ({"editors": {}} if given.get("warningOnly") else {})}


@request("updateProtectedRange")
def update_protected_range(book: Workbook, body: Json) -> None:
    given = needed(body, "protectedRange")
    _own_protection(book, given.get("protectedRangeId"))
    _, record = update_mark(book, "protectedRange", given, body.get("fields"))
    book.db.update(record, spec=_with_own_access(book, record["spec"]))


@request("deleteProtectedRange")
def delete_protected_range(book: Workbook, body: Json) -> None:
    book.db.delete(_own_protection(book, body.get("protectedRangeId")))


def _own_protection(book: Workbook, protection_id: int | None) -> Row:
    record = objects.existing(book, "protectedRange", protection_id)
    if not objects.may_edit(book, record["spec"]):
        raise invalid_argument("You do not have permission to change this protected range.")
    return record


def _with_own_access(book: Workbook, spec: Json) -> Json:
    editors = spec.get("editors", {})
    users = list(dict.fromkeys([*editors.get("users", ()), *book.editor[:1]]))
    return {name: it for name, it in spec.items() if name != "requestingUserCanEdit"} | {
        "editors": editors | {"users": users}
    }
