"""The message that a request carries, and the thread that it asks for."""

import binascii
from base64 import b64decode

from soundstage_replicas.services.google.common.errors import invalid, invalid_argument, no_such_entity
from soundstage_replicas.services.google.common.uploads import Media, Upload
from soundstage_replicas.services.google.gmail import mailbox
from soundstage_replicas.services.google.gmail.mime.headers import topic
from soundstage_replicas.services.google.gmail.mime.reading import BrokenMessage, Mail
from soundstage_replicas.services.google.gmail.resources import Message
from soundstage_replicas.services.google.gmail.schema import Call
from soundstage_replicas.services.google.gmail.seeding import MESSAGE_ID

TO_SEND, TO_INSERT = Media("message/*", 36_700_160), Media("message/*", 157_286_400)
NO_CLASSIFICATION = "Classification labels are not replicated"

_URL_SAFE = str.maketrans("-_", "+/", "\r\n=")


def source_of(
    call: Call, message: Message | None, media: Upload | None, limits: Media, field: str = "message"
) -> bytes:
    if message and message.classification_label_values:
        call.gap = NO_CLASSIFICATION
    raw = (media and media.data) or (_decoded(message.raw, field) if message and message.raw else None)
    if not raw:
        raise invalid_argument("'raw' RFC822 payload message string or uploading message via /upload/* URL required")
    limits.check(None, len(raw))
    return raw


def _decoded(text: str, field: str) -> bytes:
    """Google takes either alphabet, with or without its padding."""
    plain = text.translate(_URL_SAFE)
    try:
        if "=" in text.rstrip("=\r\n"):
            raise binascii.Error
        return b64decode(plain + "=" * (-len(plain) % 4), validate=True)
    except ValueError:
        raise invalid(
            f"""Invalid value at '{field}.raw' (TYPE_BYTES), Base64 decoding failed for "{text[:200]}\""""
        ) from None


def parsed(raw: bytes) -> Mail:
    try:
        return Mail(raw)
    except BrokenMessage as error:
        raise invalid_argument(f"Invalid message: {error}") from None


def own_thread(call: Call, mail: Mail, thread_id: str | None) -> str | None:
    """The one that a message joins in its writer's mailbox. Gmail wants its id, the reply headers and the subject."""
    subject = mail.columns["subject"]
    by_headers = mailbox.thread_by_headers(call, call.user_id, mail.references, subject)
    if thread_id and not MESSAGE_ID.fullmatch(thread_id):
        raise invalid_argument("Invalid thread_id value")
    if thread_id and by_headers == thread_id:
        return thread_id
    subjects = "SELECT subject FROM gmail_messages WHERE thread_id = ? AND +owner_id = ?"
    found = call.db.query(subjects, thread_id, call.user_id) if thread_id else []
    if thread_id and not found:
        raise no_such_entity()
    meant = thread_id if any(topic(it) == topic(subject) for (it,) in found) else by_headers
    objection = "Gmail threads a message only if it has the threadId, In-Reply-To or References, and the same subject"
    return meant if meant and call.tolerates(objection) else None
