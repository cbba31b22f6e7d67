"""Messages about templates."""

from typing import Annotated

from pydantic import Field

from soundstage_proxy.control.messages.common import Arguments, Message, Visibility
from soundstage_replicas.store.templates import CARRIED_NAME
from soundstage_replicas.wire.http import Json

MAX_ARCHIVE_BYTES = 47 * 1024 * 1024  # in base64, that fits in a request's body

SeedName = Annotated[str, Field(pattern=f"^{CARRIED_NAME.pattern}$")]


class TemplateRef(Arguments):
    template_id: str


class TemplateInfo(Message):
    id: str
    service: str
    description: str
    name: str
    digest: str = Field(description="The SHA-256 of its seed, which changes whenever its content does.")


class TemplateDetail(TemplateInfo):
    version: str
    schema_name: str


class TemplateList(Message):
    templates: list[TemplateInfo]


class TemplateSeed(Message):
    seed: Json


class SeedNames(Arguments):
    names: list[SeedName] = Field(max_length=1000)


class MissingSeeds(Message):
    names: list[str]


class SendSeed(Arguments):
    name: SeedName = Field(description="What stands for it in a task's `templates`.")
    archive: str = Field(description="In base64, a zip of the seed file and the files that it names.")


class SeedKept(Message):
    digest: str = Field(description="As a template's.")


class SaveTemplate(Arguments):
    environment_id: str
    name: str
    service: str | None = Field(None, description="Without it each service is saved, as `name/service`.")
    description: str | None = None
    visibility: Visibility = "private"
    version: str = "v1"
    replace: bool = Field(False, description="Take the place of a different template or group of that name.")


class TemplateSaved(TemplateInfo):
    """Agent-Diff's TypeScript types name `id` and `name`, and its Python ones `templateId` and `templateName`."""

    template_id: str
    template_name: str
    templates: list[TemplateInfo]
