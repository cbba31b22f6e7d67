"""Uploading, listing and deleting files."""

from collections.abc import Callable
from string import ascii_letters, digits
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from soundstage_replicas.plugin import MAX_BODY_BYTES, Json, Row
from soundstage_replicas.services.slack import api
from soundstage_replicas.services.slack.api import Args, CommaList, Integer, decoded
from soundstage_replicas.services.slack.app import FILES_HOST
from soundstage_replicas.services.slack.channels import destination, visible_channel
from soundstage_replicas.services.slack.content import MAX_TEXT, Appearance, checked_blocks
from soundstage_replicas.services.slack.errors import SlackError
from soundstage_replicas.services.slack.files import (
    FILE_TYPES,
    IS_VISIBLE,
    SHARES,
    attach,
    file_bytes,
    file_type,
    is_snippet,
    private_folder,
    type_name,
    type_of_name,
    url_name,
    visible_file,
)
from soundstage_replicas.services.slack.messages import post_message, thread_columns
from soundstage_replicas.services.slack.paging import Numbered, numbered_page
from soundstage_replicas.services.slack.schema import Call
from soundstage_replicas.services.slack.times import LAST_TS, parse_ts, seconds
from soundstage_replicas.services.slack.transfer import UPLOAD_PATH
from soundstage_replicas.services.slack.views.files import file_views
from soundstage_replicas.services.slack.workspace import find_user, is_admin, new_id, team_id

MAX_SNIPPET_BYTES = 1024 * 1024
MAX_ALT_TEXT = 1000
MAX_CHANNELS = 100
MAX_FILES = 100

_KINDS: dict[str, Callable[[Row], bool]] = {
    "all": lambda file: True,
    "canvas": lambda file: False,
    "gdocs": lambda file: False,
    "spaces": lambda file: False,
    "images": lambda file: file_type(file).mimetype.startswith("image/"),
    "pdfs": lambda file: type_name(file) == "pdf",
    "snippets": is_snippet,
    "zips": lambda file: type_name(file) == "zip",
}


class StartUpload(Args):
    filename: str = Field(min_length=1, max_length=255)
    length: Integer
    snippet_type: str = ""
    alt_txt: str = ""


@api.method("files.getUploadURLExternal")
def start_upload(call: Call, args: StartUpload) -> Json:
    if call.db.first("team_settings", allow_file_uploads=False):
        raise SlackError("file_uploads_disabled")
    if args.length < 1:
        raise SlackError("missing_argument")
    if args.length > MAX_BODY_BYTES:
        raise SlackError("file_upload_size_restricted")
    if args.snippet_type and args.length > MAX_SNIPPET_BYTES:
        raise SlackError("snippet_too_large")
    if len(args.alt_txt) > MAX_ALT_TEXT:
        raise SlackError("alt_txt_too_large")
    upload = call.db.insert(
        "uploads",
        file_id=new_id(call, "F"),
        ticket=call.ids.text(ascii_letters + digits, 48),
        user_id=call.user_id,
        file_name=args.filename,
        file_type=_upload_type(args),
        alt_text=args.alt_txt or None,
    )
    return {"upload_url": f"https://{FILES_HOST}{UPLOAD_PATH}{upload['ticket']}", "file_id": upload["file_id"]}


def _upload_type(args: StartUpload) -> str:
    if args.snippet_type in ("", "auto"):
        return type_of_name(args.filename)
    # Slack highlights many more languages than we have names for.
    known = type_of_name(f"snippet.{args.snippet_type}")
    return known if FILE_TYPES[known].mimetype.startswith("text/") else "text"


class Uploaded(Args):
    id: str
    title: str | None = None


class CompleteUpload(Appearance):
    files: Annotated[
        list[Uploaded],
        Field(min_length=1, max_length=MAX_FILES),
        BeforeValidator(lambda value: decoded(value, "invalid_arguments")),
    ]
    channel_id: str = ""
    channels: CommaList = Field(default_factory=list)
    thread_ts: str = ""
    initial_comment: str = ""
    blocks: Any = None


