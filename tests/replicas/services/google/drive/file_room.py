"""A small firm's files, and Google's Python client pointed at them."""

import json
from functools import cache, reduce

import pytest
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build_from_document
from googleapiclient.discovery_cache import get_static_doc
from googleapiclient.errors import HttpError
from googleapiclient.http import MediaInMemoryUpload

from tests.replicas.services.google.calendar.office import authorized

ANA, BO, CY, TEAM, ZED = (*(f"{it}@acme.example" for it in ("ana", "bo", "cy", "team")), "zed@other.example")
FOLDER, DOCUMENT, SPREADSHEET, SHORTCUT = (
    f"application/vnd.google-apps.{it}" for it in ("folder", "document", "spreadsheet", "shortcut")
)
VERSIONS = {"drive": "v3", "sheets": "v4", "docs": "v1"}


def seeded(file_id, day, name, mime_type="text/plain", **columns):
    when = f"2026-02-{day:02}T12:00:00Z"
    return {"id": file_id, "name": name, "mime_type": mime_type, "owner_id": "ana", "modified_at": when, **columns}


def granted(file_id, grantee, role, kind="user"):
    return {"file_id": file_id, "grantee": grantee, "type": kind, "role": role}


TABLES = {
    "drive_users": [
        {"id": it.split("@")[0], "email": it, "display_name": it.split("@")[0].title()} for it in (ANA, BO, CY)
    ],
    "drive_groups": [{"email": TEAM, "name": "Team", "members": [ANA, BO]}],
    "drive_files": [
        seeded("plans", 1, "Plans", FOLDER),
        seeded("notes", 2, "Launch notes.txt", parent_id="plans", content={"text": "The launch is on 17 March."}),
        seeded("memo", 3, "Memo", DOCUMENT, parent_id="plans", markdown="# Memo\n\nOrder more paper."),
        seeded("budget", 4, "Budget", SPREADSHEET),
        seeded("pay", 5, "Pay.txt", content={"text": "Bo earns 91,300 a year."}),
        seeded("menu", 6, "Café menu.txt", owner_id="bo", content={"text": "Tea and cake"}),
        seeded("diary", 7, "Diary.txt", owner_id="cy", content={"text": "More cake"}),
        seeded("old", 8, "Old.txt", content={"text": "Stale"}, is_trashed=True),
        seeded("ops", 9, "Operations", FOLDER, drive_id="ops"),
        seeded("rota", 10, "Rota.txt", parent_id="ops", content={"text": "Cy has Monday."}),
    ],
    "drive_permissions": [
        granted("plans", BO, "writer"),
        granted("menu", TEAM, "reader", "group"),
        granted("ops", ANA, "organizer"),
        granted("ops", CY, "writer"),
    ],
    "drive_comments": [{"id": "c1", "file_id": "memo", "author_id": "bo", "content": "How much paper?"}],
}
SEED = {"service": "drive", "now": "2026-03-02T15:00:00Z", "user": "ana", "tables": TABLES}


@cache
def sdk_discovery(api="drive"):
    return json.loads(get_static_doc(api, VERSIONS[api]))


def media(data, media_type="text/plain", **options):
    return MediaInMemoryUpload(data.encode() if isinstance(data, str) else data, mimetype=media_type, **options)


class Drive:
    """Calls the methods of Drive, Sheets and Docs by name, such as `files.get` and `spreadsheets.values.get`."""

    def __init__(self, env, ca_file, token="placeholder"):
        self.env, self._ca_file, self._others = env, ca_file, {}
        self.http = authorized(env, ca_file, Credentials(token))
        self._built = {}  # the SDK is slow to build a service or a family

    def close(self):
        for it in (self.http, *self._others.values()):
            it.close()

    def as_user(self, user, *scopes):
        if (user, scopes) not in self._others:
            limited = {"scopes": [f"https://www.googleapis.com/auth/{it}" for it in scopes]} if scopes else {}
            self._others[user, scopes] = Drive(self.env, self._ca_file, self.env.token("drive", user, **limited))
        return self._others[user, scopes]

    def service(self, api="drive"):
        if api not in self._built:
            self._built[api] = build_from_document(get_static_doc(api, VERSIONS[api]), http=self.http)
        return self._built[api]

    def request(self, operation, **arguments):
        *path, name = operation.split(".")
        if tuple(path) not in self._built:
            service = self.service({"spreadsheets": "sheets", "documents": "docs"}.get(path[0], "drive"))
            self._built[tuple(path)] = reduce(lambda above, it: getattr(above, it)(), path, service)
        return getattr(self._built[tuple(path)], name)(**arguments)

    def __call__(self, operation, **arguments):
        return self.request(operation, **arguments).execute()

    def error(self, operation, *, is_gap=False, **arguments):
        """Google's error. The request must have written nothing."""
        with pytest.raises(HttpError) as raised:
            self(operation, **arguments)
        error, step = json.loads(raised.value.content)["error"], self.env.steps()[-1]
        assert (error["code"], step.statements, bool(step.gap)) == (raised.value.status_code, [], is_gap)
        return error

    def refusal(self, operation, **arguments):
        """The status and Google's message."""
        error = self.error(operation, **arguments)
        return error["code"], error["message"]

    def reason(self, operation, **arguments):
        """That of an error of Drive's."""
        return self.error(operation, **arguments)["errors"][0]["reason"]

    def create(self, name, mime_type=None, parent=None, data=None, media_type="text/plain", **body):
        """The id of a new file."""
        body |= {"name": name, "mimeType": mime_type, "parents": parent and [parent]}
        upload = {} if data is None else {"media_body": media(data, media_type)}
        return self("files.create", body=body, supportsAllDrives=True, **upload)["id"]

    def file(self, file_id, fields="*"):
        return self("files.get", fileId=file_id, fields=fields, supportsAllDrives=True)

    def share(self, file_id, grantee, role="reader", **arguments):
        """With an address, a domain or `anyone`."""
        kind = "anyone" if grantee == "anyone" else "user" if "@" in grantee else "domain"
        named = {"user": {"emailAddress": grantee}, "domain": {"domain": grantee}}.get(kind, {})
        body = {"type": kind, "role": role, **named}
        return self("permissions.create", fileId=file_id, body=body, supportsAllDrives=True, **arguments)["id"]

    def ids(self, q=None, **arguments):
        return [it["id"] for it in self("files.list", q=q, **arguments)["files"]]
