"""The blocks that a message may hold."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from soundstage_replicas.services.slack.blockkit.elements import Accessory, Action, ContextAction, InputElement
from soundstage_replicas.services.slack.blockkit.objects import (
    Filled,
    Identifier,
    Image,
    Mrkdwn,
    Part,
    Plain,
    Text,
    WebUrl,
    broken_rule,
    require_one,
    up_to,
)
from soundstage_replicas.services.slack.blockkit.rich_text import Paragraph


class Block(Part):
    block_id: Identifier | None = None


class Divider(Block):
    type: Literal["divider"]


class Header(Block):
    type: Literal["header"]
    text: Annotated[Plain, up_to(150)]


class Section(Block):
    type: Literal["section"]
    text: Annotated[Text, up_to(3000)] | None = None
    fields: Annotated[list[Annotated[Text, up_to(2000)]], Field(max_length=10)] | None = None
    accessory: Accessory | None = None

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        require_one(self, "text", "fields")
        return self


class Context(Block):
    type: Literal["context"]
    elements: Annotated[
        list[Annotated[Plain | Mrkdwn | Image, Field(discriminator="type")]], Field(min_length=1, max_length=10)
    ]


class Actions(Block):
    type: Literal["actions"]
    elements: Annotated[list[Action], Field(min_length=1, max_length=25)]

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [element.action_id for element in self.elements]
        for index, action_id in enumerate(ids):
            if action_id and action_id in ids[:index]:
                raise broken_rule(f'`action_id` "{action_id}" already exists', "elements", str(index), "action_id")
        return self


class ContextActions(Block):
    type: Literal["context_actions"]
    elements: Annotated[list[ContextAction], Field(min_length=1, max_length=5)]


class Picture(Block, Image):
    title: Annotated[Plain, up_to(2000)] | None = None


class Input(Block):
    type: Literal["input"]
    label: Annotated[Plain, up_to(2000)]
    element: InputElement
    hint: Annotated[Plain, up_to(2000)] | None = None


class File(Block):
    type: Literal["file"]
    external_id: str | None = None
    file_id: str | None = None
    source: str

    @model_validator(mode="after")
    def _names_a_file(self) -> Self:
        require_one(self, "external_id", "file_id")
        return self


class Call(Block):
    type: Literal["call"]
    call_id: str


class Video(Block):
    type: Literal["video"]
    alt_text: str
    title: Annotated[Plain, up_to(200)]
    thumbnail_url: WebUrl
    video_url: WebUrl
    description: Annotated[Plain, up_to(200)] | None = None
    author_name: Annotated[str, Field(max_length=50)] | None = None


class Markdown(Block):
    type: Literal["markdown"]
    text: Annotated[str, Field(min_length=1, max_length=12_000)]


class RichText(Block):
    type: Literal["rich_text"]
    elements: list[Paragraph]


class RawText(Part):
    type: Literal["raw_text"]
    text: Filled


class RawNumber(Part):
    type: Literal["raw_number"]


class ColumnSettings(Part):
    align: Literal["left", "center", "right"] | None = None
    is_wrapped: bool | None = None


Cell = Annotated[RawText | RawNumber | RichText, Field(discriminator="type")]


class Table(Block):
    type: Literal["table"]
    rows: Annotated[list[Annotated[list[Cell | None], Field(max_length=20)]], Field(min_length=1, max_length=100)]
    column_settings: Annotated[list[ColumnSettings | None], Field(max_length=20)] | None = None


class TaskCard(Block):
    type: Literal["task_card"]
    task_id: str
    title: str
    status: Literal["pending", "in_progress", "complete", "error"] | None = None
    details: RichText | None = None
    output: RichText | None = None


class Container(Block):
    type: Literal["container"]
    child_blocks: Annotated[list[dict[str, Any]], Field(max_length=10)]


class Carousel(Block):
    type: Literal["carousel"]
    elements: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=10)]


class Recent(Block):
    """Slack's newest blocks, whose rules are still changing. Only their type is checked."""

    type: Literal["alert", "auth_provider", "card", "data_table", "data_visualization", "layout", "plan"]


AnyBlock = Annotated[
    Actions
    | Call
    | Carousel
    | Container
    | Context
    | ContextActions
    | Divider
    | File
    | Header
    | Input
    | Markdown
    | Picture
    | Recent
    | RichText
    | Section
    | Table
    | TaskCard
    | Video,
    Field(discriminator="type"),
]
