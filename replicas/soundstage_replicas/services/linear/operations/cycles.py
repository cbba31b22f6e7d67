"""Cycles."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.teams import CYCLE
from soundstage_replicas.services.linear.errors import LinearError
from soundstage_replicas.services.linear.operations import api, rows
from soundstage_replicas.services.linear.operations.issues import update_issue
from soundstage_replicas.services.linear.schema import Call


@api.create(CYCLE)
def create_cycle(call: Call, values: Json) -> Row:
    last = call.db.value("SELECT max(number) FROM cycles WHERE teamId = ?", values["teamId"]) or 0
    return _check_dates(call, rows.add(call, CYCLE, values, number=last + 1))


@api.update(CYCLE)
def update_cycle(call: Call, cycle: Row, values: Json) -> Row:
    cycle = rows.edit(call, cycle, **values)
    return _check_dates(call, cycle) if values.keys() & {"startsAt", "endsAt"} else cycle


@api.action(CYCLE, "Archive")
def archive_cycle(call: Call, cycle: Row) -> None:
    with call.db.automatic():
        for issue in call.db.find("issues", cycleId=cycle["id"]):
            update_issue(call, issue, {"cycleId": None})
    rows.archive(call, cycle)


def _check_dates(call: Call, cycle: Row) -> Row:
    if cycle["endsAt"] <= cycle["startsAt"]:
        raise LinearError("Invalid cycle dates", "A cycle must end after it starts.")
    for other in rows.live(call, "cycles", teamId=cycle["teamId"]):
        if other["id"] != cycle["id"] and other["startsAt"] < cycle["endsAt"] and cycle["startsAt"] < other["endsAt"]:
            raise LinearError("Invalid cycle dates", f"The cycle would overlap cycle {other['number']:.0f}.")
    return cycle
