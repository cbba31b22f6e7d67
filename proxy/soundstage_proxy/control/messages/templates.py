"""Messages about templates."""

from pydantic import Field

from soundstage_proxy.control.messages.common import Arguments, Message, Visibility
from soundstage_replicas.wire.http import Json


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
