"""An issue's history, which Linear writes by itself."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.common import ISSUE_LABELS
from soundstage_replicas.services.linear.entities.issues import HISTORY, TRACKED_REFERENCES, TRACKED_VALUES
from soundstage_replicas.services.linear.operations.rows import add, linked
from soundstage_replicas.services.linear.schema import Call


def record(call: Call, issue_id: str, entry: Json) -> None:
    if entry:
        with call.db.automatic():
            add(call, HISTORY, entry, issueId=issue_id, actorId=call.user_id)


def record_edit(call: Call, before: Row, after: Row, old_labels: list[str] | None = None) -> None:
    entry: Json = {}
    for name in (*TRACKED_VALUES, *(f"{reference}Id" for reference in TRACKED_REFERENCES)):
        column = name[0].lower() + name[1:]
        if before[column] != after[column]:
            entry.update({f"from{name}": before[column], f"to{name}": after[column]})
    for name, column in (("archived", "archivedAt"), ("trashed", "trashed")):
        if bool(before[column]) != bool(after[column]):
            entry[name] = bool(after[column])
    if before["description"] != after["description"]:
        entry["updatedDescription"] = True
    if old_labels is not None and (labels := linked(call, ISSUE_LABELS, after)) != old_labels:
        entry["addedLabelIds"] = [it for it in labels if it not in old_labels] or None
        entry["removedLabelIds"] = [it for it in old_labels if it not in labels] or None
    record(call, after["id"], entry)
