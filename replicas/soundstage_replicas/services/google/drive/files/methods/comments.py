"""Comments on a file, and the replies to them."""

from html import escape
from string import ascii_letters, digits

from soundstage_replicas.plugin import Json, Row, format_stamp
from soundstage_replicas.services.google.common.errors import GoogleError, bad_request
from soundstage_replicas.services.google.drive.files import capabilities, resources, sharing
from soundstage_replicas.services.google.drive.files.access import Access, is_root
from soundstage_replicas.services.google.drive.files.api import Args, Paged, Time, route, without_nulls
from soundstage_replicas.services.google.drive.files.errors import (
    insufficient_permissions,
    invalid_value,
    part_not_found,
)
from soundstage_replicas.services.google.drive.files.people import user_view
from soundstage_replicas.services.google.drive.files.resources import CommentBody, ReplyBody
from soundstage_replicas.services.google.drive.schema import Call

MAX_BYTES = 4096  # of one comment or reply, as at Google

_COMMENTS, _REPLIES = "files/{fileId}/comments", "files/{fileId}/comments/{commentId}/replies"


class OnComments(Args):
    file_id: str

    def open(self, call: Call, *, to_write: bool = False) -> Row:
        if call.request.method != "DELETE":
            self.require_fields(call)
        file = (access := Access(call)).open(self.file_id)
        if to_write and (is_root(file) or not capabilities.of_file(access, file)["canComment"]):
            raise insufficient_permissions()
        return file


class ListComments(OnComments, Paged):
    include_deleted: bool = False
    start_modified_time: Time | None = None


class OnComment(OnComments):
    comment_id: str

    def comment(self, call: Call, *, to_write: bool = False, even_deleted: bool = False) -> Row:
        found = call.db.first("drive_comments", id=self.comment_id, file_id=self.open(call, to_write=to_write)["id"])
        if found is None or (found["is_deleted"] and not even_deleted):
            raise part_not_found("comment", self.comment_id)
        return found


class GetComment(OnComment):
    include_deleted: bool = False


class ListReplies(GetComment, Paged):
    pass


class OnReply(OnComment):
    reply_id: str

    def reply(self, call: Call, *, to_write: bool = False, even_deleted: bool = False) -> Row:
        comment = self.comment(call, to_write=to_write, even_deleted=even_deleted)
        found = call.db.first("drive_replies", id=self.reply_id, comment_id=comment["id"])
        if found is None or (found["is_deleted"] and not even_deleted):
            raise part_not_found("reply", self.reply_id)
        return found


class GetReply(OnReply):
    include_deleted: bool = False


@route("comments.list", f"GET {_COMMENTS}", resources.CommentList)
def list_comments(call: Call, args: ListComments) -> Json:
    """The newest come first."""
    comments = call.db.find("drive_comments", file_id=args.open(call)["id"])
    recent = [it for it in comments if it["modified_at"] >= (args.start_modified_time or "")]
    page, more = args.page("comments", _by_age(recent, args.include_deleted), args.size(20, 100), is_descending=True)
    shown = [_comment_view(call, it, args.include_deleted) for it in page]
    return {"kind": "drive#commentList", **more, "comments": shown}


@route("comments.get", f"GET {_COMMENTS}/{{commentId}}", resources.Comment)
def get_comment(call: Call, args: GetComment) -> Json:
    return _comment_view(call, args.comment(call, even_deleted=args.include_deleted), args.include_deleted)


@route("comments.create", f"POST {_COMMENTS}", resources.Comment)
def create_comment(call: Call, args: OnComments, body: CommentBody) -> Json:
    file, quoted = args.open(call, to_write=True), body.quoted_file_content
    about = {"content": _checked(body.content), "quoted_text": quoted and quoted.value, "anchor": body.anchor}
    return _comment_view(call, _post(call, "drive_comments", file_id=file["id"], **about))


@route("comments.update", f"PATCH {_COMMENTS}/{{commentId}}", resources.Comment)
def update_comment(call: Call, args: OnComment, body: CommentBody) -> Json:
    return _comment_view(call, _edit(call, args.comment(call, to_write=True), content=_checked(body.content)))


@route("comments.delete", f"DELETE {_COMMENTS}/{{commentId}}")
def delete_comment(call: Call, args: OnComment) -> None:
    _edit(call, args.comment(call, to_write=True), is_deleted=True)


@route("replies.list", f"GET {_REPLIES}", resources.ReplyList)
def list_replies(call: Call, args: ListReplies) -> Json:
    comment = args.comment(call, even_deleted=args.include_deleted)
    replies = _by_age(call.db.find("drive_replies", comment_id=comment["id"]), args.include_deleted)
    page, more = args.page("replies", replies, args.size(20, 100))
    return {"kind": "drive#replyList", **more, "replies": [_reply_view(call, it) for it in page]}


