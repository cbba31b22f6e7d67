"""What blocks and elements are made of: texts, options, dialogs and images."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError


class Part(BaseModel):
    """Slack adds properties from year to year, so one that we do not know is let through."""

    model_config = ConfigDict(strict=True, defer_build=True)


def broken_rule(message: str, *below: str) -> PydanticCustomError:
    return PydanticCustomError("slack_rule", "{message}", {"message": message, "below": below})


def require_one(part: Part, *names: str) -> None:
    if not any(getattr(part, name) for name in names):
        raise broken_rule(f"must define either {' or '.join(f'`{name}`' for name in names)}")


def up_to(limit: int) -> AfterValidator:
    """The most characters that a text object may have in this place."""

    def check(text: Any) -> Any:
        if len(text.text) > limit:
            raise broken_rule(f"must be less than {limit + 1} characters", "text")
        return text

    return AfterValidator(check)


def _check_url(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")):
        raise broken_rule("invalid url")
    return url


Filled = Annotated[str, Field(min_length=1)]
Identifier = Annotated[str, Field(max_length=255)]
Url = Annotated[str, Field(max_length=3000)]
WebUrl = Annotated[Url, AfterValidator(_check_url)]


class Plain(Part):
    model_config = ConfigDict(extra="forbid")

    type: Literal["plain_text"]
    text: Filled
    emoji: bool | None = None


class Mrkdwn(Part):
    model_config = ConfigDict(extra="forbid")

    type: Literal["mrkdwn"]
    text: Filled
    verbatim: bool | None = None


Text = Annotated[Plain | Mrkdwn, Field(discriminator="type")]


class Option(Part):
    text: Annotated[Text, up_to(150)]
    value: Annotated[str, Field(max_length=150)] | None = None
    description: Annotated[Text, up_to(150)] | None = None
    url: Url | None = None


class OptionGroup(Part):
    label: Annotated[Plain, up_to(75)]
    options: Annotated[list[Option], Field(max_length=100)]


class Confirm(Part):
    title: Annotated[Plain, up_to(100)] | None = None
    text: Annotated[Text, up_to(300)] | None = None
    confirm: Annotated[Plain, up_to(30)] | None = None
    deny: Annotated[Plain, up_to(30)] | None = None
    style: Literal["primary", "danger"] | None = None


class Image(Part):
    type: Literal["image"]
    alt_text: Annotated[str, Field(max_length=2000)]
    image_url: WebUrl | None = None
    slack_file: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        require_one(self, "image_url", "slack_file")
        return self
