"""The tree of items, and what the acting user may do in it."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from soundstage_replicas.plugin import Json, Row, format_time
from soundstage_replicas.services.box.errors import BoxError, denied, not_found
from soundstage_replicas.services.box.passwords import mark_of
from soundstage_replicas.services.box.schema import ITEM_TABLES, ROOT, Call

_VIEWING = {"see", "preview", "comment"}
_EDITING = {*_VIEWING, "download", "upload", "share", "lock", "edit", "remove", "invite"}
RIGHTS = {
    "owner": {*_EDITING, "manage"},
    "co-owner": {*_EDITING, "manage"},
    "editor": _EDITING,
    "viewer uploader": {*_VIEWING, "download", "upload", "share", "lock"},
    "previewer uploader": {*_VIEWING, "upload"},
    "viewer": {*_VIEWING, "download", "share"},
    "previewer": _VIEWING,
    "uploader": {"see", "upload"},
}
_IN_FORCE = "status = 'accepted' AND (expires_at IS NULL OR expires_at > ?)"


class Tree:
    """It remembers the folders that it has read, so make a new one after a write."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._folders: dict[str, Row | None] = {}
        self._rights: dict[tuple[str, str], set[str]] = {}

    def ancestors(self, item: Row) -> list[Row]:
        """From the parent up, without the root. A seed may hold a cycle, which is cut."""
        found: dict[str, Row] = {}
        while (parent_id := item["parent_id"]) not in (None, ROOT, *found) and (parent := self._folder(parent_id)):
            found[parent_id] = item = parent
        return list(found.values())

    def rights(self, item: Row) -> set[str]:
        key = item["type"], item["id"]
        if key not in self._rights:
            self._rights[key] = self._find_rights(item)
        return self._rights[key]

    def status(self, item: Row) -> str:
        """Trashing a folder changes only its own row, but takes along all below it that is not in the trash already."""
        statuses = (str(it["item_status"]) for it in (item, *self.ancestors(item)))
        return next((status for status in statuses if status != "active"), "active")

    def visible_ancestors(self, item: Row) -> list[Row]:
        """From the root down."""
        above = [it for it in self.ancestors(item) if self.rights(it)]
        return [] if is_root(item) else [self.open("folder", ROOT), *reversed(above)]

    def find(self, kind: str, item_id: str) -> Row:
        """An item that the user can see, also in the trash."""
        item = self._call.db.get(ITEM_TABLES[kind], item_id)
        if item is None or not self.rights(item) or self.status(item) == "deleted":
            raise not_found()
        return item

    def open(self, kind: str, item_id: str, right: str = "see") -> Row:
        item = self.find(kind, item_id)
        if self.status(item) == "trashed":
            raise BoxError(404, "trashed", "Item is trashed")
        return self.require(item, right)

    def require(self, item: Row, right: str) -> Row:
        if right not in self.rights(item):
            raise denied()
        return item

    def children(self, folder: Row) -> list[Row]:
        """What the user finds in a folder. Their root also holds the tops of what is shared with them."""
        own = [it for table in ITEM_TABLES.values() for it in self._call.db.find(table, parent_id=folder["id"])]
        shared = (self._call.db.get(ITEM_TABLES[kind], item_id) for kind, item_id in self._shared if is_root(folder))
        tops = [it for it in shared if it and it["parent_id"] != ROOT and len(self.visible_ancestors(it)) == 1]
        return [it for it in (*own, *tops) if self.rights(it) and self.status(it) == "active"]

    def below(self, folder: Row) -> Iterator[Row]:
        """Every item under a folder, whoever can see it, each after its parent."""
        pending, seen = [folder["id"]], {folder["id"]}
        for folder_id in pending:
            for item in (it for table in ITEM_TABLES.values() for it in self._call.db.find(table, parent_id=folder_id)):
                if item["type"] == "folder" and item["id"] not in seen:
                    seen.add(item["id"])
                    pending.append(item["id"])
                yield item

    def everything(self, status: str | None = "active") -> list[Row]:
        items = [it for table in ITEM_TABLES.values() for it in self._call.db.find(table)]
        self._folders.update({it["id"]: it for it in items if it["type"] == "folder"})
        wanted = (status,) if status else ("active", "trashed")
        return [it for it in items if not is_root(it) and self.rights(it) and self.status(it) in wanted]

    def _folder(self, folder_id: str) -> Row | None:
        if folder_id not in self._folders:
            self._folders[folder_id] = self._call.db.get("box_folders", folder_id)
        return self._folders[folder_id]

    def _find_rights(self, item: Row) -> set[str]:
        if is_root(item):
            return {"see", "preview", "upload"}
        if item["owned_by_id"] in (self._call.user_id, None):
            return RIGHTS["owner"]
        rights: set[str] = set()
        for it in (item, *self.ancestors(item)):
            rights |= RIGHTS["owner"] if it["owned_by_id"] == self._call.user_id else self._link_rights(it)
            granted = RIGHTS.get(self._shared.get((it["type"], it["id"]), ""), set())
            # A collaborator may move or delete what is in a shared folder, but not the shared item itself.
            rights |= granted - {"remove"} if it is item else granted
        return rights

    @cached_property
    def _shared(self) -> dict[tuple[str, str], str]:
        sql = f"SELECT item_type, item_id, role FROM box_collaborations WHERE user_id = ? AND {_IN_FORCE}"
        return {
            (kind, item_id): role
            for kind, item_id, role in self._call.db.query(sql, self._call.user_id, self._call.now)
        }

    @cached_property
    def presented_link(self) -> Json:
        """What the BoxApi header holds: `shared_link`, and perhaps `shared_link_password`."""
        pairs = re.findall(r"(shared_link(?:_password)?)=([^&]*)", self._call.request.headers.get("boxapi", ""))
        return {name: unquote(value) for name, value in pairs}

    def has_presented_link(self, item: Row) -> bool:
        link = item["shared_link"] if isinstance(item["shared_link"], dict) else {}
        is_live = (link.get("unshared_at") or "9") > format_time(self._call.now)
        return self.presented_link.get("shared_link", "") in (link.get("url"), link.get("vanity_url")) and is_live

    def _link_rights(self, item: Row) -> set[str]:
        if not self.presented_link or not self.has_presented_link(item):
            return set()
        if item["shared_link"].get("access") == "collaborators":
            return set()
        password, presented = item["link_password"], self.presented_link.get("shared_link_password", "")
        if password and mark_of(password) != mark_of(presented):
            return set()
        permissions = item["shared_link"].get("permissions", {})
        allowed = {"download": permissions.get("can_download", True), "upload": permissions.get("can_edit")}
        return {"see", "preview", *filter(allowed.get, allowed)}


def is_root(item: Row) -> bool:
    return (item["type"], item["id"]) == ("folder", ROOT)
