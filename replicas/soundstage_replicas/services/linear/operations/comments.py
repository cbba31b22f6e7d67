"""Comments, threads and reactions."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.resources import COMMENT, REACTION
from soundstage_replicas.services.linear.errors import LinearError, forbidden, invalid
from soundstage_replicas.services.linear.lookup import referenced
from soundstage_replicas.services.linear.operations import api, rows
from soundstage_replicas.services.linear.operations.issue_rules import subscribe_automatically
from soundstage_replicas.services.linear.operations.rows import edit, follow_up, live, stored
from soundstage_replicas.services.linear.schema import Call

_SUBJECTS = ("issueId", "projectId", "projectUpdateId")


@api.create(COMMENT)
def create_comment(call: Call, values: Json) -> Row:
    stay_unsubscribed = values.pop("doNotSubscribeToIssue", False)
    _require_body(values.get("body", ""))
    if "parentId" in values:
        _join_thread(stored(call, "comments", values["parentId"]), values)
    _require_one_of(values, _SUBJECTS)
    comment = rows.add(call, COMMENT, values, userId=call.user_id)
    if comment["issueId"]:
        issue = stored(call, "issues", comment["issueId"])
        subscribe_automatically(call, issue, None if stay_unsubscribed else call.user_id)
    return comment


def _join_thread(parent: Row, values: Json) -> None:
    if parent["parentId"]:
        raise LinearError("Incorrect parent", "The parent comment must be a top level comment.")
    for subject in _SUBJECTS:
        if values.setdefault(subject, parent[subject]) != parent[subject]:
            raise LinearError("Incorrect parent", "The parent comment belongs to something else.")


def _require_body(body: str) -> None:
    if not body.strip():
        raise invalid("body must not be empty.")


def _require_one_of(values: Json, keys: tuple[str, ...]) -> None:
    if sum(bool(values.get(key)) for key in keys) != 1:
        raise invalid(f"Exactly one of {', '.join(keys)} must be defined.")


@api.update(COMMENT, "skipEditedAt:Boolean")
def update_comment(call: Call, comment: Row, values: Json, skip_edited_at: bool = False) -> Row:
    values.pop("doNotSubscribeToIssue", None)  # an edit never subscribes
    if values.keys() & {"body", "quotedText"} and not _is_own(call, comment):
        raise forbidden("Only its author can edit a comment.")
    if values.get("body", comment["body"]) != comment["body"]:
        _require_body(values["body"])
        values["editedAt"] = comment["editedAt"] if skip_edited_at else call.now
    comment = edit(call, comment, **values)
    if "resolvingUserId" in values:
        return follow_up(call, comment, resolvedAt=call.now if values["resolvingUserId"] else None)
    return comment


@api.action(COMMENT, "Delete", payload="DeletePayload")
def delete_comment(call: Call, comment: Row) -> None:
    if not _is_own(call, comment):
        rows.require_admin(call, "delete other people's comments")
    rows.archive(call, comment)
    for reply in live(call, "comments", parentId=comment["id"]):
        follow_up(call, reply, archivedAt=call.now)


def _is_own(call: Call, comment: Row) -> bool:
    return comment["userId"] == call.user_id or call.settings.members_edit_any_comment


@api.action(COMMENT, "Resolve", "resolvingCommentId")
def resolve(call: Call, comment: Row, resolving_comment_id: str | None = None) -> None:
    if comment["parentId"]:
        raise LinearError("Invalid comment", "Only the first comment of a thread can be resolved.")
    if resolving_comment_id is not None:
        referenced(call, COMMENT, "resolvingCommentId", resolving_comment_id)
    comment = edit(call, comment, resolvedAt=comment["resolvedAt"] or call.now, resolvingCommentId=resolving_comment_id)
    follow_up(call, comment, resolvingUserId=call.user_id)


@api.action(COMMENT, "Unresolve")
def unresolve(call: Call, comment: Row) -> None:
    follow_up(call, edit(call, comment, resolvedAt=None), resolvingUserId=None, resolvingCommentId=None)


@api.create(REACTION)
def create_reaction(call: Call, values: Json) -> Row:
    _require_one_of(values, ("issueId", "commentId", "projectUpdateId"))
    values.update(emoji=values["emoji"].strip(":"), userId=call.user_id)
    existing = live(call, REACTION.table, **{key: value for key, value in values.items() if key != "id"})
    return existing[0] if existing else rows.add(call, REACTION, values)


@api.action(REACTION, "Delete", payload="DeletePayload")
def delete_reaction(call: Call, reaction: Row) -> None:
    if reaction["userId"] != call.user_id:
        raise forbidden("Only its author can delete a reaction.")
    rows.archive(call, reaction)
