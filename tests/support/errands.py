"""A second API of Google's, invented for tests. It shares Calendar's host and accounts, but not its users' ids."""

import json
from functools import partial
from pathlib import Path

from soundstage_replicas.plugin import Api, Call, Event, Router, Schema, Service, Users, WebSocket
from soundstage_replicas.services.google.common import accounts, errors
from soundstage_replicas.services.google.common.dispatch import COMMON_STEPS, Dispatcher
from soundstage_replicas.services.google.common.resources import Resource

URL = "https://www.googleapis.com/errands/v1"
ROUTER = Router()


class Errand(Resource):
    id: str | None = None
    title: str = ""
    owner: str | None = None
    then: list[list] = []  # follow-on steps: each a service, an operation, its arguments and its user
    refuse: bool = False


@ROUTER.route("lists.items.insert", "POST items", Errand)
def insert(call: Call, body: Errand):
    row = call.db.insert("items", id=call.ids.uuid(), title=body.title, owner=call.user_id)
    for service, operation, arguments, user in body.then:
        call.follow_on(service, operation, arguments, user=user)
    if body.title == "endless":
        call.follow_on("errands", "lists.items.insert", {"title": "endless"}, user=call.user_id)
    if body.refuse:
        raise errors.invalid("Refused, as asked.")
    return dict(row)


class Echo(WebSocket):
    def on_message(self, text):
        self.send({"user": self.user_id, "heard": json.loads(text)})


def events_of(call, step):
    return [Event("added", None, it.after, lambda now, attempt: ({}, b"")) for it in step.rows]


SERVICE = Service(
    name="errands",
    base_url=URL,
    hosts=accounts.hosts_of("errands"),
    websockets={"errands.googleapis.com/stream": Echo},
    realm=accounts.REALM,
    credential_fields=partial(accounts.credential_fields, "errands"),
    schema=Schema("""
        CREATE TABLE people (id TEXT PRIMARY KEY, email TEXT);
        CREATE TABLE items (id TEXT PRIMARY KEY, title TEXT, owner TEXT);
    """),
    users=Users("people", "email", ()),
    templates={"errands": Path(__file__).with_suffix(".yaml")},
    api=Api(
        handle=Dispatcher("errands", "v1", ROUTER).handle,
        operations=ROUTER.operations,
        other_steps=COMMON_STEPS,
        request_for=lambda name, arguments: ROUTER.named(name).write(f"{URL}/", arguments),
        fault_reply=errors.fault_reply,
        events_of=events_of,
    ),
)
