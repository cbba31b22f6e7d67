"""What a step sends to webhooks."""

import hmac
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial

from pydantic_core import to_json

from soundstage_replicas.plugin import Effect, Event, Ids, Json, Request, Row, Tokens, format_time
from soundstage_replicas.services.box.schema import API_HOST, SIGNATURE_KEYS, Call
from soundstage_replicas.services.box.tree import Tree
from soundstage_replicas.services.box.triggers import Triggered, triggered_by
from soundstage_replicas.services.box.views.common import when
from soundstage_replicas.services.box.views.items import ItemViews

# The step's own `fields` and shared link must not shape what a webhook's owner sees.
_PLAIN_REQUEST = Request("GET", f"https://{API_HOST}/")


def events_of(call: Call, step: Effect) -> Iterator[Event]:
    webhooks = call.db.select(
        "box_webhooks", "WHERE created_by_id IN (SELECT id FROM box_users WHERE status != 'deleted')"
    )
    if not webhooks:
        return
    ids, tree = Ids(f"{call.ids.key}:deliveries:{step.number}", 0), Tree(call)
    for triggered in triggered_by(call, step):
        for webhook in (it for it in webhooks if _hears(tree, it, triggered)):
            views = ItemViews(replace(call, user_id=webhook["created_by_id"], request=_PLAIN_REQUEST))
            if "preview" not in views.tree.rights(triggered.item):
                continue
            payload: Json = {
                "type": "webhook_event",
                "id": ids.uuid(),
                "created_at": when(format_time(step.clock)),
                "trigger": triggered.name,
                "webhook": {"id": webhook["id"], "type": "webhook"},
                "created_by": views.person(call.user_id),
                "source": triggered.source(views) if triggered.source else views.full(triggered.item),
                "additional_info": triggered.info or [],  # Box writes a list when there is none
            }
            yield Event(triggered.name, webhook["address"], payload, partial(_sign, payload, call.tokens))


def _hears(tree: Tree, webhook: Row, triggered: Triggered) -> bool:
    def covers(item: Row | None) -> bool:
        lineage = (item, *tree.ancestors(item)) if item else ()
        return any((it["type"], it["id"]) == (webhook["target_type"], webhook["target_id"]) for it in lineage)

    if triggered.name not in webhook["triggers"]:
        return False
    if triggered.only_on_arrival:
        return covers(triggered.item) and not covers(triggered.origin)
    return covers(triggered.item) or covers(triggered.origin)


def _sign(payload: Json, tokens: Tokens, now: datetime, attempt: int) -> tuple[dict[str, str], bytes]:
    body, timestamp = to_json(payload), when(format_time(now)) or ""
    headers = {
        "content-type": "application/json; charset=UTF-8",
        "user-agent": "Box-WH-Client/0.1",
        "box-delivery-id": Ids(payload["id"], attempt).uuid(),  # a retry keeps only the id in the body
        "box-delivery-timestamp": timestamp,
        "box-signature-algorithm": "HmacSHA256",
        "box-signature-version": "1",
    }
    for rank, name in SIGNATURE_KEYS.items():
        signature = hmac.digest(tokens.secret(name).encode(), body + timestamp.encode(), "sha256")
        headers[f"box-signature-{rank}"] = b64encode(signature).decode()
    return headers, body
