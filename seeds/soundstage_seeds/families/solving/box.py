"""Box, and the policies and contracts in it."""

import csv
from datetime import datetime
from functools import cache
from typing import Any
from urllib.request import Request

from soundstage_seeds.families.solving import slack, web
from soundstage_seeds.worlds.history import policies
from soundstage_seeds.worlds.history.places import ORG_CHART
from soundstage_seeds.worlds.phrases import read, says

_FIELDS = "type,name,sha1,comment_count,modified_at,created_by"


def call(method: str, path: str, body: Any = None, /, **query: object) -> Any:
    return web.call(method, f"https://api.box.com/2.0/{path}", body, **query)


def entries(folder: Any) -> list[Any]:
    found: list[Any] = []
    while True:
        page = call("GET", f"folders/{folder['id']}/items", fields=_FIELDS, limit=1000, offset=len(found))
        found += page["entries"]
        if len(found) >= page["total_count"]:
            return found


@cache
def item(path: str) -> Any:
    """The file or folder at a `path` such as `Projects/Heron Pilot`."""
    above, _, name = path.rpartition("/")
    return next(it for it in _listed(above) if it["name"] == name)


@cache
def _listed(path: str) -> list[Any]:
    return entries(item(path) if path else {"id": "0"})


def files(path: str) -> list[Any]:
    """All that are in the folder at that `path`, however deep, oldest first."""
    found = entries(item(path))
    for entry in found:
        found += entries(entry) if entry["type"] == "folder" else []
    return sorted(
        (it for it in found if it["type"] == "file"), key=lambda it: datetime.fromisoformat(it["modified_at"])
    )


def text(file: Any) -> str:
    return web.fetch(Request(f"https://api.box.com/2.0/files/{file['id']}/content")).decode()


def rows(file: Any) -> list[dict[str, str]]:
    return list(csv.DictReader(text(file).splitlines()))


def comments(file: Any, by: slack.User | None = None) -> str:
    """Each on a line, oldest first, and perhaps only those `by` one person."""
    found = call("GET", f"files/{file['id']}/comments")["entries"] if file["comment_count"] else []
    return "\n".join(it["message"] for it in found if by is None or it["created_by"]["login"] == by.email)


def story(file: Any) -> str:
    return f"{text(file)}\n{comments(file)}"


def move(file: Any, path: str) -> None:
    call("PUT", f"files/{file['id']}", {"parent": {"id": item(path)["id"]}})


def share(path: str, person: slack.User, role: str) -> None:
    target = {key: item(path)[key] for key in ("type", "id")}
    call(
        "POST",
        "collaborations",
        {"item": target, "accessible_by": {"type": "user", "login": person.email}, "role": role},
    )


@cache
def contract(customer: str) -> str:
    """The text of the first paper in a `customer`'s folder."""
    return text(files(f"Customers/{customer}")[0])


@cache
def org_chart() -> list[dict[str, str]]:
    return rows(item(f"Company/{ORG_CHART}"))


def holder_of(title: str) -> slack.User:
    return slack.user(next(it["email"] for it in org_chart() if it["title"] == title))


def terms(policy: policies.Policy) -> dict[str, int]:
    """Those of the `policy` that are in force, with any amendment."""
    editions = (text(it) for it in files(policies.FOLDER) if policy.title in it["name"])
    texts = [next(it for it in editions if says(policies.IN_FORCE, it))]
    for news, *answers in slack.threads(policies.CHANNEL):
        texts += [it["text"] for it in answers if policy.title in news["text"] and it["user"] == news["user"]]
    return {
        name: int(found["number"])
        for name, (phrases, _) in policy.terms.items()
        for it in texts
        if (found := read(phrases, it))
    }
