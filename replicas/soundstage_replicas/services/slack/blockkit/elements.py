"""Buttons, menus, pickers and inputs."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from soundstage_replicas.services.slack.blockkit.objects import (
    Confirm,
    Identifier,
    Image,
    Option,
    OptionGroup,
    Part,
    Plain,
    Url,
    require_one,
    up_to,
)


class Interactive(Part):
    action_id: Identifier | None = None
    confirm: Confirm | None = None
    placeholder: Annotated[Plain, up_to(150)] | None = None


class Button(Interactive):
    type: Literal["button"]
    text: Annotated[Plain, up_to(75)]
    url: Url | None = None
    value: Annotated[str, Field(max_length=2000)] | None = None
    style: Literal["primary", "danger"] | None = None
    accessibility_label: Annotated[str, Field(max_length=75)] | None = None


class WorkflowButton(Interactive):
    type: Literal["workflow_button"]
    text: Annotated[Plain, up_to(75)]
    workflow: dict[str, Any]


class Overflow(Interactive):
    type: Literal["overflow"]
    options: Annotated[list[Option], Field(min_length=1, max_length=5)]


class Choices(Interactive):
    type: Literal["checkboxes", "radio_buttons"]
    options: Annotated[list[Option], Field(min_length=1, max_length=10)]


class StaticSelect(Interactive):
    type: Literal["static_select", "multi_static_select"]
    options: Annotated[list[Option], Field(max_length=100)] | None = None
    option_groups: Annotated[list[OptionGroup], Field(max_length=100)] | None = None

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        require_one(self, "options", "option_groups")
        return self


class Picker(Interactive):
    type: Literal[
        "channels_select",
        "conversations_select",
        "datepicker",
        "datetimepicker",
        "external_select",
        "multi_channels_select",
        "multi_conversations_select",
        "multi_external_select",
        "multi_users_select",
        "timepicker",
        "users_select",
    ]


class Entry(Interactive):
    type: Literal[
        "email_text_input", "file_input", "number_input", "plain_text_input", "rich_text_input", "url_text_input"
    ]
    min_length: Annotated[int, Field(ge=0, le=3000)] | None = None
    max_length: Annotated[int, Field(ge=1, le=3000)] | None = None


class FeedbackButtons(Interactive):
    type: Literal["feedback_buttons"]
    positive_button: dict[str, Any]
    negative_button: dict[str, Any]


class IconButton(Interactive):
    type: Literal["icon_button"]
    icon: str
    text: Plain


Action = Annotated[
    Button | WorkflowButton | Overflow | Choices | StaticSelect | Picker | Entry, Field(discriminator="type")
]
Accessory = Annotated[
    Button | WorkflowButton | Overflow | Choices | StaticSelect | Picker | Image, Field(discriminator="type")
]
InputElement = Annotated[Choices | StaticSelect | Picker | Entry, Field(discriminator="type")]
ContextAction = Annotated[FeedbackButtons | IconButton, Field(discriminator="type")]
