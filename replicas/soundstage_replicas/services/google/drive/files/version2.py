"""The one method of Drive's API v2 that is replicated: the upload by which gspread imports a CSV file."""

from soundstage_replicas.plugin import Json, Router
from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.common.uploads import Upload
from soundstage_replicas.services.google.drive.files.access import Access, root_id
from soundstage_replicas.services.google.drive.files.api import OnFile, without_nulls
from soundstage_replicas.services.google.drive.files.methods.edits import replace_content
from soundstage_replicas.services.google.drive.files.views import file_view
from soundstage_replicas.services.google.drive.schema import Call

BASE_URL = "https://www.googleapis.com/drive/v2"
UPLOAD = "v2.files.update"
ROUTER = Router()

_SAME = """kind id mimeType description driveId spaces version shared writersCanShare explicitlyTrashed exportLinks
    iconLink webContentLink md5Checksum quotaBytesUsed copyRequiresWriterPermission"""
_RENAMED = {
    "title": "name",
    "alternateLink": "webViewLink",
    "fileSize": "size",
    "createdDate": "createdTime",
    "modifiedDate": "modifiedTime",
    "modifiedByMeDate": "modifiedByMeTime",
    "lastViewedByMeDate": "viewedByMeTime",
}


class Update(OnFile):
    add_parents: str | None = None
    remove_parents: str | None = None


@ROUTER.route(UPLOAD, "PUT files/{fileId}")
def update(call: Call, args: Update, media: Upload | None) -> Json:
    if media is None or call.request.body.strip() not in (b"", b"{}") or args.add_parents or args.remove_parents:
        raise Lacking("Changing a file's metadata through Drive's API v2")
    access = Access(call)
    file = replace_content(access, args.open(access), media)
    return _as_version_2(call, file_view(access, file, "*"), access.role(file))


def _as_version_2(call: Call, file: Json, role: str | None) -> Json:
    link, can = f"{BASE_URL}/files/{file['id']}", file["capabilities"]
    owners, editor = [_user(it) for it in file.get("owners", ())], _user(file["lastModifyingUser"])
    labels = {"starred": file["starred"], "trashed": file["trashed"], "viewed": file["viewedByMe"], "hidden": False}
    mine = {"kind": "drive#permission", "id": "me", "type": "user", "role": role, "pendingOwner": False}
    etag = f'"{file["version"]}"'
    return without_nulls(
        **{it: file.get(it) for it in _SAME.split()},
        **{old: file.get(new) for old, new in _RENAMED.items()},
        etag=etag,
        selfLink=link,
        embedLink=f"{file['webViewLink'].rpartition('/')[0]}/preview",
        labels=labels | {"restricted": file["copyRequiresWriterPermission"]},
        markedViewedByMeDate="1970-01-01T00:00:00.000Z",
        appDataContents=file["spaces"] != ["drive"],
        parents=[_parent(call, link, it) for it in file.get("parents", ())],
        userPermission=mine | {"selfLink": f"{link}/permissions/me", "etag": etag},
        owners=owners,
        ownerNames=[it["displayName"] for it in owners],
        lastModifyingUser=editor,
        lastModifyingUserName=editor["displayName"],
        editable=can["canEdit"],
        copyable=can["canCopy"],
        capabilities={it: can[it] for it in ("canEdit", "canCopy")},
    )


def _user(user: Json) -> Json:
    same = {it: user[it] for it in ("kind", "displayName", "permissionId", "emailAddress")}
    return same | {"isAuthenticatedUser": user["me"], "picture": {"url": user["photoLink"]}}


def _parent(call: Call, link: str, parent_id: str) -> Json:
    links = {"selfLink": f"{link}/parents/{parent_id}", "parentLink": f"{BASE_URL}/files/{parent_id}"}
    return {"kind": "drive#parentReference", "id": parent_id, "isRoot": parent_id == root_id(call.user_id), **links}
