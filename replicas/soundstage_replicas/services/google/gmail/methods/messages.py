"""Messages, and their attachments."""

from typing import Literal

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.uploads import Upload
from soundstage_replicas.services.google.gmail import incoming, mailbox, sending, views
from soundstage_replicas.services.google.gmail import resources as r
from soundstage_replicas.services.google.gmail.accounts import existing_user
from soundstage_replicas.services.google.gmail.api import Args, Formatted, Listing, WithId, route, without_empty
from soundstage_replicas.services.google.gmail.delivery import Delivery
from soundstage_replicas.services.google.gmail.schema import Call
from soundstage_replicas.services.google.gmail.search import listing

DateSource = Literal["receivedTime", "dateHeader"]


class Insert(Args):
    internal_date_source: DateSource = "receivedTime"
    deleted: bool = False


class Import(Insert):
    internal_date_source: DateSource = "dateHeader"
    never_mark_spam: bool = False
    process_for_calendar: bool = False


class OneAttachment(WithId):
    message_id: str


@route("messages.list", "GET users/{userId}/messages", r.ListMessagesResponse)
def list_messages(call: Call, args: Listing) -> Json:
    found, rest = listing.page(listing.search(call, args, args.label_ids, listing.position(args)), args)
    return without_empty(messages=[{"id": it.id, "threadId": it.thread_id} for it in found], **rest)


@route("messages.get", "GET users/{userId}/messages/{id}", r.Message)
def get(call: Call, args: Formatted) -> Json:
    return views.formatted(call, mailbox.existing_message(call, args.id), args.format, args.metadata_headers)


@route("messages.attachments.get", "GET users/{userId}/messages/{messageId}/attachments/{id}", r.MessagePartBody)
def get_attachment(call: Call, args: OneAttachment) -> Json:
    if found := views.attachment(call, mailbox.existing_message(call, args.message_id), args.id):
        return found
    raise invalid_argument("Invalid attachment token")


@route("messages.send", "POST users/{userId}/messages/send", r.Message)
def send(call: Call, args: Args, body: r.Message, media: Upload | None) -> Json:
    return views.brief(sending.send(call, incoming.source_of(call, body, media, incoming.TO_SEND), body.thread_id))


@route("messages.insert", "POST users/{userId}/messages", r.Message)
def insert(call: Call, args: Insert, body: r.Message, media: Upload | None) -> Json:
    mail = incoming.parsed(incoming.source_of(call, body, media, incoming.TO_INSERT))
    mailbox.check_labels(call, body.label_ids, fixed=("DRAFT", "CHAT"))
    columns, at = (
        mail.columns | mailbox.kept_source(call, mail.raw),
        mail.date if args.internal_date_source == "dateHeader" else None,
    )
    by_headers = mailbox.thread_by_headers(call, call.user_id, mail.references, columns["subject"])
    thread_id = incoming.own_thread(call, mail, body.thread_id) if body.thread_id else by_headers
    return _inserted(call, args, mailbox.store(call, call.user_id, columns, body.label_ids, thread_id, at))


@route("messages.import", "POST users/{userId}/messages/import", r.Message)
def import_(call: Call, args: Import, body: r.Message, media: Upload | None) -> Json:
    """Unlike an inserted message, it passes the user's filters."""
    mail = incoming.parsed(incoming.source_of(call, body, media, incoming.TO_INSERT))
    mailbox.check_labels(call, body.label_ids, fixed=("DRAFT", "CHAT"))
    if len(list(mail.values("from"))) != 1:
        raise invalid_argument("Expected exactly one 'From' header")
    if args.process_for_calendar and any(it.get_content_type() == "text/calendar" for it in mail.root.walk()):
        call.gap = "An imported invitation is not added to the calendar"
    at, user = (
        mail.date if args.internal_date_source == "dateHeader" else None,
        existing_user(call, call.user_id),
    )
    return _inserted(call, args, Delivery(call, mail, "mail").receive(user, body.label_ids, None, at))


def _inserted(call: Call, args: Insert, message: Row) -> Json:
    if args.deleted:  # only Vault would show it
        mailbox.delete(call, message)
    return views.brief(message)


@route("messages.modify", "POST users/{userId}/messages/{id}/modify", r.Message)
def modify(call: Call, args: WithId, body: r.ModifyMessageRequest) -> Json:
    message = mailbox.existing_message(call, args.id)
    check_modification(call, body)
    return views.brief(mailbox.relabel(call, message, body.add_label_ids, body.remove_label_ids))


@route("messages.batchModify", "POST users/{userId}/messages/batchModify")
def batch_modify(call: Call, args: Args, body: r.BatchModifyMessagesRequest) -> None:
    check_modification(call, body)
    for message in _listed(call, body.ids):
        mailbox.relabel(call, message, body.add_label_ids, body.remove_label_ids)


@route("messages.trash", "POST users/{userId}/messages/{id}/trash", r.Message)
def trash(call: Call, args: WithId) -> Json:
    return views.brief(mailbox.relabel(call, mailbox.existing_message(call, args.id), ["TRASH"], []))


@route("messages.untrash", "POST users/{userId}/messages/{id}/untrash", r.Message)
def untrash(call: Call, args: WithId) -> Json:
    return views.brief(mailbox.relabel(call, mailbox.existing_message(call, args.id), [], ["TRASH"]))


@route("messages.delete", "DELETE users/{userId}/messages/{id}")
def delete(call: Call, args: WithId) -> None:
    mailbox.delete(call, mailbox.existing_message(call, args.id))


@route("messages.batchDelete", "POST users/{userId}/messages/batchDelete")
def batch_delete(call: Call, args: Args, body: r.BatchDeleteMessagesRequest) -> None:
    for message in _listed(call, body.ids):
        mailbox.delete(call, message)


def check_modification(call: Call, body: r.ModifyThreadRequest) -> None:
    if isinstance(body, r.ModifyMessageRequest) and (
        body.add_classification_labels or body.remove_classification_label_ids
    ):
        call.gap = incoming.NO_CLASSIFICATION
    elif not (body.add_label_ids or body.remove_label_ids):
        raise invalid_argument("No label add or removes specified")
    mailbox.check_labels(call, [*body.add_label_ids, *body.remove_label_ids])
    if set(body.add_label_ids) & set(body.remove_label_ids):
        raise invalid_argument("Cannot both add and remove the same label")


def _listed(call: Call, ids: list[str]) -> list[Row]:
    """Gmail does not say which of them did not exist."""
    if not 0 < len(ids) <= r.MAX_IDS:
        raise invalid_argument(f"Number of ids cannot exceed {r.MAX_IDS}" if ids else "No message ids specified")
    return [message for it in dict.fromkeys(map(mailbox.checked_id, ids)) if (message := mailbox.own_message(call, it))]
