"""What a message says: the arguments that the chat methods share, checked and turned into columns."""

import re
from typing import Any

from pydantic_core import to_json

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.slack.api import Args, decoded
from soundstage_replicas.services.slack.channels import channel_by_name, is_public
from soundstage_replicas.services.slack.errors import SlackError
from soundstage_replicas.services.slack.schema import Call
from soundstage_replicas.services.slack.views.rich_text import readable_text

MAX_TEXT = 40_000
MAX_MARKDOWN = 12_000
MAX_ATTACHMENTS = 100
MAX_STRUCTURE_BYTES = 1024 * 1024
MAX_METADATA_BYTES = 32 * 1024

_NAME = re.compile(r"<[^<>]*>|`[^`]*`|(?<![\w/&])([@#])([\w-]+(?:\.[\w-]+)*)")


class Content(Args):
    channel: str
    text: str | None = None
    markdown_text: str = ""
    blocks: Any = None
    attachments: Any = None
    metadata: Any = None
    link_names: bool = False
    parse: str = ""


class Appearance(Args):
    username: str = ""
    icon_emoji: str = ""
    icon_url: str = ""

    def appearance_columns(self) -> Json:
        icons = {"emoji": self.icon_emoji} if self.icon_emoji else {"image_48": self.icon_url}
        return {"username": self.username or None, "icons": icons if self.icon_emoji or self.icon_url else None}


def given_columns(call: Call, args: Content) -> Json:
    """The columns for the parts of a message that the caller gave."""
    columns: Json = {}
    if args.markdown_text and (args.text or args.blocks):
        raise SlackError("markdown_text_conflict")
    if len(args.markdown_text) > MAX_MARKDOWN:
        raise SlackError("msg_blocks_too_long")
    text = args.markdown_text or args.text
    if text is not None:
        columns["message_text"] = text = text[:MAX_TEXT]
        linking = args.link_names or args.parse == "full"
        columns["linked_text"] = _NAME.sub(lambda name: _link(call, name), text) if linking else None
    if args.blocks is not None:
        columns["blocks"] = checked_blocks(args.blocks)
    if args.attachments is not None:
        columns["attachments"] = _checked_attachments(args.attachments)
    if args.metadata is not None:
        columns["metadata"] = _checked_metadata(args.metadata)
    return columns


def new_columns(call: Call, args: Content) -> Json:
    columns = {"message_text": "", **given_columns(call, args)}
    require_content(columns)
    return {**columns, "message_text": columns["message_text"] or text_of_blocks(columns.get("blocks"))}


def text_of_blocks(blocks: list[Json] | None) -> str:
    """The text that Slack builds for a message that was sent without any."""
    return readable_text(blocks)[:MAX_TEXT] if blocks else ""


def require_content(columns: Json) -> None:
    if not (columns["message_text"] or columns.get("blocks") or columns.get("attachments")):
        raise SlackError("no_text")


def checked_blocks(value: Any) -> list[Json] | None:
    blocks = decoded(value, "invalid_blocks_format")
    if not isinstance(blocks, list):
        raise SlackError("invalid_blocks_format")
    if len(to_json(blocks)) > MAX_STRUCTURE_BYTES:
        raise SlackError("msg_blocks_too_long")
    _check_block_kit(blocks, "invalid_blocks", "blocks")
    return blocks or None


def _checked_attachments(value: Any) -> list[Json] | None:
    attachments = decoded(value, "invalid_attachments")
    if not isinstance(attachments, list) or not all(isinstance(attachment, dict) for attachment in attachments):
        raise SlackError("invalid_attachments")
    if len(attachments) > MAX_ATTACHMENTS:
        raise SlackError("too_many_attachments")
    if len(to_json(attachments)) > MAX_STRUCTURE_BYTES:
        raise SlackError("attachment_payload_limit_exceeded")
    for index, attachment in enumerate(attachments):
        if attachment.get("blocks"):
            _check_block_kit(attachment["blocks"], "invalid_attachments", "attachments", index, "blocks")
    return attachments or None


def _check_block_kit(blocks: Any, error: str, *place: str | int) -> None:
    # Building the models takes a while, and most runs send no blocks.
    from soundstage_replicas.services.slack.blockkit.check import problems

    if found := problems(blocks, place):
        raise SlackError(error, *found, errors=found)


def _checked_metadata(value: Any) -> Json | None:
    metadata = decoded(value, "invalid_metadata_format")
    if not isinstance(metadata, dict):
        raise SlackError("invalid_metadata_format")
    is_event = isinstance(metadata.get("event_type"), str) and isinstance(metadata.get("event_payload"), dict)
    if metadata and not is_event and not isinstance(metadata.get("entities"), list):
        raise SlackError("invalid_metadata_schema")
    if len(to_json(metadata)) > MAX_METADATA_BYTES:
        raise SlackError("metadata_too_large")
    return metadata or None


def _link(call: Call, match: re.Match[str]) -> str:
    """The markup for a bare #channel, @group or @here. Slack no longer links the names of users."""
    sigil, name = match.groups()
    if sigil == "#" and (channel := channel_by_name(call, name)) and is_public(channel):
        return f"<#{channel['channel_id']}|{channel['channel_name']}>"
    if sigil == "@" and name in ("here", "channel", "everyone"):
        return f"<!{name}>"
    if sigil == "@" and (group := call.db.first("usergroups", handle=name, is_disabled=False)):
        return f"<!subteam^{group['usergroup_id']}|@{name}>"
    return match[0]
