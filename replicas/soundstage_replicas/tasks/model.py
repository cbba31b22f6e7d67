"""The task file. Its `vars` are filled in before it is read as this model."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, create_model, model_validator

from soundstage_replicas.documents import Document, as_list
from soundstage_replicas.grading.references import unescape
from soundstage_replicas.grading.spec import Spec
from soundstage_replicas.oldservices import SERVICES
from soundstage_replicas.runtime.faults import MAX_RULES, Fault, Operations
from soundstage_replicas.store.diff import DiffType
from soundstage_replicas.store.values import Duration, Moment
from soundstage_replicas.wire.http import Json


class _Call(Document):
    """A call to a vendor, which the task makes. Its key for the service names the operation."""

    name: str | None = Field(None, description="Later parts can refer to `${name.field}` of its reply.")
    user: str | None = Field(None, alias="as", description="An id, name or e-mail address.", coerce_numbers_to_str=True)
    arguments: Json = Field({}, alias="with")

    @model_validator(mode="after")
    def _check_one_service(self) -> Self:
        if sum(getattr(self, name) is not None for name in SERVICES) != 1:
            raise ValueError(f"name one operation, under one of the keys {', '.join(SERVICES)}")
        return self

    @property
    def service(self) -> str:
        return next(name for name in SERVICES if getattr(self, name) is not None)

    @property
    def operation(self) -> str:
        return str(getattr(self, self.service))


if TYPE_CHECKING:
    ScriptedCall = _Call
else:
    ScriptedCall = create_model("ScriptedCall", __base__=_Call, **dict.fromkeys(SERVICES, (str | None, None)))


class Trigger(Document):
    """A change that the agent makes, or else a request that it sends."""

    diff_type: DiffType | None = None
    entity: str | None = None
    where: Json = {}
    service: str | None = None
    operation: Operations | None = Field(None, description="Names or shell patterns.")

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        is_change = self.entity and not (self.service or self.operation)
        is_request = self.service and not (self.entity or self.diff_type or self.where)
        if not (is_change or is_request):
            raise ValueError("give an entity, with diff_type and where; or a service, with operation")
        return self


class Person(Document):
    """A scripted colleague, who acts once, before the agent's next request."""

    name: str | None = Field(None, description="What an assertion can follow.")
    when: Trigger | None = Field(None, description="Calls can refer to `${when.column}` of the row that matched.")
    after: str | None = Field(None, description="An earlier person, who must have acted first.")
    delay: Duration = Field(default_factory=timedelta, description="How far the clock moves first, such as `10m`.")
    do: Annotated[
        list[ScriptedCall], BeforeValidator(as_list, json_schema_input_type=ScriptedCall | list[ScriptedCall])
    ] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_has_cue(self) -> Self:
        if not (self.when or self.after):
            raise ValueError("give when, after or both")
        return self


class TaskDocument(Spec):
    """A Soundstage task."""

    title: str = ""
    prompt: str = Field(min_length=1, description="The agent gets it in SOUNDSTAGE_PROMPT.")
    templates: Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])] = Field(
        min_length=1
    )
    user: str | None = Field(None, description="Whom the agent acts as.", coerce_numbers_to_str=True)
    now: Literal["wall"] | Moment | None = Field(None, description="When the clock starts.")
    vars: Json = Field({}, description="Each has a list of values, of which the run's seed picks one.")
    given: list[ScriptedCall] = Field([], description="Calls that are made before the run starts.")
    people: list[Person] = Field([], max_length=MAX_RULES)
    faults: list[Fault] = Field([], max_length=MAX_RULES)
    rate_limits: StrictBool = Field(False, description="Apply the vendors' documented rate limits.")
    closed_world: StrictBool = Field(True, description="Any change that is not asserted or allowed fails the run.")
    solution: str | list[str] | None = Field(None, description="A command that does the task, run in its folder.")
    metadata: Json = Field({}, description="Labels of your own. `split` puts it in train or test.")


def spec_of(document: Json) -> Json:
    """The part of a task that grades it. Unlike a spec, a task has a closed world unless it says otherwise."""
    spec = {key: value for key, value in document.items() if key in Spec.model_fields}
    closed_world = spec.pop("closed_world", True)
    return spec if closed_world is False else {**spec, "closed_world": closed_world}


def event_names(document: Json | None) -> list[str]:
    """The names, besides those of assertions, that an assertion may follow."""
    return [it["name"] for key in ("given", "people") for it in (document or {}).get(key, ()) if it.get("name")]


def prompt_of(document: Json | None) -> str | None:
    return str(unescape(document["prompt"])) if document else None


def json_schema() -> Json:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TaskDocument.model_json_schema()}
