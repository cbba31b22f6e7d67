"""Watch channels, on which Google tells a webhook that something has changed.

A service keeps them in a table with the columns id, user_id, address, token, resource_id and expiration.
"""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import format_datetime
from string import punctuation
from typing import Any
from urllib.parse import quote

from soundstage_replicas.plugin import Call, Event, Json, Row
from soundstage_replicas.services.google.common.errors import GoogleError, invalid, required
from soundstage_replicas.services.google.common.resources import Resource

MAX_TOKEN = 256

USER_AGENT = "APIs-Google; (+https://developers.google.com/webmasters/APIs-Google.html)"


class Channel(Resource):
    kind: str | None = None
    id: str | None = None
    type: str | None = None
    address: str | None = None
    token: str | None = None
    expiration: str | None = None
    params: dict[str, str] | None = None
    payload: bool | None = None
    resource_id: str | None = None
    resource_uri: str | None = None


def check(call: Call[Any], table: str, body: Channel) -> None:
    """Whether a channel can be opened as it is asked for."""
    if not (body.id and body.type and body.address):
        raise required("A channel needs an id, a type and an address.")
    if not re.fullmatch(r"[A-Za-z0-9\-_+/=]{1,64}", body.id):
        raise GoogleError(400, "channelIdInvalid", r"Channel id must match [A-Za-z0-9\-_\+/=]+", "push")
    if call.db.get(table, body.id):
        raise GoogleError(400, "channelIdNotUnique", f"Channel id {body.id} not unique", "push")
    if body.type not in ("web_hook", "webhook"):
        raise GoogleError(400, "channelUnknown", "Unknown channel type", "push")
    if not body.address.startswith("https://"):
        raise GoogleError(400, "webhookUrlNotHttps", "WebHook callback must be HTTPS", "push")
    too_long = f"A channel's token can have at most {MAX_TOKEN} characters."
    if len(body.token or "") > MAX_TOKEN and not call.tolerates(f"Google answers: {too_long}"):
        raise invalid(too_long)


def expiration(call: Call[Any], body: Channel, usual_seconds: int, max_seconds: int) -> int:
    """In milliseconds."""
    now, seconds = int(call.now.timestamp() * 1000), (body.params or {}).get("ttl", str(usual_seconds))
    if not all(re.fullmatch(r"[0-9]{1,18}", number) for number in (seconds, body.expiration or "0")):
        raise invalid("Invalid expiration or ttl.")
    wanted = int(body.expiration) if body.expiration else now + int(seconds) * 1000
    if wanted <= now:
        raise GoogleError(400, "pushInvalidTtl", "Invalid ttl value for channel", "push")
    return min(wanted, now + max_seconds * 1000)


def view(channel: Row, resource_url: str) -> Json:
    about = {"kind": "api#channel", "id": channel["id"], "resourceId": channel["resource_id"]}
    token = {} if channel["token"] is None else {"token": channel["token"]}
    return {**about, "resourceUri": resource_url, **token, "expiration": str(channel["expiration"])}


def stop(call: Call[Any], table: str, body: Channel) -> None:
    if not (body.id and body.resource_id):
        raise required("A channel needs an id and a resourceId.")
    channel = call.db.first(table, id=body.id, resource_id=body.resource_id, user_id=call.user_id)
    if channel is None:
        raise GoogleError(404, "notFound", f"Channel '{body.id}' not found")
    call.db.delete(channel)


def notification(
    call: Call[Any], channel: Row, resource_url: str, state: str, number: int, more: Mapping[str, str] | None = None
) -> Event:
    """It has no body, only headers. `more` are any besides the usual ones."""
    expires = datetime.fromtimestamp(channel["expiration"] // 1000, UTC)
    headers = {
        "X-Goog-Channel-ID": channel["id"],
        "X-Goog-Channel-Expiration": format_datetime(expires, usegmt=True),
        "X-Goog-Resource-State": state,
        "X-Goog-Message-Number": str(number),
        "X-Goog-Resource-ID": channel["resource_id"],
        "X-Goog-Resource-URI": resource_url,
        **(more or {}),
    }
    token = channel["token"] or ""
    sent = {**headers, **_token_header(call.secrets.restored(token)), "User-Agent": USER_AGENT}
    return Event(state, channel["address"], {**headers, **_token_header(token)}, lambda now, attempt: (sent, b""))


def _token_header(token: str) -> dict[str, str]:
    """It encodes only what a header cannot hold."""
    return {"X-Goog-Channel-Token": quote(token.strip(), safe=f" {punctuation}")} if token.strip() else {}