@route("replies.get", f"GET {_REPLIES}/{{replyId}}", resources.Reply)
def get_reply(call: Call, args: GetReply) -> Json:
    return _reply_view(call, args.reply(call, even_deleted=args.include_deleted))


@route("replies.create", f"POST {_REPLIES}", resources.Reply)
def create_reply(call: Call, args: OnComment, body: ReplyBody) -> Json:
    """One that only resolves or reopens is no message, so the caller's deed is then the change to the comment."""
    comment = args.comment(call, to_write=True)
    if body.action not in (None, "resolve", "reopen"):
        raise invalid_value("reply.action")
    is_resolved = body.action == "resolve" if body.action else comment["is_resolved"]
    call.db.update(comment, is_resolved=is_resolved, modified_at=call.now)
    about = {"comment_id": comment["id"], "action": body.action}
    if body.content or not body.action:
        return _reply_view(call, _post(call, "drive_replies", **about, content=_checked(body.content)))
    with call.db.automatic():
        return _reply_view(call, _post(call, "drive_replies", **about))


@route("replies.update", f"PATCH {_REPLIES}/{{replyId}}", resources.Reply)
def update_reply(call: Call, args: OnReply, body: ReplyBody) -> Json:
    return _reply_view(call, _edit(call, args.reply(call, to_write=True), content=_checked(body.content)))


@route("replies.delete", f"DELETE {_REPLIES}/{{replyId}}")
def delete_reply(call: Call, args: OnReply) -> None:
    _edit(call, args.reply(call, to_write=True), is_deleted=True)


def copy_open_comments(call: Call, source: Row, copy: Row) -> None:
    with call.db.automatic():
        for comment in call.db.find("drive_comments", file_id=source["id"], is_resolved=False, is_deleted=False):
            twin = call.db.insert("drive_comments", **comment | {"id": _new_id(call), "file_id": copy["id"]})
            for reply in call.db.find("drive_replies", comment_id=comment["id"], is_deleted=False):
                call.db.insert("drive_replies", **reply | {"id": _new_id(call), "comment_id": twin["id"]})


def _new_id(call: Call) -> str:
    return f"AAAB{call.ids.text(ascii_letters + digits, 7)}"


def _checked(content: str | None) -> str:
    if not content:
        raise GoogleError(400, "required", "Comment content is required.")
    if len(content.encode()) > MAX_BYTES:
        raise bad_request(f"Comment content is limited to {MAX_BYTES} bytes in UTF-8 encoding.")
    return content


def _post(call: Call, table: str, /, **columns: object) -> Row:
    stamps = {"created_at": call.now, "modified_at": call.now}
    return call.db.insert(table, id=_new_id(call), author_id=call.user_id, **stamps, **columns)


def _edit(call: Call, post: Row, /, **columns: object) -> Row:
    """Only its author may. A comment counts as modified when one of its replies is."""
    if post["author_id"] != call.user_id:
        raise insufficient_permissions()
    for comment in call.db.find("drive_comments", id=post.get("comment_id")):
        call.db.update(comment, modified_at=call.now)
    return call.db.update(post, **columns, modified_at=call.now)


def _by_age(posts: list[Row], with_deleted: bool) -> dict[str, Row]:
    return {f"{it['created_at']} {it.rowid:012}": it for it in posts if with_deleted or not it["is_deleted"]}


def _post_view(call: Call, post: Row) -> Json:
    """Google gives no author's address."""
    times = {"createdTime": format_stamp(post["created_at"]), "modifiedTime": format_stamp(post["modified_at"])}
    shown = {"id": post["id"], **times, "deleted": post["is_deleted"]}
    if post["is_deleted"]:
        return shown
    author, text = user_view(call, post["author_id"]) or {}, post["content"]
    words = (it.rstrip(".,;:!?)") for it in text.split() if it[0] in "@+")
    mentioned = list(dict.fromkeys(it[1:] for it in words if sharing.ADDRESS.fullmatch(it[1:])))
    return shown | without_nulls(
        author={name: it for name, it in author.items() if name not in ("emailAddress", "permissionId")},
        content=text,
        htmlContent=escape(text).replace("\n", "<br>"),
        mentionedEmailAddresses=mentioned or None,
    )


def _reply_view(call: Call, reply: Row) -> Json:
    return without_nulls(kind="drive#reply", **_post_view(call, reply), action=reply["action"])


def _comment_view(call: Call, comment: Row, with_deleted: bool = False) -> Json:
    replies = sorted(_by_age(call.db.find("drive_replies", comment_id=comment["id"]), with_deleted).items())
    quoted = None if comment["is_deleted"] else comment["quoted_text"]
    return without_nulls(
        kind="drive#comment",
        **_post_view(call, comment),
        resolved=comment["is_resolved"],
        anchor=comment["anchor"],
        quotedFileContent={"mimeType": "text/html", "value": quoted} if quoted else None,
        replies=[_reply_view(call, it) for _, it in replies],
    )
