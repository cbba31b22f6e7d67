"""What Google's resources have in common: their spelling, patches and etags."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from soundstage_replicas.plugin import Call, Json, parse_json
from soundstage_replicas.services.google.common.errors import GoogleError


class Resource(BaseModel):
    """As at Google, a key that is unknown or read-only is ignored."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)

    def plain(self) -> Json:
        return self.model_dump(by_alias=True, exclude_none=True)


Model = TypeVar("Model", bound=Resource)


def written(call: Call[Any], current: Json, model: type[Model], body: Model) -> Model:
    """What a PUT or a PATCH leaves. A PUT's body is the whole resource; a PATCH's is merged into the current one."""
    if call.request.method != "PATCH":
        return body
    return model.model_validate(merge_patch(current, parse_json(call.request.body or b"{}")))


def merge_patch(current: Any, patch: Any) -> Any:
    """RFC 7386: objects are merged, anything else is replaced, and null removes."""
    if not isinstance(patch, dict):
        return patch
    base = current if isinstance(current, dict) else {}
    merged = {**base, **{key: merge_patch(base.get(key), value) for key, value in patch.items()}}
    return {key: value for key, value in merged.items() if value is not None}


def check_precondition(call: Call[Any], current: Json) -> None:
    wanted = call.request.headers.get("if-match", "*")
    if wanted != "*" and not names_etag(wanted, current["etag"]):
        raise GoogleError(412, "conditionNotMet", "Precondition Failed", header="If-Match")


def names_etag(header: str, etag: str) -> bool:
    return etag.strip('"') in (it.strip().removeprefix("W/").strip('"') for it in header.split(","))
