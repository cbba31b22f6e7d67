"""Documents."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.common import DOCUMENT_SUBSCRIBERS
from soundstage_replicas.services.linear.entities.resources import DOCUMENT
from soundstage_replicas.services.linear.entities.workspace import USER
from soundstage_replicas.services.linear.errors import invalid
from soundstage_replicas.services.linear.operations import api, rows
from soundstage_replicas.services.linear.schema import Call

_PARENTS = ("projectId", "issueId", "teamId", "cycleId")


@api.create(DOCUMENT)
def create_document(call: Call, values: Json) -> Row:
    subscriber_ids = values.pop("subscriberIds", None)
    _refuse_several_parents(values)
    document = rows.add(
        call, DOCUMENT, values, slugId=rows.slug_id(call), creatorId=call.user_id, updatedById=call.user_id
    )
    _set_subscribers(call, document, subscriber_ids)
    return document


@api.update(DOCUMENT)
def update_document(call: Call, document: Row, values: Json) -> Row:
    _set_subscribers(call, document, values.pop("subscriberIds", None))
    document = rows.set_trashed(call, document, values.pop("trashed", None))
    _refuse_several_parents(values)
    edited = rows.edit(call, document, **values)
    if edited == document:
        return document
    moved = any(values.get(parent) for parent in _PARENTS)
    former = {parent: None for parent in _PARENTS if moved and parent not in values}
    return rows.follow_up(call, edited, updatedById=call.user_id, **former)


api.action(DOCUMENT, "Delete", payload="DocumentArchivePayload")(rows.trash)
api.action(DOCUMENT, "Unarchive")(rows.unarchive)


def _refuse_several_parents(values: Json) -> None:
    if sum(bool(values.get(parent)) for parent in _PARENTS) > 1:
        raise invalid(f"Only one of {', '.join(_PARENTS)} can be defined.")


def _set_subscribers(call: Call, document: Row, ids: list[str] | None) -> None:
    if ids is not None:
        rows.all_referenced(call, USER, "subscriberIds", ids)
        rows.set_links(call, DOCUMENT_SUBSCRIBERS, document, ids)
