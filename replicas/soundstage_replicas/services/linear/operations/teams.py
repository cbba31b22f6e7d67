"""Teams and their members."""

import re
from itertools import count

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.teams import MEMBERSHIP, STATE, TEAM
from soundstage_replicas.services.linear.errors import LinearError, forbidden, invalid
from soundstage_replicas.services.linear.operations import api, rows
from soundstage_replicas.services.linear.operations.rows import add, edit, follow_up, live, stored
from soundstage_replicas.services.linear.schema import Call
from soundstage_replicas.services.linear.seeding import DEFAULT_STATES

ESTIMATION_TYPES = ("notUsed", "exponential", "fibonacci", "linear", "tShirt")


@api.create(TEAM)
def create_team(call: Call, values: Json) -> Row:
    rows.refuse_guest(call, "create teams")
    _check_team(call, values)
    team = add(call, TEAM, values, key=_free_key(call, values["name"]), displayName=values["name"])
    with call.db.automatic():
        states = {state["name"]: add(call, STATE, state, teamId=team["id"])["id"] for state in DEFAULT_STATES}
        add(call, MEMBERSHIP, {"teamId": team["id"], "userId": call.user_id, "owner": True})
    team = follow_up(
        call, team, defaultIssueStateId=states["Backlog"], markedAsDuplicateWorkflowStateId=states["Duplicate"]
    )
    return _provide_triage(call, team)


@api.update(TEAM)
def update_team(call: Call, team: Row, values: Json) -> Row:
    rows.refuse_guest(call, "change teams")
    _check_team(call, values, team)
    rows.refuse_cycle(call, team, values.get("parentId"))
    state_id = values.get("defaultIssueStateId")
    if state_id and stored(call, "workflow_states", state_id)["teamId"] != team["id"]:
        raise LinearError("Invalid default state", "The default state must belong to the team.")
    if values.get("key", team["key"]) != team["key"]:
        for issue in call.db.find("issues", teamId=team["id"]):
            previous = [*issue["previousIdentifiers"], issue["identifier"]]
            follow_up(call, issue, identifier=f"{values['key']}-{issue['number']:.0f}", previousIdentifiers=previous)
    return _provide_triage(call, edit(call, team, **values))


@api.action(TEAM, "Delete", payload="DeletePayload")
def delete_team(call: Call, team: Row) -> None:
    _require_owner(call, team["id"], "delete a team")
    team = rows.archive(call, team)
    for table in ("issues", "workflow_states", "cycles"):
        for row in live(call, table, teamId=team["id"]):
            follow_up(call, row, archivedAt=team["archivedAt"])


@api.action(TEAM, "Unarchive")
def unarchive_team(call: Call, team: Row) -> None:
    _require_owner(call, team["id"], "restore a team")
    for table in ("issues", "workflow_states", "cycles"):
        for row in call.db.find(table, teamId=team["id"], archivedAt=team["archivedAt"]):
            follow_up(call, row, archivedAt=None)
    rows.unarchive(call, team)


def _check_team(call: Call, values: Json, own: Row | None = None) -> None:
    if values.get("issueEstimationType", "notUsed") not in ESTIMATION_TYPES:
        raise invalid(f"issueEstimationType must be one of the following values: {', '.join(ESTIMATION_TYPES)}.")
    if "key" in values:
        values["key"] = values["key"].upper()
        if not re.fullmatch(r"[A-Z0-9]{1,7}", values["key"]):
            raise invalid("key must have 1 to 7 letters or digits.")
        if values["key"] != (own and own["key"]) and call.db.first("teams", key=values["key"]):
            raise LinearError("Duplicate team key", "A team with this identifier already exists.")


def _free_key(call: Call, name: str) -> str:
    stem = re.sub(r"[^A-Z0-9]", "", name.upper())[:3] or "TEA"
    keys = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return next(key for key in keys if not call.db.first("teams", key=key))


def _provide_triage(call: Call, team: Row) -> Row:
    if not team["triageEnabled"] or live(call, "workflow_states", teamId=team["id"], type="triage"):
        return team
    with call.db.automatic():
        state = add(call, STATE, {"name": "Triage", "type": "triage", "color": "#fc7840", "teamId": team["id"]})
    return follow_up(call, team, triageIssueStateId=state["id"])


def _require_owner(call: Call, team_id: str, what: str) -> None:
    owns = live(call, "team_memberships", teamId=team_id, userId=call.user_id, owner=True)
    if not (owns or rows.me(call)["admin"] or call.settings.members_manage_teams):
        raise forbidden(f"Only team owners and workspace admins can {what}.")


@api.create(MEMBERSHIP)
def add_member(call: Call, values: Json) -> Row:
    rows.refuse_guest(call, "add team members")
    if values.get("owner"):
        _require_owner(call, values["teamId"], "add owners")
    if live(call, "team_memberships", teamId=values["teamId"], userId=values["userId"]):
        raise LinearError("Membership already exists", "The user is already a member of the team.")
    return add(call, MEMBERSHIP, values)


@api.update(MEMBERSHIP)
def update_member(call: Call, membership: Row, values: Json) -> Row:
    if "owner" in values or membership["userId"] != call.user_id:
        _require_owner(call, membership["teamId"], "change memberships")
    return edit(call, membership, **values)


@api.action(MEMBERSHIP, "Delete", "alsoLeaveParentTeams:Boolean", payload="DeletePayload")
def remove_member(call: Call, membership: Row, also_leave_parent_teams: bool = False) -> None:
    if membership["userId"] != call.user_id:
        _require_owner(call, membership["teamId"], "remove other members")
    rows.archive(call, membership)
    parent_id = stored(call, "teams", membership["teamId"])["parentId"]
    if also_leave_parent_teams and parent_id:
        for above in live(call, "team_memberships", teamId=parent_id, userId=membership["userId"]):
            remove_member(call, above, also_leave_parent_teams=True)
