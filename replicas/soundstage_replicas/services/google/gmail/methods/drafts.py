"""Drafts. A draft's id lasts, while each version of it is a new message."""

from string import digits

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument, no_such_entity
from soundstage_replicas.services.google.common.uploads import Upload
from soundstage_replicas.services.google.gmail import incoming, mailbox, sending, views
from soundstage_replicas.services.google.gmail import resources as r
from soundstage_replicas.services.google.gmail.api import Args, Format, Searching, WithId, route, without_empty
from soundstage_replicas.services.google.gmail.schema import Call
from soundstage_replicas.services.google.gmail.search import listing

_COPIED = "thread_id", "to", "cc", "bcc", "subject", "body", "attachments"


class GetDraft(WithId):
    format: Format = "full"


@route("drafts.list", "GET users/{userId}/drafts", r.ListDraftsResponse)
def list_drafts(call: Call, args: Searching) -> Json:
    found, rest = listing.page(listing.search(call, args, ["DRAFT"], listing.position(args)), args)
    drafts = [
        {"id": draft["id"], "message": {"id": it.id, "threadId": it.thread_id}}
        for it in found
        for draft in call.db.find("gmail_drafts", message_id=it.id)
    ]
    return without_empty(drafts=drafts, **rest)


@route("drafts.get", "GET users/{userId}/drafts/{id}", r.Draft)
def get(call: Call, args: GetDraft) -> Json:
    draft, message = _existing(call, args.id)
    return {"id": draft["id"], "message": views.formatted(call, message, args.format)}


@route("drafts.create", "POST users/{userId}/drafts", r.Draft)
def create(call: Call, args: Args, body: r.Draft, media: Upload | None) -> Json:
    message = _store(call, body, media)
    draft_id = f"r-{call.ids.text(digits[1:], 19)}"
    call.db.insert("gmail_drafts", id=draft_id, owner_id=call.user_id, **_content(message))
    return {"id": draft_id, "message": views.brief(message)}


@route("drafts.update", "PUT users/{userId}/drafts/{id}", r.Draft)
def update(call: Call, args: WithId, body: r.Draft, media: Upload | None) -> Json:
    draft, old = _existing(call, args.id)
    message = _store(call, body, media, old)
    call.db.update(draft, **_content(message))
    with call.db.automatic():
        mailbox.delete(call, old)
    return {"id": draft["id"], "message": views.brief(message)}


@route("drafts.send", "POST users/{userId}/drafts/send", r.Message)
def send(call: Call, args: Args, body: r.Draft, media: Upload | None) -> Json:
    """A message that comes with it takes the place of the stored one."""
    if not body.id:
        raise invalid_argument("Invalid draft")
    draft, stored = _existing(call, body.id)
    is_replaced = (media and media.data) or (body.message and body.message.raw)
    raw = (
        incoming.source_of(call, body.message, media, incoming.TO_SEND, "draft.message")
        if is_replaced
        else views.source(call, stored)
    )
    in_thread = stored["thread_id"] if stored["thread_id"] != stored["id"] and stored["in_reply_to"] else None
    sent = sending.send(call, raw, (body.message and body.message.thread_id) or in_thread)
    with call.db.automatic():
        call.db.update(draft, sent_as=sent["id"])
        mailbox.delete(call, stored)
    return views.brief(sent)


@route("drafts.delete", "DELETE users/{userId}/drafts/{id}")
def delete(call: Call, args: WithId) -> None:
    mailbox.delete(call, _existing(call, args.id)[1])


def _existing(call: Call, draft_id: str) -> tuple[Row, Row]:
    draft = call.db.get("gmail_drafts", draft_id)
    if not draft or draft["owner_id"] != call.user_id or draft["sent_as"]:
        raise no_such_entity()
    return draft, mailbox.existing_message(call, draft["message_id"])


def _store(call: Call, body: r.Draft, media: Upload | None, old: Row | None = None) -> Row:
    if not (body.message or (media and media.data)):
        raise invalid_argument("Missing draft message")
    mail = incoming.parsed(incoming.source_of(call, body.message, media, incoming.TO_SEND, "draft.message"))
    sending.check_addresses(mail)
    mail = sending.stamped(call, mail, call.db.get("gmail_users", call.user_id))
    asked = body.message.thread_id if body.message else None
    # A draft that answers nothing is alone in its thread, and may name that.
    is_alone = old and asked == old["thread_id"] and not old["in_reply_to"]
    thread_id = asked if is_alone else incoming.own_thread(call, mail, asked)
    with call.db.automatic():
        return mailbox.store(
            call, call.user_id, mail.columns | mailbox.kept_source(call, mail.raw), ["DRAFT"], thread_id
        )


def _content(message: Row) -> Json:
    return {"message_id": message["id"], **{it: message[it] for it in _COPIED}}
