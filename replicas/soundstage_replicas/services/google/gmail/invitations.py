"""The mail that Calendar or Drive sends in someone's name, such as an invitation. They keep no copy of it."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from soundstage_replicas.plugin import Document, Json, Reply, Request, Row, json_reply, parse_json
from soundstage_replicas.services.google.gmail.accounts import own_address, user_at
from soundstage_replicas.services.google.gmail.delivery import Delivery, new_rfc822_id
from soundstage_replicas.services.google.gmail.incoming import parsed
from soundstage_replicas.services.google.gmail.mime.headers import is_address
from soundstage_replicas.services.google.gmail.mime.writing import File, compose, date_header, named
from soundstage_replicas.services.google.gmail.schema import Call

STEP = "invitation"
URL = "https://calendar.gmail.invalid/invitation"  # no client can reach it
SENDER = "Google Calendar <calendar-notification@google.com>"
OF_DRIVE = "drive-shares-dm-noreply@google.com"


class Notice(Document):
    """Each reader gets a message of their own. With `namesReader`, its subject ends in their address."""

    to: list[str]
    subject: str
    body: str
    calendar: str | None = None
    names_reader: bool = Field(False, alias="namesReader")
    product: Literal["calendar", "drive"] = "calendar"


def request_for(arguments: Json) -> Request:
    return Request.with_json("POST", URL, arguments)


def deliver(call: Call) -> Reply:
    call.operation = STEP
    call.sign_in(call.request.token)
    # All services draw their ids from one counter, and the sender's must not depend on whether there is mail.
    call = replace(call, ids=replace(call.ids, key=f"{call.ids.key}:{_messages_so_far(call)}"))
    sender = call.db.get("gmail_users", call.user_id)
    for notice in map(Notice.parse, parse_json(call.request.body)["mails"]):
        for reader in filter(is_address, notice.to):
            if user_at(call, reader) or call.db.get("gmail_groups", reader):
                Delivery(call, parsed(_source(call, notice, sender, reader)), notice.product).deliver()
    return json_reply({})


def _messages_so_far(call: Call) -> int:
    """Unlike the messages, their history is never deleted."""
    return int(call.db.value("SELECT max(rowid) FROM mailbox_history") or 0)


def _origin(address: str, name: str | None, product: str) -> dict[str, str]:
    if product == "calendar":
        return {"Sender": SENDER, "Auto-Submitted": "auto-generated", "From": named(address, name)}
    via = named(OF_DRIVE, f"{name or address} (via Google Drive)")
    return {"Auto-Submitted": "auto-generated", "From": via, "Reply-To": named(address, name)}


def _source(call: Call, notice: Notice, sender: Row | None, reader: str) -> bytes:
    subject = notice.subject.replace("=?", "= ?")  # an event's title is text, and holds no encoded word
    headers = {
        "Date": date_header(call.now),
        "Message-ID": new_rfc822_id(call, "google.com"),
        **_origin(own_address(call), sender["display_name"] if sender else None, notice.product),
        "To": reader,
        "Subject": f"{subject} ({reader})" if notice.names_reader else subject,
    }
    files = [File(name="invite.ics", text=notice.calendar, type="application/ics")] if notice.calendar else []
    return compose(headers, notice.body, None, files, notice.calendar)