@api.method("files.completeUploadExternal")
def complete_upload(call: Call, args: CompleteUpload) -> Json:
    addresses = [args.channel_id, *args.channels] if args.channel_id else args.channels
    if len(addresses) > MAX_CHANNELS:
        raise SlackError("channels_limit_exceeded")
    files = [_store_upload(call, uploaded) for uploaded in args.files]
    channels = [destination(call, address) for address in addresses]
    for channel in {channel["channel_id"]: channel for channel in channels}.values():
        _share(call, files, channel, args)
    return {"files": file_views(call, files)}


def _store_upload(call: Call, uploaded: Uploaded) -> Row:
    upload = call.db.first("uploads", file_id=uploaded.id, user_id=call.user_id)
    if upload is None or upload["content"] is None:
        raise SlackError("file_not_found")
    call.db.delete(upload)
    return call.db.insert(
        "files",
        **{column: value for column, value in upload.items() if column != "ticket"},
        title=uploaded.title or upload["file_name"],
        file_url=f"{private_folder(team_id(call), uploaded.id)}/{url_name(upload['file_name'])}",
        created_at=call.now,
    )


def _share(call: Call, files: list[Row], channel: Row, args: CompleteUpload) -> None:
    columns = {
        "message_text": args.initial_comment[:MAX_TEXT],
        "blocks": checked_blocks(args.blocks) if args.blocks and not args.initial_comment else None,
        **args.appearance_columns(),
        **thread_columns(call, channel, args.thread_ts),
    }
    message = post_message(call, channel, columns)
    with call.db.automatic():
        for file in files:
            attach(call, file, message)


class Existing(Args):
    file: str


@api.method("files.info")
def info(call: Call, args: Existing) -> Json:
    file = visible_file(call, args.file)
    reply = {"file": file_views(call, [file])[0], "comments": []}
    if not is_snippet(file):
        return reply
    data = file_bytes(call, file)
    text = data[:MAX_SNIPPET_BYTES].decode(errors="replace")
    return {**reply, "content": text, "is_truncated": len(data) > MAX_SNIPPET_BYTES}


class ListFiles(Numbered):
    channel: str = ""
    user: str = ""
    ts_from: str = ""
    ts_to: str = ""
    types: CommaList = Field(default_factory=list)


@api.method("files.list")
def list_files(call: Call, args: ListFiles) -> Json:
    kinds = args.types or ["all"]
    if not all(kind in _KINDS for kind in kinds):
        raise SlackError("unknown_type")
    where, parameters = IS_VISIBLE, [call.user_id, call.user_id]
    if args.user:
        where += " AND user_id = ?"
        parameters.append(find_user(call, args.user)["user_id"])
    if args.channel:
        where += f" AND file_id IN (SELECT file_id FROM {SHARES} WHERE channel_id = ?)"
        parameters.append(visible_channel(call, args.channel)["channel_id"])
    first, last = _bound(args.ts_from or "0"), _bound(LAST_TS if args.ts_to in ("", "now") else args.ts_to)
    found = [
        file
        for file in call.db.select("files", f"WHERE {where} ORDER BY created_at DESC, rowid DESC", *parameters)
        if first <= seconds(file["created_at"]) <= last and any(_KINDS[kind](file) for kind in kinds)
    ]
    page, paging = numbered_page(found, args, default=100, most=1000)
    return {"files": file_views(call, page), "paging": paging}


def _bound(ts: str) -> float:
    return float(parse_ts(ts, "invalid_arguments"))


@api.method("files.delete")
def delete(call: Call, args: Existing) -> Json:
    file = visible_file(call, args.file)
    if file["user_id"] != call.user_id and not is_admin(call):
        raise SlackError("cant_delete_file")
    call.db.delete(file)
    call.db.insert("deleted_files", file_id=args.file)
    return {}
