"""What the caller may do with a file."""

from base64 import urlsafe_b64encode
from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256

from soundstage_replicas.plugin import Json, Row, format_time
from soundstage_replicas.services.google.drive import scopes
from soundstage_replicas.services.google.drive.files import sharing, tree
from soundstage_replicas.services.google.drive.files.errors import drive_not_found, file_not_found
from soundstage_replicas.services.google.drive.files.people import me, with_groups
from soundstage_replicas.services.google.drive.files.sharing import rank
from soundstage_replicas.services.google.drive.kinds import FOLDER
from soundstage_replicas.services.google.drive.schema import Call

APP_DATA = "appDataFolder"
_ROOTS_CREATED = "2020-01-01T00:00:00"


def root_id(user_id: str, *, is_app_data: bool = False) -> str:
    digest = urlsafe_b64encode(sha256(f"{user_id}:{is_app_data}".encode()).digest()).decode()
    return f"1{digest[:32]}" if is_app_data else f"0A{digest[:11]}Uk9PVA"


def is_root(file: Json) -> bool:
    """My Drive and the folder for an app's data have no rows. What is at the top of one has no parent_id."""
    return "is_root" in file


class Access:
    """It remembers what it has read, so make another after a change to sharing or to a file's place."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self._grants: dict[str, list[Json]] = {}

    @cached_property
    def addresses(self) -> list[str]:
        """The caller's, and then those of its groups."""
        return with_groups(self.call.db, me(self.call)["email"])

    @cached_property
    def grantees(self) -> set[str]:
        """All whose permissions count for the caller."""
        return {*self.addresses, sharing.domain_of(self.addresses[0]), "anyone"}

    def current(self, grants: Iterable[Json]) -> list[Json]:
        now = format_time(self.call.now)
        return [it for it in grants if not it["expires_at"] or it["expires_at"] > now]

    def grants(self, file: Json) -> list[Json]:
        """All that hold for the file now, whoever has them. Its own come first."""
        if file["id"] not in self._grants:
            above = self.grants(parent) if (parent := tree.parent_of(self.call.db, file)) else []
            passed_down = [{**it, "role": sharing.inherited(it["role"])} for it in above]
            self._grants[file["id"]] = [*self.current(sharing.own_grants(self.call.db, file)), *passed_down]
        return self._grants[file["id"]]

    def mine(self, file: Json) -> list[Json]:
        return [it for it in self.grants(file) if it["grantee"] in self.grantees]

    def role(self, file: Json) -> str | None:
        if file["owner_id"] == self.call.user_id:
            return "owner"
        return max((it["role"] for it in self.mine(file)), key=rank, default=None)

    def has(self, file: Json, role: str) -> bool:
        """That one, or a stronger."""
        return rank(self.role(file)) >= rank(role)

    def is_in_scope(self, file: Json) -> bool:
        """Whether the token reaches the file, if its user does."""
        held = scopes.held(self.call)
        if held is None or is_root(file) or not held <= {scopes.OWN_FILES, scopes.APP_DATA}:
            return True
        is_own = file["app_user_id"] == self.call.user_id and scopes.OWN_FILES in held
        is_reached = scopes.APP_DATA in held if file["is_app_data"] else is_own
        return is_reached or self.call.tolerates("Google keeps the scope drive.file to the files that the app made")

    def sees(self, file: Json) -> bool:
        return bool(self.role(file)) and self.is_in_scope(file)

    def is_listed(self, file: Json) -> bool:
        """One that takes a link is in nobody's lists until they have opened it."""
        if file["owner_id"] == self.call.user_id:
            return True
        for it in self.mine(file):
            if it["type"] in sharing.PEOPLE or (it["type"] == "domain" and it["is_discoverable"]):
                return True
        return self.call.db.get("drive_views", file["id"], self.call.user_id) is not None

    def find(self, file_id: str) -> Row | None:
        """By its id or its alias, whoever may see it."""
        if file := self.call.db.get("drive_files", file_id):
            return file
        for alias, is_app_data in ("root", False), (APP_DATA, True):
            if file_id in (alias, root_id(self.call.user_id, is_app_data=is_app_data)):
                return self.root(is_app_data=is_app_data)
        return None

    def open(self, file_id: str, *, all_drives: bool = True) -> Row:
        file = self.find(file_id)
        if not (file and self.sees(file)) or self.is_hidden(file, all_drives=all_drives):
            raise file_not_found(file_id)
        return file

    def is_hidden(self, file: Json, *, all_drives: bool) -> bool:
        """To a client that does not say that it supports them, what is in a shared drive does not exist."""
        objection = "Google hides the files of shared drives without supportsAllDrives"
        return bool(file["drive_id"]) and not all_drives and not self.call.tolerates(objection)

    def open_drive(self, drive_id: str) -> Row:
        drive = self.call.db.get("drive_files", drive_id)
        if not (drive and tree.is_shared_drive(drive) and self.role(drive)):
            raise drive_not_found(drive_id)
        return drive

    def root(self, *, is_app_data: bool = False) -> Row:
        user_id = self.call.user_id
        return Row(
            dict.fromkeys(self.call.db.schema.tables["drive_files"].columns),
            id=root_id(user_id, is_app_data=is_app_data),
            name="Application Data" if is_app_data else "My Drive",
            mime_type=FOLDER,
            owner_id=user_id,
            modified_by=user_id,
            created_at=_ROOTS_CREATED,
            modified_at=_ROOTS_CREATED,
            version=1,
            is_trashed=False,
            writers_can_share=True,
            readers_can_copy=True,
            is_app_data=is_app_data,
            is_root=True,
        )
