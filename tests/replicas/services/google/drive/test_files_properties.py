"""Every method of Google's discovery document, with plausible and odd arguments."""

import json
import random
from urllib.parse import quote

import pytest

from soundstage_replicas.services.google.drive import scopes
from tests.replicas.services.google.calendar.test_properties import ODD
from tests.replicas.services.google.drive.file_room import (
    BO,
    CY,
    DOCUMENT,
    FOLDER,
    SHORTCUT,
    TEAM,
    media,
    sdk_discovery,
)
from tests.replicas.services.google.gmail.post_room import methods
from tests.replicas.services.google.gmail.test_properties import check_steps
from tests.support.pushes import ADDRESS
from tests.support.snapshots import journal_checked

METHODS, SCHEMAS = methods(sdk_discovery()), sdk_discovery()["schemas"]
LACKING = "accessproposals", "approvals", "apps", "operations", "teamdrives", "Labels", "download", "CseToken"
OURS = [it for it in METHODS if not any(part in it for part in LACKING)]
FILES = ["plans", "notes", "memo", "budget", "menu", "diary", "old", "ops", "rota", "root", "appDataFolder"]
TEXTS = [*FILES, CY, TEAM, FOLDER, DOCUMENT, SHORTCUT, "1", "*", "owner", "writer", "anyone", "2026-04-01T00:00:00Z"]


def prepare(drive):
    """Gives a valid value for each argument that a method needs."""
    drive("files.update", fileId="notes", media_body=media("New"), body={"properties": {"a": "b"}})
    comment = drive("comments.create", fileId="notes", fields="id", body={"content": "Why?"})["id"]
    reply = drive("replies.create", fileId="notes", commentId=comment, fields="id", body={"content": "So."})["id"]
    channel = {"id": "a", "type": "web_hook", "address": ADDRESS}
    opened = drive("files.watch", fileId="pay", body=channel)
    known = {"fileId": "notes", "commentId": comment, "replyId": reply, "permissionId": drive.share("notes", CY)}
    known |= {"driveId": drive("drives.create", requestId="a", body={"name": "Empty"})["id"], "requestId": "b"}
    known |= {"revisionId": "1", "pageToken": "1", "mimeType": "text/plain"}
    bodies = {"Comment": {"content": "Hi"}, "Reply": {"content": "Hi"}, "Drive": {"name": "New"}}
    bodies |= {"Channel": channel | {"id": "b"}, "channels.stop": opened, "Permission": {"role": "writer"}}
    bodies["permissions.create"] = {"type": "user", "role": "reader", "emailAddress": BO}

    def valid(name):
        parameters, request = METHODS[name].get("parameters", {}), METHODS[name].get("request")
        arguments = {key: known.get(key, "a") for key, it in parameters.items() if it.get("required")}
        arguments |= {"fields": "*", **({"fileId": "memo"} if name == "files.export" else {})}
        return arguments | ({"body": bodies.get(name) or bodies.get(request["$ref"], {})} if request else {})

    return valid


def send(env, name, arguments):
    method, body = METHODS[name], arguments.pop("body", None)
    texts = {key: quote(str(it), safe="", errors="surrogatepass") for key, it in arguments.items()}
    query = "&".join(f"{key}={it}" for key, it in texts.items() if f"{{{key}}}" not in method["path"])
    url = f"https://www.googleapis.com/drive/v3/{method['path'].format(**texts)}?{query}"
    return env.request(method["httpMethod"], url, content=None if body is None else json.dumps(body))


def check_shape(value, schema, place):
    schema = SCHEMAS.get(schema.get("$ref"), schema)
    assert type(value) is {"object": dict, "array": list, "string": str, "boolean": bool}[schema["type"]], place
    for item in value if schema["type"] == "array" else ():
        check_shape(item, schema["items"], place)
    for key, item in value.items() if schema["type"] == "object" else ():
        check_shape(item, schema.get("additionalProperties") or schema["properties"][key], f"{place}.{key}")


def test_each_method_answers_in_googles_shape_or_is_a_gap(drive):
    valid = prepare(drive)
    for name, method in METHODS.items():
        with drive.env.fork() as fork:
            reply, step = send(fork, name, valid(name)), fork.steps()[-1]
            assert (reply.is_success, bool(step.gap)) == (name in OURS, name not in OURS), (name, reply.text)
            if name in OURS and "response" in method:
                check_shape(reply.json(), method["response"], step.operation)


def test_the_scopes_and_the_fields_are_googles(drive):
    assert {it: set(scopes.OF_DRIVE[it]) for it in OURS} == {it: set(METHODS[it]["scopes"]) for it in OURS}
    valid = prepare(drive)
    for name in (it for it in OURS if it.endswith((".get", ".list"))):
        fields = ",".join(SCHEMAS[METHODS[name]["response"]["$ref"]]["properties"])
        assert send(drive.env, name, valid(name) | {"fields": fields}).is_success, name


def value(draw, schema, depth=0):
    schema = SCHEMAS.get(schema.get("$ref"), schema)
    if draw.random() < 0.2 or depth > 3:
        return draw.choice([*ODD, "9" * 18, "-1"])
    if schema["type"] == "array":
        return [value(draw, schema["items"], depth + 1) for _ in range(draw.randint(0, 2))]
    if "additionalProperties" in schema:
        return {"a": value(draw, schema["additionalProperties"], depth + 1)}
    if fields := schema.get("properties"):
        written = [
            key for key, it in fields.items() if not it.get("description", "").startswith("Output only")
        ] or fields
        keys = draw.sample(list(written), min(2, len(written)))
        return {key: value(draw, fields[key], depth + 1) for key in keys}
    by_type = {"boolean": [True, False], "integer": [1, 5, 2**31 - 1]}
    return draw.choice(schema.get("enum") or by_type.get(schema["type"]) or TEXTS)


@pytest.mark.parametrize("seed", [0, *(pytest.param(it, marks=pytest.mark.slow) for it in range(1, 6))])
def test_odd_arguments_crash_nothing_and_the_journal_agrees_with_snapshots(stage, drive, seed):
    draw, names = random.Random(seed), [*OURS, *["files.update", "files.create", "permissions.create"] * 6] * 5
    with journal_checked(stage, drive.env, "drive"):
        valid = prepare(drive)
        for name in sorted(draw.sample(names, len(names)), key=lambda it: "delete" in it):
            arguments, method = valid(name) | {"supportsAllDrives": True}, METHODS[name]
            if "fileId" in arguments and draw.random() < 0.5:
                arguments["fileId"] = draw.choice(FILES)
            arguments |= {
                key: value(draw, it) for key, it in method.get("parameters", {}).items() if draw.random() < 0.1
            }
            if "body" in arguments:
                odd = value(draw, method["request"])
                arguments["body"] = arguments["body"] | odd if isinstance(odd, dict) else odd
            send(drive.env, name, arguments)
        check_steps([it for it in drive.env.steps() if it.operation in METHODS and it.operation != "files.generateIds"])
    drive.env.save_template(saved := f"odd_drive_{seed}")
    with stage.environment(saved) as again:
        listing = {"fields": "*", "supportsAllDrives": True, "includeItemsFromAllDrives": True}
        assert send(again, "files.list", dict(listing)).json() == send(drive.env, "files.list", listing).json()
