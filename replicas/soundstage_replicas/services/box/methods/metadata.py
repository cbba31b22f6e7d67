"""The free-form `global.properties` metadata of files and folders."""

from typing import Literal

from pydantic import Field, RootModel

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.box import api
from soundstage_replicas.services.box.api import Model, OneItem
from soundstage_replicas.services.box.errors import BoxError, invalid
from soundstage_replicas.services.box.schema import Call
from soundstage_replicas.services.box.tree import Tree
from soundstage_replicas.services.box.views.items import properties_view

MAX_CHARACTERS = 16_384
_KINDS = ("file", "folder")
_INSTANCE = "{item}/metadata/{scope}/{template_key}"


class Instance(OneItem):
    scope: str
    template_key: str


class Values(RootModel[dict[str, str]]):
    pass


class Operation(Model):
    op: Literal["add", "replace", "remove", "test", "move", "copy"]
    path: str
    value: str | None = None
    source: str = Field("", alias="from")


class Patch(RootModel[list[Operation]]):
    pass


@api.item_route("list_metadata", "GET {item}/metadata", kinds=_KINDS)
def list_metadata(call: Call, args: OneItem) -> Json:
    view = properties_view(Tree(call).open(args.kind, args.item_id, "see"))
    return {"entries": [view] if view else [], "limit": 100}


@api.item_route("get_metadata", f"GET {_INSTANCE}", kinds=_KINDS)
def get(call: Call, args: Instance) -> Json:
    return _existing(_open(call, args, "see"))


@api.item_route("create_metadata", f"POST {_INSTANCE}", 201, kinds=_KINDS)
def create(call: Call, args: Instance, body: Values) -> Json:
    item = _open(call, args, "upload")
    if properties_view(item):
        raise BoxError(409, "tuple_already_exists", "A metadata instance of this template already exists")
    return _store(call, item, body.root, {"$id": call.ids.uuid(), "$version": 0})


@api.item_route("update_metadata", f"PUT {_INSTANCE}", kinds=_KINDS)
def update(call: Call, args: Instance, body: Patch) -> Json:
    item = _open(call, args, "upload")
    current = _existing(item)
    values = {key: value for key, value in current.items() if not key.startswith("$")}
    for operation in body.root:
        _apply(values, operation)
    return _store(
        call, item, values, {"$id": current.get("$id") or call.ids.uuid(), "$version": current["$version"] + 1}
    )


@api.item_route("delete_metadata", f"DELETE {_INSTANCE}", kinds=_KINDS)
def delete(call: Call, args: Instance) -> None:
    item = _open(call, args, "upload")
    _existing(item)
    call.db.update(item, box_metadata=None)


def _apply(values: Json, operation: Operation) -> None:
    """One step of a JSON Patch, on an object whose values are all text."""
    key = _key(operation.path)
    read = _key(operation.source) if operation.op in ("move", "copy") else key
    if operation.op in ("add", "replace", "test") and operation.value is None:
        raise invalid("value")
    if (operation.op != "add" and read not in values) or (operation.op == "test" and values[key] != operation.value):
        raise BoxError(
            409, "failed_json_patch_application", f"The {operation.op} at {operation.path} cannot be applied"
        )
    value = values[read] if operation.op in ("move", "copy") else operation.value
    if operation.op in ("move", "remove"):
        del values[read]
    if operation.op != "remove":
        values[key] = value


def _key(pointer: str) -> str:
    if not pointer.startswith("/") or "/" in pointer[1:]:
        raise invalid("path")
    return pointer[1:].replace("~1", "/").replace("~0", "~")


def _open(call: Call, args: Instance, right: str) -> Row:
    item = Tree(call).open(args.kind, args.item_id, right)
    if (args.scope, args.template_key) != ("global", "properties"):
        call.gap = "Of Box's metadata templates, only global.properties is replicated"
        raise BoxError(404, "not_found", "The metadata template was not found")
    return item


def _existing(item: Row) -> Json:
    view = properties_view(item)
    if view is None:
        raise BoxError(404, "instance_not_found", "Instance not found")
    return view


def _store(call: Call, item: Row, values: Json, about: Json) -> Json:
    if any(not key or key.startswith("$") for key in values) or len(str(values)) > MAX_CHARACTERS:
        raise invalid(
            "metadata", f"A key cannot start with $, and an instance holds at most {MAX_CHARACTERS} characters."
        )
    return _existing(call.db.update(item, box_metadata={"global": {"properties": {**values, **about}}}))
