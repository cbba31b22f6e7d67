"""What each term of `q` asks of a row of drive_files, in SQL."""

import json
from collections.abc import Iterable

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.drive.files import content
from soundstage_replicas.services.google.drive.files.access import Access, is_root
from soundstage_replicas.services.google.drive.files.api import stored_time
from soundstage_replicas.services.google.drive.files.errors import file_not_found
from soundstage_replicas.services.google.drive.files.search.grammar import COMPARISONS, Parser, Term, bad_query
from soundstage_replicas.services.google.drive.files.search.text import Finder, among
from soundstage_replicas.services.google.drive.files.views import EDITORS_FILE_BYTES, VIEWED_BY_ME


def _and_below(tops: str) -> str:
    """The ids that the query `tops` gives, and those of all that is in them."""
    return f"""WITH RECURSIVE found(id) AS (
        {tops} UNION SELECT drive_files.id FROM found JOIN drive_files ON parent_id = found.id) SELECT id FROM found"""


TRASHED = _and_below("SELECT id FROM drive_files WHERE is_trashed")
SIZE = f"coalesce(json_extract(upload, '$.size'), (mime_type IN {tuple(content.EDITORS)}) * {EDITORS_FILE_BYTES})"
STARRED = "id IN (SELECT file_id FROM drive_stars WHERE user_id = :user)"

_GRANTED = "SELECT file_id FROM drive_permissions WHERE (expires_at IS NULL OR expires_at > :now)"
_TO_ME = among(":addresses", "grantee")
SHARED_WITH_ME_AT = f"""(SELECT min(created_at) FROM drive_permissions
    WHERE file_id = drive_files.id AND {_TO_ME} AND drive_files.owner_id IS NOT :user)"""

_TIMES = {"createdTime": "created_at", "modifiedTime": "modified_at", "viewedByMeTime": VIEWED_BY_ME}
_TEXTS = {"name": "name COLLATE NOCASE", "mimeType": "mime_type", "shortcutDetails.targetId": "target_id"}
_PROPERTIES = {"properties": "properties", "appProperties": "app_properties"}
_VISIBILITIES = {  # from the widest
    "anyoneCanFind": "type = 'anyone' AND is_discoverable",
    "anyoneWithLink": "type = 'anyone' AND NOT is_discoverable",
    "domainCanFind": "type = 'domain' AND is_discoverable",
    "domainWithLink": "type = 'domain' AND NOT is_discoverable",
}


