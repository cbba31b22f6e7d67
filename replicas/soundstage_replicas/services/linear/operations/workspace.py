"""The organization, its users, and who is acting."""

import re

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.workspace import ORGANIZATION, USER
from soundstage_replicas.services.linear.errors import LinearError, invalid, unauthenticated
from soundstage_replicas.services.linear.operations import api
from soundstage_replicas.services.linear.operations.inputs import read_input
from soundstage_replicas.services.linear.operations.rows import add, edit, me, require_admin
from soundstage_replicas.services.linear.schema import Call


def authenticate(call: Call) -> None:
    if not call.sign_in(call.request.token):
        raise unauthenticated()
    _found_if_empty(call)
    user = call.db.get("users", call.user_id)
    if user is None or not user["active"]:
        raise unauthenticated()


def _found_if_empty(call: Call) -> None:
    """A template without a workspace or people gets them from its first request."""
    call.user_id = call.user_id or "00000000-0000-4000-8000-000000000000"
    with call.db.automatic():
        if not call.db.value("SELECT 1 FROM organizations"):
            add(call, ORGANIZATION, {"name": "Workspace", "urlKey": "workspace"})
        if not call.db.value("SELECT 1 FROM users"):
            founder = {"id": call.user_id, "name": "Agent", "displayName": "agent", "email": "agent@workspace.example"}
            add(call, USER, founder, admin=True)


api.query("viewer:User!")(me)


@api.query("organization:Organization!")
def organization(call: Call) -> Row:
    return call.db.find("organizations")[0]


@api.mutation("organizationUpdate(input:OrganizationUpdateInput!):OrganizationPayload!")
def update_organization(call: Call, input: Json) -> Row:
    require_admin(call, "change the workspace")
    values = read_input(call, ORGANIZATION, input)
    if not re.fullmatch(r"[a-z0-9-]{3,32}", values.get("urlKey", "key")):
        raise invalid("urlKey must have 3 to 32 lowercase letters, digits or hyphens.")
    return edit(call, organization(call), **values)


@api.update(USER)
def update_user(call: Call, user: Row, values: Json) -> Row:
    if user["id"] != call.user_id:
        require_admin(call, "change other users")
    return edit(call, user, **values)


@api.action(USER, "Suspend", payload="UserAdminPayload")
def suspend(call: Call, user: Row) -> None:
    require_admin(call, "suspend users")
    if user["id"] == call.user_id:
        raise LinearError("You cannot suspend yourself.")
    edit(call, user, active=False)


@api.action(USER, "Unsuspend", payload="UserAdminPayload")
def unsuspend(call: Call, user: Row) -> None:
    require_admin(call, "unsuspend users")
    edit(call, user, active=True)


@api.action(USER, "ChangeRole", "role:UserRoleType!", payload="UserAdminPayload")
def change_role(call: Call, user: Row, role: str) -> None:
    require_admin(call, "change roles")
    if role == "app":
        raise invalid("A user cannot be made an app.")
    edit(call, user, admin=role in ("admin", "owner"), owner=role == "owner", guest=role == "guest")
