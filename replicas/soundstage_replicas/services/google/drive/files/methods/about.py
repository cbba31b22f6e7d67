"""The caller, and what Drive can do for it."""

from soundstage_replicas.plugin import MAX_BODY_BYTES, Json
from soundstage_replicas.services.google.drive.files import formats
from soundstage_replicas.services.google.drive.files.api import Args, picked, route
from soundstage_replicas.services.google.drive.files.content import EDITORS
from soundstage_replicas.services.google.drive.files.people import user_view
from soundstage_replicas.services.google.drive.files.resources import About
from soundstage_replicas.services.google.drive.files.search.terms import SIZE, TRASHED
from soundstage_replicas.services.google.drive.files.views import FOLDER_COLOR
from soundstage_replicas.services.google.drive.schema import Call

QUOTA_BYTES = 30 * 1024**3  # only shown


@route("about.get", "GET about", About)
def get(call: Call, args: Args) -> Json:
    args.require_fields(call)
    fields = {
        "kind": "drive#about",
        "user": user_view(call, call.user_id),
        "storageQuota": lambda: _quota(call),
        "importFormats": {it: [kind] for kind, types in formats.IMPORTS.items() for it in types},
        "exportFormats": {kind: list(editor.exports) for kind, editor in EDITORS.items()},
        "maxImportSizes": dict.fromkeys(formats.IMPORTS, str(MAX_BODY_BYTES)),
        "maxUploadSize": str(MAX_BODY_BYTES),
        "appInstalled": False,
        "canCreateDrives": True,
        "canCreateTeamDrives": True,
        "folderColorPalette": [FOLDER_COLOR],
        "driveThemes": [],
        "teamDriveThemes": [],
    }
    return picked(args.wanted("*"), fields)


def _quota(call: Call) -> Json:
    sql = f"SELECT total({SIZE}), total({SIZE} * (id IN ({TRASHED}))) FROM drive_files WHERE owner_id = ?"
    used, in_trash = (str(int(it)) for it in call.db.query(sql, call.user_id)[0])
    return {"limit": str(QUOTA_BYTES), "usage": used, "usageInDrive": used, "usageInDriveTrash": in_trash}
