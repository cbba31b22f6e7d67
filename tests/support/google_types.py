"""Lists the names and types of the fields of Sheets and Docs, from the discovery documents of Google's client.

Run `python -m tests.support.google_types` to bring each `types.json` up to date.
"""

import json
from pathlib import Path

from googleapiclient.discovery_cache import get_static_doc

from soundstage_replicas.services.google import drive

VERSIONS = {"sheets": "v4", "docs": "v1"}
_SCALARS = {"boolean": "bool", "integer": "int32", "number": "double", "string": "string", "any": "any"}


def file_of(api):
    return Path(drive.__file__).parent / api / "types.json"


def published(api):
    schemas = json.loads(get_static_doc(api, VERSIONS[api]))["schemas"]
    return {
        name: {field: _kind(it) for field, it in sorted(schema.get("properties", {}).items())}
        for name, schema in sorted(schemas.items())
    }


def _kind(field):
    if field.get("type") == "array":
        inner = _kind(field["items"])
        return "[row]" if inner == "[any]" else f"[{inner}]"
    if field.get("type") == "object":
        return f"{{{_kind(field['additionalProperties'])}}}"
    return field.get("$ref") or "|".join(field.get("enum", ())) or _SCALARS[field["type"]]


if __name__ == "__main__":
    for api in VERSIONS:
        lines = (f"{json.dumps(name)}: {json.dumps(fields)}" for name, fields in published(api).items())
        file_of(api).write_text("{\n" + ",\n".join(lines) + "\n}\n")
