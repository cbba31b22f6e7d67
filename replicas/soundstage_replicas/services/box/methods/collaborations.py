"""Collaborations: who else may use a file or a folder, and in which role."""

from typing import Literal

from soundstage_replicas.plugin import Json, Row, format_time
from soundstage_replicas.services.box import api, item_rules
from soundstage_replicas.services.box.api import Model, OneItem, Paged, Reference, Time
from soundstage_replicas.services.box.errors import BoxError, denied, invalid, not_found
from soundstage_replicas.services.box.methods.users import Someone, find_someone
from soundstage_replicas.services.box.schema import ITEM_TABLES, ROOT, Call
from soundstage_replicas.services.box.tree import Tree
from soundstage_replicas.services.box.views.common import when
from soundstage_replicas.services.box.views.items import ItemViews

_TABLE = "box_collaborations"
Role = Literal["editor", "viewer", "previewer", "uploader", "previewer uploader", "viewer uploader", "co-owner"]


class Shared(Reference):
    type: Literal["file", "folder"]


class Terms(Model):
    expires_at: Time | None = None
    can_view_path: bool | None = None


class NewCollaboration(Terms):
    item: Shared
    accessible_by: Someone
    role: Role
    is_access_only: bool = False


class Change(Terms):
    role: Role | Literal["owner"] | None = None
    status: Literal["pending", "accepted", "rejected"] | None = None


class OneCollaboration(Model):
    collaboration_id: str


class OnItem(OneItem, Paged):
    pass


class Pending(Paged):
    status: Literal["pending"]


@api.item_route("collaborations", "GET {item}/collaborations", kinds=("file", "folder"))
def list_on_item(call: Call, args: OnItem) -> Json:
    """Those that it inherits are listed too."""
    views = ItemViews(call)
    item = views.tree.open(args.kind, args.item_id, "preview")
    if not item.get("can_non_owners_view_collaborators", True):
        views.tree.require(item, "manage")
    found = [it for held in (item, *views.tree.ancestors(item)) for it in _on(call, held)]
    return api.marker_page(found, args, lambda it: collaboration_view(views, it))


@api.route("collaborations.list_pending", "GET collaborations")
def list_pending(call: Call, args: Pending) -> Json:
    views = ItemViews(call)
    return api.offset_page(
        call.db.find(_TABLE, user_id=call.user_id, status="pending"), args, lambda it: collaboration_view(views, it)
    )


@api.route("collaborations.create", "POST collaborations", 201)
def create(call: Call, body: NewCollaboration) -> Json:
    tree = Tree(call)
    item, user = tree.open(body.item.type, body.item.id, "invite"), find_someone(call, body.accessible_by)
    if body.role == "co-owner" or not item.get("can_non_owners_invite", True):
        tree.require(item, "manage")
    _check_terms(call, item, body.role, body)
    if user is None and any(
        it.get("is_collaboration_restricted_to_enterprise") for it in (item, *tree.ancestors(item))
    ):
        raise denied()
    who = {"user_id": user["id"]} if user else {"invite_email": (body.accessible_by.login or "").lower()}
    if (user and user["id"] == item["owned_by_id"]) or any(who.items() <= it.items() for it in _on(call, item)):
        raise BoxError(400, "user_already_collaborator", "User is already a collaborator")
    state = {"status": "accepted", "acknowledged_at": call.now} if user else {"status": "pending"}
    given = body.given("role", "expires_at", "is_access_only")
    view = collaboration_view(
        ItemViews(call), api.add(call, _TABLE, item_type=item["type"], item_id=item["id"], **who, **state, **given)
    )
    item_rules.record_event(call, "COLLAB_ADD_COLLABORATOR" if user else "COLLAB_INVITE_COLLABORATOR", item, view)
    return view


@api.route("collaborations.get", "GET collaborations/{collaboration_id}")
def get(call: Call, args: OneCollaboration) -> Json:
    return collaboration_view(ItemViews(call), _find(call, args))


