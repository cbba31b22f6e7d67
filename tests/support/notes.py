"""A toy service, for testing the store and the grader without a vendor."""

import json

from soundstage_replicas.plugin import Api, Realm, Refusal, Reply, Request, Schema, Service, Users, json_reply

SCHEMA = Schema(
    """
    CREATE TABLE people (id TEXT PRIMARY KEY, email TEXT, name TEXT);
    CREATE TABLE notes (
        id TEXT PRIMARY KEY, title TEXT, size INTEGER, score REAL, data JSON_TEXT, due TIME_TEXT,
        deleted BOOL_INT NOT NULL DEFAULT 0, updated INTEGER, seen INTEGER, body CONTENT_TEXT
    );
    CREATE TABLE tags (note TEXT REFERENCES notes ON DELETE CASCADE, name TEXT, PRIMARY KEY (note, name));
    CREATE TABLE cursors (id TEXT PRIMARY KEY);
    """,
    bookkeeping={"cursors", "notes.seen"},
    bookkeeping_rows={"tags": lambda row: row["name"] == "system"},
    stamps={"updated"},
    soft_deleted={"notes": lambda row: row["deleted"]},
)

TABLES = {
    "people": [{"id": "p1", "email": "ana@example.com", "name": "Ana"}, {"id": "p2", "name": "Bo"}],
    "notes": [{"id": "a", "title": "Alpha", "size": 1}, {"id": "b", "title": "Beta", "size": 2}],
    "tags": [{"note": "a", "name": "red"}],
}


def write(db, verb, table="", key=(), values=None):
    row = db.get(table, *key) if key else None
    if verb == "insert" and row is None:
        db.insert(table, **dict(zip(SCHEMA.tables[table].key, key, strict=True)), **values or {})
    elif verb == "update" and row:
        db.update(row, **values)
    elif verb == "auto" and row:
        with db.automatic():
            db.update(row, **values)
    elif verb == "delete" and row:
        db.delete(row)
    elif verb == "bypass":
        db.query("DELETE FROM notes")
    elif verb == "refuse":
        raise Refusal(Reply(400, error="refused"))
    elif verb == "crash":
        raise KeyError("boom")


def handle(call):
    if not call.sign_in(call.request.token):
        raise Refusal(Reply(401))
    for action in json.loads(call.request.body):
        write(call.db, *action)
    return json_reply({"user": call.user_id, "now": call.now, "id": call.ids.uuid()})


def request(*actions, token=None):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return Request("POST", "https://notes.example/", headers, json.dumps(actions).encode())


SERVICE = Service(
    name="notes",
    base_url="https://notes.example",
    hosts=("notes.example",),
    realm=Realm("notes", "n-", ()),
    schema=SCHEMA,
    users=Users("people", email="email", names=("name",)),
    api=Api(handle=handle, operations=tuple, request_for=lambda name, arguments: request(*arguments["actions"])),
)
