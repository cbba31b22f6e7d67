"""What a watch pushes: a Pub/Sub message that says only that a mailbox has changed."""

from base64 import b64encode
from collections.abc import Iterator

from pydantic_core import to_json

from soundstage_replicas.plugin import Effect, Event, Json, Row, format_stamp, format_time, parse_time
from soundstage_replicas.services.google.common.channels import USER_AGENT
from soundstage_replicas.services.google.gmail import mailbox
from soundstage_replicas.services.google.gmail.accounts import existing_user
from soundstage_replicas.services.google.gmail.schema import Call

_HEADERS = {
    "Content-Type": "application/json",
    "User-Agent": USER_AGENT,
}


def events_of(call: Call, step: Effect) -> Iterator[Event]:
    """One for each watched mailbox that the step changed, and one when a watch begins."""
    written = [
        (it.table, it.after) for it in step.rows if it.after and it.table in ("mailbox_history", "gmail_watches")
    ]
    for owner_id in dict.fromkeys(row["owner_id"] for _, row in written):
        watch = call.db.get("gmail_watches", owner_id)
        if watch and parse_time(watch["expires_at"]) > step.clock:
            own = [(table, row) for table, row in written if row["owner_id"] == owner_id]
            if any(table == "gmail_watches" or _is_wanted(watch, row) for table, row in own):
                yield _notification(call, watch, step)


def _is_wanted(watch: Row, entry: Json) -> bool:
    has_label = not set(watch["label_ids"]).isdisjoint([*entry["label_ids"], *(entry["changed"] or ())])
    return not watch["label_ids"] or has_label != watch["excludes"]


def _notification(call: Call, watch: Row, step: Effect) -> Event:
    address, history_id = (
        existing_user(call, watch["owner_id"])["email"],
        mailbox.history_id(call, watch["owner_id"]),
    )
    message_id, published = f"{step.number}{watch.rowid:010}", format_stamp(format_time(step.clock))
    data = b64encode(to_json({"emailAddress": address, "historyId": history_id})).decode()
    message = {
        "data": data,
        "messageId": message_id,
        "message_id": message_id,
        "publishTime": published,
        "publish_time": published,
    }
    payload = {"message": message, "subscription": watch["topic"].replace("/topics/", "/subscriptions/", 1)}
    return Event("mailbox_changed", None, payload, lambda now, attempt: (_HEADERS, to_json(payload)))
