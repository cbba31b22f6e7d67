"""A discovery document, made from our own routes and resources."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from soundstage_replicas.plugin import Json, Route, Router
from soundstage_replicas.services.google.common.accounts import SHARED_HOST
from soundstage_replicas.services.google.common.scopes import Scopes
from soundstage_replicas.services.google.common.uploads import Media

_COMMON = {"alt": "string", "fields": "string", "key": "string", "oauth_token": "string", "prettyPrint": "boolean"}
_COMMON |= {"quotaUser": "string", "userIp": "string"}
_RESOURCE_NAME = re.compile(r"(\w+)/\{(\1Id)\}")


@dataclass(frozen=True)
class Place:
    """Where an API is. The older ones are published on the host that they share."""

    api: str
    version: str
    base_path: str
    family: str
    has_own_host: bool


def document(
    place: Place,
    scopes: Scopes,
    router: Router,
    media: Mapping[str, Media],
    downloads: Collection[str],
    ignored: Mapping[str, str],
) -> Json:
    """The last three are as a Dispatcher has them."""
    api, version = place.api, place.version
    host, service_path = (f"{api}.googleapis.com", "") if place.has_own_host else (SHARED_HOST, place.base_path[1:])
    root: Json = {}
    for route in sorted(router.routes, key=lambda it: it.name):
        *families, name = full_name = [*filter(None, [place.family]), *route.name.split(".")]
        level = root
        for family in families:
            level = level.setdefault("resources", {}).setdefault(family, {})
        path = place.base_path + route.path
        described = {"id": ".".join([api, *full_name]), "path": path[1 + len(service_path) :], **_method(scopes, route)}
        uploads = _upload(media[route.name], path) if route.name in media else {}
        described |= {"supportsMediaDownload": True} if route.name in downloads else {}
        level.setdefault("methods", {})[name] = _with_resource_name(described) | uploads
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"{api}:{version}",
        "name": api,
        "version": version,
        "protocol": "rest",
        "rootUrl": f"https://{host}/",
        "servicePath": service_path,
        "basePath": service_path and f"/{service_path}",
        "baseUrl": f"https://{host}/{service_path}",
        "batchPath": "batch" if place.has_own_host else f"batch/{api}/{version}",
        "auth": {"oauth2": {"scopes": {scope: {} for scope in scopes.own}}},
        "parameters": {name: {"type": kind, "location": "query"} for name, kind in {**_COMMON, **ignored}.items()},
        "schemas": _schemas(router),
        **root,
    }


def _with_resource_name(method: Json) -> Json:
    """Clients give a part of a path such as `people/{peopleId}` whole, as `resourceName`."""
    if not (found := _RESOURCE_NAME.search(method["path"])):
        return method
    renamed = {found[2]: "resourceName"}
    return method | {
        "flatPath": method["path"],
        "path": method["path"].replace(found[0], "{+resourceName}"),
        "parameters": {renamed.get(name, name): it for name, it in method["parameters"].items()},
        "parameterOrder": [renamed.get(it, it) for it in method["parameterOrder"]],
    }


def _upload(media: Media, path: str) -> Json:
    protocols = {"simple": f"/upload{path}", "resumable": f"/resumable/upload{path}"}
    described = {name: {"multipart": True, "path": it} for name, it in protocols.items()}
    upload = {"accept": [media.accepts], "maxSize": str(media.max_bytes), "protocols": described}
    return {"supportsMediaUpload": True, "mediaUpload": upload}


def _method(scopes: Scopes, route: Route) -> Json:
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
        "httpMethod": route.method,
        "parameters": parameters,
        "parameterOrder": list(dict.fromkeys([*route.path_names, *required])),
        **{side: {"$ref": model.__name__} for side, model in bodies.items() if model},
        "scopes": scopes.of(route.name),
    }


def _parameter(described: Json) -> Json:
    return {**described["items"], "repeated": True} if described["type"] == "array" else described


def _schemas(router: Router) -> Json:
    used: list[type[BaseModel] | None] = [
        it for route in router.routes for it in (route.models.get("body"), route.returns)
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
