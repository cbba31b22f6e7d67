"""A discovery document, made from our own routes and resources."""

from functools import cache

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from soundstage_replicas.services.google.calendar.api import ROUTER
from soundstage_replicas.services.google.common.token_endpoint import SCOPE
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.routing import Route

_COMMON = {"alt": "string", "fields": "string", "key": "string", "oauth_token": "string", "prettyPrint": "boolean"}
_COMMON |= {"quotaUser": "string", "userIp": "string"}


@cache
def document() -> Json:
    resources: Json = {}
    for route in sorted(ROUTER.routes, key=lambda it: it.name):
        family, name = route.name.split(".")
        resources.setdefault(family, {"methods": {}})["methods"][name] = _method(route)
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "calendar:v3",
        "name": "calendar",
        "version": "v3",
        "protocol": "rest",
        "rootUrl": "https://www.googleapis.com/",
        "servicePath": "calendar/v3/",
        "basePath": "/calendar/v3/",
        "baseUrl": "https://www.googleapis.com/calendar/v3/",
        "batchPath": "batch/calendar/v3",
        "auth": {"oauth2": {"scopes": {SCOPE: {}}}},
        "parameters": {name: {"type": kind, "location": "query"} for name, kind in _COMMON.items()},
        "schemas": _schemas(),
        "resources": resources,
    }


def _method(route: Route) -> Json:
    args = route.models["args"].model_json_schema() if "args" in route.models else {}
    required = args.get("required", [])
    parameters = {
        name: {
            **_parameter(_described(schema)),
            "location": "path" if name in route.path_names else "query",
            **({"required": True} if name in required else {}),
        }
        for name, schema in args.get("properties", {}).items()
    }
    bodies = {"request": route.models.get("body"), "response": route.returns}
    return {
        "id": f"calendar.{route.name}",
        "httpMethod": route.method,
        "path": route.path,
        "parameters": parameters,
        "parameterOrder": list(dict.fromkeys([*route.path_names, *required])),
        **{side: {"$ref": model.__name__} for side, model in bodies.items() if model},
        "scopes": [SCOPE],
    }


def _parameter(described: Json) -> Json:
    return {**described["items"], "repeated": True} if described["type"] == "array" else described


def _schemas() -> Json:
    used: list[type[BaseModel] | None] = [
        it for route in ROUTER.routes for it in (route.models.get("body"), route.returns)
    ]
    _, schema = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(used) if model], ref_template="{model}"
    )
    return {name: {"id": name, **_described(definition)} for name, definition in schema["$defs"].items()}


def _described(schema: Json) -> Json:
    """JSON Schema in discovery's smaller dialect."""
    if "anyOf" in schema:
        return _described(schema["anyOf"][0])  # the other is null
    described: Json = {key: schema[key] for key in ("$ref", "type", "enum") if key in schema} or {"type": "any"}
    if "properties" in schema:
        described["properties"] = {name: _described(it) for name, it in schema["properties"].items()}
    for key in ("items", "additionalProperties"):
        if key in schema:
            described[key] = _described(schema[key] if isinstance(schema[key], dict) else {})
    return described
