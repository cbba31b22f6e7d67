"""The Drive API, in its two versions."""

import re

from soundstage_replicas.plugin import MAX_BODY_BYTES, RateLimit
from soundstage_replicas.services.google.common.api_group import Member
from soundstage_replicas.services.google.common.dispatch import Dispatcher
from soundstage_replicas.services.google.common.uploads import Media
from soundstage_replicas.services.google.drive import BASE_URL, USERS, scopes
from soundstage_replicas.services.google.drive.files import methods, scripting, version2  # noqa: F401 - it registers them
from soundstage_replicas.services.google.drive.files.api import ROUTER
from soundstage_replicas.services.google.drive.files.errors import rate_limited
from soundstage_replicas.services.google.drive.files.for_editors import ensure_account

_ANY_MEDIA = Media("*", MAX_BODY_BYTES)
_QUERIES = RateLimit("queries", 12_000, 60)
_LACKING = (
    r"(?:apps|operations|teamdrives|files/[^/]+/(?:accessproposals|approvals|download|(?:list|modify)Labels))\b.*"
)
_IGNORED = dict.fromkeys(("includeLabels", "includePermissionsForView", "ocrLanguage"), "string") | dict.fromkeys(
    (
        *("acknowledgeAbuse", "allowItemDeletion", "enforceExpansiveAccess", "enforceSingleParent"),
        *("ignoreDefaultVisibility", "includeCorpusRemovals", "useContentAsIndexableText"),
    ),
    "boolean",
)

DRIVE = Member(
    Dispatcher(
        "drive",
        "v3",
        ROUTER,
        ensure_account,
        USERS,
        {name: it for name, it in scopes.OF_DRIVE.items() if name != version2.UPLOAD},
        service_scopes=scopes.WIDEST,
        media=dict.fromkeys(scripting.UPLOADS, _ANY_MEDIA),
        downloads=("files.get", "files.export", "revisions.get"),
        ignored=_IGNORED,
        max_batch_parts=100,
        lacking=re.compile(_LACKING),
    ),
    BASE_URL,
    scripting.request_for,
    lambda operation: _QUERIES,
    rate_limited,
)
DRIVE_2 = Member(
    Dispatcher(
        "drive",
        "v2",
        version2.ROUTER,
        ensure_account,
        USERS,
        scopes.OF_DRIVE,
        service_scopes=scopes.WIDEST,
        media={version2.UPLOAD: _ANY_MEDIA},
        lacking=re.compile(r"(?:about|apps|changes|channels|drives|files|permissionIds|teamdrives)\b.*"),
        is_older_version=True,
    ),
    version2.BASE_URL,
    lambda method, arguments: version2.ROUTER.named(method).write(f"{version2.BASE_URL}/", arguments),
    lambda operation: _QUERIES,
    rate_limited,
)
