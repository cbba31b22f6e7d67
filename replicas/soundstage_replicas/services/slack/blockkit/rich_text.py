"""The parts of a rich_text block."""

from typing import Annotated, Literal

from pydantic import Field

from soundstage_replicas.services.slack.blockkit.objects import Filled, Part


class Styled(Part):
    style: dict[str, bool] | None = None


class Span(Styled):
    type: Literal["text"]
    text: Filled


class Link(Styled):
    type: Literal["link"]
    url: Filled
    text: str | None = None


class Emoji(Styled):
    type: Literal["emoji"]
    name: Filled


class User(Styled):
    type: Literal["user"]
    user_id: Filled


class Usergroup(Styled):
    type: Literal["usergroup"]
    usergroup_id: Filled


class Channel(Styled):
    type: Literal["channel"]
    channel_id: Filled


class Broadcast(Styled):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


class Date(Styled):
    type: Literal["date"]
    timestamp: Annotated[int, Field(strict=False)]
    format: str


class Color(Styled):
    type: Literal["color"]
    value: str


class Mention(Part):
    """References to things that the replica does not have. Only their type is checked."""

    type: Literal[
        "attachment_mention",
        "canvas",
        "canvas_message_unfurl",
        "canvas_user_mention",
        "citation",
        "file",
        "list_record",
        "message_mention",
        "salesforce_data_field",
        "tag",
        "team",
        "work_object_mention",
        "workflow_mention",
    ]


Inline = Annotated[
    Span | Link | Emoji | User | Usergroup | Channel | Broadcast | Date | Color | Mention, Field(discriminator="type")
]


class Section(Part):
    type: Literal["rich_text_section"]
    elements: list[Inline]


class Box(Part):
    type: Literal["rich_text_preformatted", "rich_text_quote"]
    elements: list[Inline]
    border: int | None = None


class Items(Part):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: list[Section]
    indent: Annotated[int, Field(ge=0, le=8)] | None = None
    offset: int | None = None
    border: int | None = None


Paragraph = Annotated[Section | Box | Items, Field(discriminator="type")]
