"""Listing and searching files."""

import json
from collections.abc import Iterator
from itertools import islice

from pydantic import Field

from soundstage_replicas.plugin import Json, Row, encode_cursor
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.files.access import Access
from soundstage_replicas.services.google.drive.files.api import Paged, Scoped, route
from soundstage_replicas.services.google.drive.files.errors import forbidden, invalid_value
from soundstage_replicas.services.google.drive.files.resources import FileList
from soundstage_replicas.services.google.drive.files.search import ordering
from soundstage_replicas.services.google.drive.files.search.terms import FileSearch
from soundstage_replicas.services.google.drive.files.search.text import among
from soundstage_replicas.services.google.drive.files.views import USUAL_OF_FILE, file_view
from soundstage_replicas.services.google.drive.schema import Call

MANY = 500  # matches, among which it is quicker to find all that the caller has than to check each

_CORPORA = {"user", "domain", "drive", "allDrives"}
_OLDER_CORPORA = {"default": "user", "teamDrive": "drive", "allTeamDrives": "allDrives"}


class List(Scoped, Paged):
    q: str = Field("", description="Such as `name contains 'plan' and 'FOLDER_ID' in parents and trashed = false`.")
    order_by: str | None = Field(None, description="Such as `folder,modifiedTime desc,name`.")
    corpora: str | None = Field(None, description="user, domain, drive or allDrives")
    corpus: str | None = None

    @property
    def bodies(self) -> set[str]:
        named = [it.strip() for it in (self.corpora or self.corpus or "user").split(",")]
        if not (found := {_OLDER_CORPORA.get(it, it) for it in named}) <= _CORPORA:
            raise invalid_value("corpora")
        return found


@route("files.list", "GET files", FileList)
def list_files(call: Call, args: List) -> Json:
    size, search = args.size(100, 1000), FileSearch(access := Access(call))
    conditions = f"{_corpus(access, args, search)} AND ({search.condition(args.q)})"
    order = _order(call, args, search)
    rows = call.db.query(f"SELECT {ordering.columns(order)} FROM drive_files WHERE {conditions}", **search.parameters)
    if len(rows) > MANY:
        reachable = search.reachable()
        rows = [it for it in rows if int(it[-1]) in reachable]
    found = list(islice(_listed(access, args, search, ordering.after(order, rows, args.position("files"))), size + 1))
    more = {"nextPageToken": encode_cursor("files", json.dumps(found[size - 1][0]))} if len(found) > size else {}
    wanted = args.wanted(USUAL_OF_FILE, "files")
    files = [file_view(access, file, wanted) for _, file in found[:size]]
    return {"kind": "drive#fileList", **more, "incompleteSearch": False, "files": files}


def _corpus(access: Access, args: List, search: FileSearch) -> str:
    """A shared drive itself is in no list of files."""
    call, bodies = access.call, args.bodies
    needs_drives = not bodies.isdisjoint(("drive", "allDrives"))
    args.check_flags(call, needs_drives=needs_drives)
    if ("drive" in bodies) != bool(args.drive) and not call.tolerates("Google takes driveId only with corpora=drive"):
        message = "The driveId parameter must be specified if and only if corpora is set to drive."
        raise forbidden("teamDriveIdRequiresTeamDriveCorpora", message)
    spaces = f"is_app_data IN ({', '.join(f'{it:d}' for it in args.app_data_values)})"
    if args.drive:
        return f"{spaces} AND drive_id = {search.bind(access.open_drive(args.drive)['id'])} AND id != drive_id"
    return f"{spaces} AND {'id IS NOT drive_id' if args.includes_drives or needs_drives else 'drive_id IS NULL'}"


def _order(call: Call, args: List, search: FileSearch) -> list[ordering.Key]:
    """A file is more relevant if it has the words in its name."""
    if args.order_by and search.searched_texts and not call.tolerates("Google cannot sort a fullText search"):
        raise forbidden(
            "forbidden",
            "Sorting is not supported for queries with fullText terms. Results are always in descending relevance "
            "order.",
            parameter="orderBy",
        )
    order = ordering.parse_order(args.order_by or ordering.NEWEST_FIRST)
    if args.order_by or not search.searched_texts:
        return order
    named = [rowid for it in search.searched_texts for rowid in search.finder.by_name(it) or ()]
    return [ordering.Key(among(search.bind(json.dumps(named))), is_descending=True), *order]


def _listed(
    access: Access, args: List, search: FileSearch, rows: list[ordering.Keys]
) -> Iterator[tuple[ordering.Keys, Row]]:
    """Whoever has the link to a folder can list it."""
    is_of_domain = args.bodies == {"domain"}
    for keys in rows:
        check_time_left()
        (file,) = access.call.db.select("drive_files", "WHERE rowid = ?", int(keys[-1]))
        if is_of_domain:
            is_listed = any(it["type"] == "domain" and it["is_discoverable"] for it in access.mine(file))
        else:
            is_listed = file["parent_id"] in search.parent_ids or access.is_listed(file)
        if is_listed and access.sees(file):
            yield keys, file