class FileSearch:
    """Whatever takes a search of its own is done first, so that the SQL stays shallow and its time is bounded.

    Attributes:
        parameters: Those of the conditions that it has given.
        parent_ids: The folders that the query names.
        searched_texts: The values of its fullText terms.
    """

    def __init__(self, access: Access) -> None:
        self._access, self._call, self.finder = access, access.call, Finder(access)
        self.parameters: Json = {
            "user": self._call.user_id,
            "now": self._call.now,
            "addresses": json.dumps(access.addresses),
        }
        self.parent_ids: set[str] = set()
        self.searched_texts: list[str] = []

    def condition(self, query: str) -> str:
        return Parser(query, self._sql_of).parse()

    def bind(self, value: object) -> str:
        self.parameters[name := f"p{len(self.parameters)}"] = value
        return f":{name}"

    def reachable(self) -> set[int]:
        """The rowids of all the files on which the caller has a role."""
        grantee = among(self.bind(json.dumps(sorted(self._access.grantees))), "grantee")
        ids = _and_below(f"SELECT id FROM drive_files WHERE owner_id = :user UNION {_GRANTED} AND {grantee}")
        return {
            it for (it,) in self._call.db.query(f"SELECT rowid FROM drive_files WHERE id IN ({ids})", **self.parameters)
        }

    def _sql_of(self, term: Term) -> str:
        check_time_left()
        match term:
            case Term(field, str(operator), str(value)) if field in _TIMES and operator in COMPARISONS:
                return self._compared(_TIMES[field], operator, value)
            case Term(field, "!=", value):
                return f"NOT ({self._sql_of(Term(field, '=', value))})"
            case Term(field, "=", bool(value)):
                return self._flag(field) if value else f"NOT ({self._flag(field)})"
            case Term(field, "=" | "in", str(value)) if field in _TEXTS:
                return f"{_TEXTS[field]} IS {self.bind(value)}"
            case Term("visibility", "=", str(value)):
                return self._visible(value)
            case Term("parents", "in" | "=", str(value)):
                return self._in_folder(value)
            case Term("owners" | "writers" | "readers" as field, "in", str(value)):
                return self._held_by(field, value)
            case Term(field, "contains", str(value)):
                return self._containing(field, value)
            case Term(field, "has", (key, value)) if field in _PROPERTIES:
                of_value = "" if value is None else f" AND value = {self.bind(value)}"
                return f"EXISTS (SELECT 1 FROM json_each({_PROPERTIES[field]}) WHERE key = {self.bind(key)}{of_value})"
        raise Lacking("A search by labels") if term.field.startswith("labels") else bad_query()

    def _flag(self, field: str) -> str:
        match field:
            case "trashed":
                return self._selected(TRASHED)
            case "starred":
                return STARRED
            case "sharedWithMe":
                return f"owner_id IS NOT :user AND {self._selected(f'{_GRANTED} AND {_TO_ME}')}"
        raise bad_query()

    def _compared(self, column: str, operator: str, value: str) -> str:
        """To the millisecond, as the API shows times."""
        try:
            moment = f"{stored_time(value)}.000"[:23]
        except ValueError:
            raise bad_query() from None
        sql = f"substr({column} || '.000', 1, 23) {operator} {self.bind(moment)}"
        return sql if column.isidentifier() else self._selected(f"SELECT id FROM drive_files WHERE {sql}")

    def _containing(self, field: str, value: str) -> str:
        match field:
            case "mimeType":
                return f"instr(mime_type, {self.bind(value)}) > 0"
            case "name":
                found = self.finder.by_name(value)
                return f"instr(name, {self.bind(value.strip())}) > 0" if found is None else self._among(found, "rowid")
            case "fullText":
                content.check_scope(self._call)
                self.searched_texts.append(value)
                found = self.finder.by_text(value)
                return "1" if found is None else self._among(found, "rowid")
        raise bad_query()

    def _in_folder(self, folder_id: str) -> str:
        folder = self._access.find(folder_id)
        if folder and is_root(folder):
            return f"parent_id IS NULL AND owner_id IS :user AND is_app_data = {folder['is_app_data']:d}"
        if not (folder or self._call.db.value("SELECT 1 FROM drive_changes WHERE file_id = ?", folder_id)):
            raise file_not_found("")  # Google leaves the id out here
        if not (folder and self._access.role(folder)):
            return "0"
        self.parent_ids.add(folder_id)
        return f"parent_id IS {self.bind(folder_id)}"

    def _held_by(self, field: str, person: str) -> str:
        address = self.bind(self._access.addresses[0] if person == "me" else person.lower())
        owned = f"SELECT id FROM drive_files WHERE owner_id = (SELECT id FROM drive_users WHERE email = {address})"
        if field == "owners":
            return self._selected(owned)
        grantee = _TO_ME if person == "me" else f"grantee = {address}"
        role = "role NOT IN ('reader', 'commenter')" if field == "writers" else "1"
        return self._selected(_and_below(f"{owned} UNION {_GRANTED} AND {grantee} AND {role}"))

    def _visible(self, visibility: str) -> str:
        """A file has only the widest that it has been given."""
        if visibility not in (*_VISIBILITIES, "limited"):
            raise bad_query()
        wider: set[str] = set()
        for name, condition in _VISIBILITIES.items():
            found = self._ids(_and_below(f"{_GRANTED} AND {condition}"))
            if name == visibility:
                return self._among(found - wider)
            wider |= found
        return f"NOT {self._among(wider)}"

    def _ids(self, sql: str) -> set[str]:
        return {it for (it,) in self._call.db.query(sql, **self.parameters)}

    def _selected(self, sql: str) -> str:
        return self._among(self._ids(sql))

    def _among(self, values: Iterable[str | int], column: str = "id") -> str:
        return among(self.bind(json.dumps(list(values))), column)


class DriveSearch(FileSearch):
    """That of drives.list. Only an administrator can search by the number of members."""

    def _sql_of(self, term: Term) -> str:
        if term.field not in ("name", "createdTime", "hidden"):
            raise bad_query()
        return super()._sql_of(term)

    def _flag(self, field: str) -> str:
        if field != "hidden":
            raise bad_query()
        return "id IN (SELECT file_id FROM drive_views WHERE user_id = :user AND is_hidden)"
