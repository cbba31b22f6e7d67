"""Creating, changing and removing issues."""

from typing import Any

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.common import ISSUE_LABELS, ISSUE_SUBSCRIBERS, priority_label
from soundstage_replicas.services.linear.entities.issues import ISSUE, LABEL
from soundstage_replicas.services.linear.entities.workspace import USER
from soundstage_replicas.services.linear.errors import invalid, not_found
from soundstage_replicas.services.linear.lookup import find, referenced
from soundstage_replicas.services.linear.operations import api, history, issue_rules, rows
from soundstage_replicas.services.linear.operations.inputs import read_input
from soundstage_replicas.services.linear.operations.rows import edit, follow_up, linked, set_links, stored
from soundstage_replicas.services.linear.operations.states import starting_state
from soundstage_replicas.services.linear.schema import Call

MAX_BATCH = 50


@api.create(ISSUE)
def create_issue(call: Call, values: Json) -> Row:
    if "title" not in values:
        raise invalid("title must not be empty.")
    label_ids, subscriber_ids = values.pop("labelIds", []), values.pop("subscriberIds", [])
    team = stored(call, "teams", values["teamId"])
    issue_rules.take_project_from_milestone(call, values)
    labels = issue_rules.usable_labels(call, team["id"], label_ids)
    values = {"stateId": values.get("stateId") or starting_state(call, team)["id"], **values}
    issue = rows.add(
        call,
        ISSUE,
        {**issue_rules.stamps(call, {}, values), **values},
        **issue_rules.next_identifier(call, team),
        creatorId=call.user_id,
        labelIds=labels,
        priorityLabel=priority_label(values.get("priority", 0)),
    )
    issue_rules.check_consistent(call, issue, values)
    set_links(call, ISSUE_LABELS, issue, labels)
    _set_subscribers(call, issue, subscriber_ids)
    issue_rules.subscribe_automatically(call, issue, call.user_id, issue["assigneeId"])
    return issue


@api.update(ISSUE)
def update_issue(call: Call, before: Row, values: Json) -> Row:
    old_labels = linked(call, ISSUE_LABELS, before)
    label_ids = _wanted_labels(old_labels, values)
    subscriber_ids, trashed = values.pop("subscriberIds", None), values.pop("trashed", None)
    rows.refuse_cycle(call, before, values.get("parentId"))
    issue_rules.take_project_from_milestone(call, values)
    changes = {column: value for column, value in values.items() if before[column] != value}

    issue = rows.set_trashed(call, edit(call, before, **changes), trashed)
    issue = follow_up(call, issue, **issue_rules.consequences(call, before, issue, values))
    issue = follow_up(call, issue, **issue_rules.stamps(call, before, issue))
    issue_rules.check_consistent(call, issue, changes)
    issue = _relabel(call, issue, old_labels, label_ids, moved="teamId" in changes)
    if subscriber_ids is not None:
        _set_subscribers(call, issue, subscriber_ids)
    issue_rules.subscribe_automatically(call, issue, changes.get("assigneeId"))
    history.record_edit(call, before, issue, old_labels)
    return issue


def _wanted_labels(current: list[str], values: Json) -> list[str]:
    base = values.pop("labelIds", None)
    added, removed = values.pop("addedLabelIds", None) or [], values.pop("removedLabelIds", None) or []
    return [it for it in dict.fromkeys([*(current if base is None else base), *added]) if it not in removed]


def _relabel(call: Call, issue: Row, old: list[str], wanted: list[str], *, moved: bool) -> Row:
    if wanted != old:
        set_links(call, ISSUE_LABELS, issue, issue_rules.usable_labels(call, issue["teamId"], wanted, already=old))
    if moved:
        kept = [it for it in wanted if stored(call, "issue_labels", it)["teamId"] in (None, issue["teamId"])]
        with call.db.automatic():
            set_links(call, ISSUE_LABELS, issue, kept)
    now = linked(call, ISSUE_LABELS, issue)
    return issue if now == old else follow_up(call, issue, labelIds=now)


def _set_subscribers(call: Call, issue: Row, ids: list[str]) -> None:
    set_links(
        call, ISSUE_SUBSCRIBERS, issue, [it["id"] for it in rows.all_referenced(call, USER, "subscriberIds", ids)]
    )


@api.mutation("issueBatchCreate(input:IssueBatchCreateInput!):IssueBatchPayload!")
def create_batch(call: Call, input: Json) -> list[Row]:
    return [create_issue(call, read_input(call, ISSUE, it, creating=True)) for it in _batch("issues", input["issues"])]


@api.mutation("issueBatchUpdate(ids:[UUID!]!,input:IssueUpdateInput!):IssueBatchPayload!")
def update_batch(call: Call, ids: list[str], input: Json) -> list[Row]:
    values = read_input(call, ISSUE, input)
    return [update_issue(call, find(call, ISSUE, issue_id), dict(values)) for issue_id in _batch("ids", ids)]


def _batch(name: str, items: list[Any]) -> list[Any]:
    if not 1 <= len(items) <= MAX_BATCH:
        raise invalid(f"{name} must contain 1 to {MAX_BATCH} elements.")
    return items


@api.action(ISSUE, "AddLabel", "labelId!")
def add_label(call: Call, issue: Row, label_id: str) -> None:
    update_issue(call, issue, {"addedLabelIds": [label_id]})


@api.action(ISSUE, "RemoveLabel", "labelId!")
def remove_label(call: Call, issue: Row, label_id: str) -> None:
    update_issue(call, issue, {"removedLabelIds": [referenced(call, LABEL, "labelId", label_id)["id"]]})


@api.action(ISSUE, "Archive", "trash:Boolean")
def archive(call: Call, issue: Row, trash: bool = False) -> None:
    history.record_edit(call, issue, rows.trash(call, issue) if trash else rows.archive(call, issue))


@api.action(ISSUE, "Unarchive")
def unarchive(call: Call, issue: Row) -> None:
    history.record_edit(call, issue, rows.unarchive(call, issue))


@api.action(ISSUE, "Delete", payload="IssueArchivePayload")
def delete(call: Call, issue: Row) -> None:
    archive(call, issue, trash=True)


@api.action(ISSUE, "Subscribe", "userId,userEmail")
def subscribe(call: Call, issue: Row, **who: str) -> None:
    set_links(call, ISSUE_SUBSCRIBERS, issue, [*linked(call, ISSUE_SUBSCRIBERS, issue), _subscriber(call, **who)])


@api.action(ISSUE, "Unsubscribe", "userId,userEmail")
def unsubscribe(call: Call, issue: Row, **who: str) -> None:
    leaving = _subscriber(call, **who)
    set_links(call, ISSUE_SUBSCRIBERS, issue, [it for it in linked(call, ISSUE_SUBSCRIBERS, issue) if it != leaving])


def _subscriber(call: Call, user_id: str | None = None, user_email: str | None = None) -> str:
    if user_email is not None:
        user_id = call.db.value("SELECT id FROM users WHERE casefold(email) = casefold(?)", user_email)
        if user_id is None:
            raise not_found("User")
    return str(referenced(call, USER, "userId", user_id or call.user_id)["id"])
