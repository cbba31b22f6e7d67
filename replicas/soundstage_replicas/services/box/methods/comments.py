"""Comments on files."""

import re
from typing import Annotated, Literal

from pydantic import Field

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.box import api, item_rules
from soundstage_replicas.services.box.api import Model, OneFile, Paged, Reference
from soundstage_replicas.services.box.errors import denied, missing
from soundstage_replicas.services.box.schema import Call
from soundstage_replicas.services.box.tree import Tree
from soundstage_replicas.services.box.views.common import Views, when

Message = Annotated[str, Field(max_length=20_000)]


class ListComments(OneFile, Paged):
    pass


class OneComment(Model):
    comment_id: str


class Subject(Reference):
    type: Literal["file", "comment"]


class Text(Model):
    message: Message | None = None
    tagged_message: Message | None = None

    def columns(self) -> Json:
        """A mention is written `@[user id:name]`, and reads as `@name`."""
        message = self.message or re.sub(r"@\[\w+:([^\]]{0,200})\]", r"@\1", self.tagged_message or "")
        if not message.strip():
            raise missing("message")
        return {"message": message, "tagged_message": self.tagged_message}


class NewComment(Text):
    item: Subject


@api.route("comments.list", "GET files/{file_id}/comments")
def list_comments(call: Call, args: ListComments) -> Json:
    views, file = Views(call), Tree(call).open("file", args.file_id, "preview")
    return api.offset_page(call.db.find("box_comments", file_id=file["id"]), args, lambda it: comment_view(views, it))


@api.route("comments.create", "POST comments", 201)
def create(call: Call, body: NewComment) -> Json:
    is_reply = body.item.type == "comment"
    file_id = api.existing(call, "box_comments", body.item.id)["file_id"] if is_reply else body.item.id
    file = Tree(call).open("file", file_id, "comment")
    about = {"file_id": file_id, "item_id": body.item.id, "item_type": body.item.type, "is_reply_comment": is_reply}
    view = comment_view(Views(call), api.add(call, "box_comments", **about, **body.columns()))
    item_rules.record_event(call, "COMMENT_CREATE", file, view)
    return view


@api.route("comments.get", "GET comments/{comment_id}")
def get(call: Call, args: OneComment) -> Json:
    return comment_view(Views(call), _find(call, args))


@api.route("comments.update", "PUT comments/{comment_id}")
def update(call: Call, args: OneComment, body: Text) -> Json:
    comment = _find(call, args)
    if comment["created_by_id"] != call.user_id:
        raise denied()
    return comment_view(Views(call), api.edit(call, comment, **body.columns()))


@api.route("comments.delete", "DELETE comments/{comment_id}")
def delete(call: Call, args: OneComment) -> None:
    comment = _find(call, args)
    file = Tree(call).open("file", comment["file_id"], "see" if comment["created_by_id"] == call.user_id else "manage")
    call.db.delete(comment)
    item_rules.record_event(call, "COMMENT_DELETE", file, {"type": "comment", "id": comment["id"]})


def _find(call: Call, args: OneComment) -> Row:
    comment = api.existing(call, "box_comments", args.comment_id)
    Tree(call).open("file", comment["file_id"], "preview")
    return comment


def comment_view(views: Views, comment: Row) -> Json:
    fields = {
        **{name: comment[name] for name in ("type", "id", "is_reply_comment", "message")},
        "tagged_message": comment["tagged_message"] or "",
        "created_by": views.person(comment["created_by_id"]),
        "created_at": when(comment["created_at"]),
        "modified_at": when(comment["modified_at"] or comment["created_at"]),
        "item": {"type": comment["item_type"], "id": comment["item_id"]},
    }
    return views.pick(fields, ("type", "id"), (it for it in fields if fields[it] != ""))
