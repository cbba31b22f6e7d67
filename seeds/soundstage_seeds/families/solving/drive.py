"""Google Drive's files, with their sharing and their comments."""

from collections.abc import Iterator
from typing import Any
from urllib.request import Request

from soundstage_seeds.families.solving import web
from soundstage_seeds.worlds.model.google_drive import MIME_PREFIX

_URL = "https://www.googleapis.com/drive/v3"


def call(method: str, path: str, body: Any = None, /, **query: object) -> Any:
    return web.call(method, f"{_URL}/{path}", body, **query)


def pages(path: str, key: str, fields: str, /, **query: object) -> list[Any]:
    found: list[Any] = []
    while True:
        page = call("GET", path, fields=f"nextPageToken,{key}({fields})", pageSize=100, **query)
        found += page[key]
        if "nextPageToken" not in page:
            return found
        query["pageToken"] = page["nextPageToken"]


def search(query: str) -> list[Any]:
    """What that `query` finds outside the trash, in shared drives too, oldest first."""
    everywhere = {"corpora": "allDrives", "includeItemsFromAllDrives": "true", "supportsAllDrives": "true"}
    fields = "id,name,mimeType,parents"
    return pages("files", "files", fields, q=f"{query} and trashed = false", orderBy="createdTime", **everywhere)


def named(name: str) -> Any:
    """The one file or folder with that `name`."""
    (found,) = search("name = '{}'".format(name.replace("'", r"\'")))
    return found


def children(folder: Any) -> list[Any]:
    return search(f"'{folder['id']}' in parents")


def below(folder: Any) -> Iterator[Any]:
    """All that is in the `folder`, however deep. Each folder comes before what it holds."""
    for item in children(folder):
        yield item
        if is_folder(item):
            yield from below(item)


def is_folder(item: Any) -> bool:
    return bool(item["mimeType"] == f"{MIME_PREFIX}folder")


def text(document: Any) -> str:
    """A line for each of its paragraphs."""
    data = web.fetch(Request(f"{_URL}/files/{document['id']}/export?mimeType=text/plain"))
    return "\n".join(data.decode("utf-8-sig").splitlines())


def move(file: Any, folder: Any) -> None:
    parents = {"addParents": folder["id"], "removeParents": file["parents"][0]}
    call("PATCH", f"files/{file['id']}", {}, supportsAllDrives="true", **parents)


def copy(file: Any, name: str, folder: Any) -> Any:
    """A copy of the `file`, with that `name`, in the `folder`."""
    return call("POST", f"files/{file['id']}/copy", {"name": name, "parents": [folder["id"]]}, supportsAllDrives="true")


def share(file: Any, address: str, role: str) -> None:
    permission = {"type": "user", "emailAddress": address, "role": role}
    call("POST", f"files/{file['id']}/permissions", permission, supportsAllDrives="true")


def permissions(file: Any) -> list[Any]:
    """With those that it inherits."""
    return pages(f"files/{file['id']}/permissions", "permissions", "id,type,role,emailAddress")


def comments(file: Any) -> list[Any]:
    fields = "id,content,resolved,quotedFileContent,author,replies(content,author)"
    return pages(f"files/{file['id']}/comments", "comments", fields)


def resolve(file: Any, comment: Any) -> None:
    call("POST", f"files/{file['id']}/comments/{comment['id']}/replies", {"action": "resolve"}, fields="id")
