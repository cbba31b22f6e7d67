"""The methods of the Docs API."""

import hashlib
from base64 import urlsafe_b64encode
from typing import Any, Literal

from pydantic import Field

from soundstage_replicas.plugin import Json, Router, Row
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking, invalid_argument
from soundstage_replicas.services.google.common.field_masks import camel, paths_in
from soundstage_replicas.services.google.common.messages import Message
from soundstage_replicas.services.google.common.resources import Resource
from soundstage_replicas.services.google.drive.docs import model, resource
from soundstage_replicas.services.google.drive.docs.requests.batch import apply
from soundstage_replicas.services.google.drive.docs.requests.editing import TYPES
from soundstage_replicas.services.google.drive.docs.storage.documents import Stored
from soundstage_replicas.services.google.drive.files.creating import insert_file
from soundstage_replicas.services.google.drive.files.for_editors import open_file, touch
from soundstage_replicas.services.google.drive.kinds import DOCUMENT
from soundstage_replicas.services.google.drive.schema import Call

ROUTER = Router()


class _Message(Message):
    types = TYPES


class Document(_Message):
    title: str = ""


class BatchUpdateDocumentRequest(_Message):
    requests: list[Any] = Field([], description="Each is a Request. Indexes count UTF-16 units, from 1 in the body.")
    write_control: Json = Field({}, description="A WriteControl.")


class BatchUpdateDocumentResponse(_Message):
    pass


class OfDocument(Resource):
    document_id: str


class Get(OfDocument):
    include_tabs_content: bool = False
    suggestions_view_mode: Literal[
        "DEFAULT_FOR_CURRENT_ACCESS",
        "SUGGESTIONS_INLINE",
        "PREVIEW_SUGGESTIONS_ACCEPTED",
        "PREVIEW_WITHOUT_SUGGESTIONS",
    ] = "DEFAULT_FOR_CURRENT_ACCESS"
    comments_view_mode: Literal[
        "COMMENTS_VIEW_MODE_UNSPECIFIED",
        "COMMENTS_VIEW_MODE_DEFAULT_FOR_CURRENT_ACCESS",
        "COMMENTS_VIEW_MODE_OMITTED",
        "COMMENTS_VIEW_MODE_INCLUDED",
    ] = "COMMENTS_VIEW_MODE_OMITTED"


@ROUTER.route("documents.create", "POST documents", Document)
def create(call: Call, body: Document) -> Json:
    file = insert_file(call, body.title or "Untitled document", DOCUMENT)
    start(call, file)
    document = Stored(call.db, file["id"]).document
    return {
        "title": file["name"],
        **resource.TabResource(document.tabs[0], is_legacy=True).whole(),
        "revisionId": _revision_id(file, _revision(call, file)),
        "suggestionsViewMode": "SUGGESTIONS_INLINE",
        "documentId": file["id"],
        "tabs": resource.tabs(document),
    }


def start(call: Call, file: Row) -> None:
    with call.db.automatic():
        Stored(call.db, file["id"]).save(model.Document(), call.ids)


@ROUTER.route("documents.get", "GET documents/{documentId}", Document)
def get(call: Call, args: Get) -> Json:
    file = open_file(call, args.document_id, DOCUMENT)
    if args.comments_view_mode.endswith(("INCLUDED", "CURRENT_ACCESS")):
        raise Lacking("commentsViewMode")
    document, may_edit = Stored(call.db, file["id"]).document, _may_edit(call, file)
    if _wants_tabs(call, args):
        content: Json = {"tabs": resource.tabs(document)}
    else:
        content = resource.TabResource(document.children(None)[0], is_legacy=True).whole()
    default_mode = "SUGGESTIONS_INLINE" if may_edit else "PREVIEW_WITHOUT_SUGGESTIONS"
    return {
        "title": file["name"],
        **content,
        **({"revisionId": _revision_id(file, _revision(call, file))} if may_edit else {}),
        "suggestionsViewMode": args.suggestions_view_mode.replace("DEFAULT_FOR_CURRENT_ACCESS", default_mode),
        "documentId": file["id"],
    }


def _wants_tabs(call: Call, args: Get) -> bool:
    named = {camel(it[0]) for it in paths_in(dict(call.request.query).get("fields", ""))}
    wants_tabs = args.include_tabs_content or "tabs" in named
    if wants_tabs and not named.isdisjoint(TYPES.fields["DocumentTab"]):
        problem = "Field mask may not contain legacy text-level Document resource fields while requesting tabs content."
        if not call.tolerates(f"Google refuses this: {problem}"):
            raise invalid_argument(problem)
    return wants_tabs


def _may_edit(call: Call, file: Row) -> bool:
    try:
        open_file(call, file["id"], DOCUMENT, to_write=True)
    except GoogleError:
        return False
    return True


@ROUTER.route("documents.batchUpdate", "POST documents/{documentId}:batchUpdate", BatchUpdateDocumentResponse)
def batch_update(call: Call, args: OfDocument, body: BatchUpdateDocumentRequest) -> Json:
    file = open_file(call, args.document_id, DOCUMENT, to_write=True)
    _check_write_control(call, file, body.write_control)
    stored = Stored(call.db, file["id"])
    replies = apply(stored.document, body.requests, call.ids)
    if stored.save(stored.document, call.ids):
        touch(call, file)
    control = {"requiredRevisionId": _revision_id(file, _revision(call, file))}
    return {"replies": replies, "writeControl": control, "documentId": file["id"]}


def _check_write_control(call: Call, file: Row, control: Json) -> None:
    if control.get("writeMode") == "SUGGEST":
        raise Lacking("writeControl.writeMode SUGGEST")
    required, target, revision = (
        control.get("requiredRevisionId"),
        control.get("targetRevisionId"),
        _revision(call, file),
    )
    if required and target:
        raise invalid_argument("Invalid value at 'write_control' (oneof), oneof field 'control' is already set.")
    if required and required != _revision_id(file, revision):
        raise invalid_argument(f"The required revision ID '{required[:200]}' does not match the latest revision.")
    if target and target != _revision_id(file, revision):
        if any(target == _revision_id(file, it) for it in range(max(revision - 1000, 0), revision)):
            raise Lacking("Merging edits into a later revision than writeControl.targetRevisionId")
        raise invalid_argument(f"The target revision ID '{target[:200]}' is invalid.")


def _revision(call: Call, file: Row) -> int:
    return call.db.value("SELECT number FROM drive_document_revisions WHERE file_id = ?", file["id"]) or 0


def _revision_id(file: Row, revision: int) -> str:
    return "A" + urlsafe_b64encode(hashlib.shake_128(f"{file['id']}:{revision}".encode()).digest(63)).decode()