@api.route("collaborations.update", "PUT collaborations/{collaboration_id}")
def update(call: Call, args: OneCollaboration, body: Change) -> Json | None:
    collaboration = _find(call, args)
    item = _item(call, collaboration)
    if body.role == "owner":
        _transfer(call, collaboration, item)
        return None
    if body.status not in (None, collaboration["status"]):
        if collaboration["user_id"] != call.user_id or collaboration["status"] != "pending":
            raise denied()
        collaboration = api.edit(call, collaboration, status=body.status, acknowledged_at=call.now)
    changes = body.given("role") | body.model_dump(include={"expires_at"}, exclude_unset=True)
    if any(collaboration[name] != value for name, value in changes.items()) or body.can_view_path:
        _require_control(call, collaboration, item, body.role)
        _check_terms(call, item, body.role or collaboration["role"], body)
        collaboration = api.edit(call, collaboration, **changes)
        item_rules.record_event(call, "COLLAB_ROLE_CHANGE", item, collaboration_view(ItemViews(call), collaboration))
    return collaboration_view(ItemViews(call), collaboration)


@api.route("collaborations.delete", "DELETE collaborations/{collaboration_id}")
def delete(call: Call, args: OneCollaboration) -> None:
    collaboration = _find(call, args)
    item = _item(call, collaboration)
    if collaboration["user_id"] != call.user_id:
        _require_control(call, collaboration, item)
    item_rules.record_event(
        call, "COLLAB_REMOVE_COLLABORATOR", item, collaboration_view(ItemViews(call), collaboration)
    )
    call.db.delete(collaboration)


def _transfer(call: Call, collaboration: Row, item: Row) -> None:
    """The item goes to the new owner's root, and the old owner stays as an editor."""
    if item["owned_by_id"] != call.user_id or collaboration["status"] != "accepted":
        raise denied()
    item = item_rules.hand_over(call, item, collaboration["user_id"])
    with call.db.automatic():
        api.edit(call, item, parent_id=ROOT)
        call.db.delete(collaboration)
        api.add(call, _TABLE, item_type=item["type"], item_id=item["id"], user_id=call.user_id, role="editor")


def _check_terms(call: Call, item: Row, role: str, terms: Terms) -> None:
    if item["type"] == "file" and role not in ("editor", "viewer"):
        raise invalid("role", "A file's collaborator is an editor or a viewer.")
    if terms.expires_at and terms.expires_at <= format_time(call.now):
        raise invalid("expires_at", "The time must be in the future.")
    if terms.can_view_path:
        call.gap = "can_view_path is not replicated"
        raise invalid("can_view_path")


def _require_control(call: Call, collaboration: Row, item: Row, new_role: str | None = None) -> None:
    """An editor controls every collaborator but a co-owner, unless only owners may invite."""
    is_for_owners = "co-owner" in (collaboration["role"], new_role) or not item.get("can_non_owners_invite", True)
    Tree(call).require(item, "manage" if is_for_owners else "invite")


def _on(call: Call, item: Row) -> list[Row]:
    found = call.db.find(_TABLE, item_type=item["type"], item_id=item["id"])
    return [it for it in found if it["status"] != "rejected" and (it["expires_at"] or "9") > format_time(call.now)]


def _item(call: Call, collaboration: Row) -> Row:
    return api.existing(call, ITEM_TABLES[collaboration["item_type"]], collaboration["item_id"])


def _find(call: Call, args: OneCollaboration) -> Row:
    collaboration = api.existing(call, _TABLE, args.collaboration_id)
    if collaboration["user_id"] != call.user_id and not Tree(call).rights(_item(call, collaboration)):
        raise not_found()
    return collaboration


def collaboration_view(views: ItemViews, collaboration: Row) -> Json:
    is_accepted = collaboration["status"] == "accepted"
    fields = {
        "type": "collaboration",
        **{name: collaboration[name] for name in ("id", "role", "status", "invite_email", "is_access_only")},
        "item": views.mini(_item(views.call, collaboration)) if is_accepted else None,
        "accessible_by": collaboration["user_id"] and {**views.person(collaboration["user_id"]), "is_active": True},
        "created_by": views.person(collaboration["created_by_id"]),
        "expires_at": when(collaboration["expires_at"]),
        **{name: when(collaboration[name] or collaboration["created_at"]) for name in ("created_at", "modified_at")},
        "acknowledged_at": when(collaboration["acknowledged_at"] or collaboration["created_at"])
        if is_accepted
        else None,
    }
    return views.pick(fields, ("type", "id"), fields)
