"""Users, and who is acting."""

from typing import Annotated, Literal

from pydantic import Field

from soundstage_replicas.plugin import Json, Refusal, Reply, Row
from soundstage_replicas.services.box import api
from soundstage_replicas.services.box.api import Count, Model, Paged
from soundstage_replicas.services.box.errors import BoxError, denied, invalid, missing, not_found
from soundstage_replicas.services.box.methods.uploads import MAX_FILE_BYTES
from soundstage_replicas.services.box.schema import ITEM_TABLES, ROOT, Call
from soundstage_replicas.services.box.views.common import Views, when

Email = Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$", max_length=254)]
_OWN_PROFILE = {"name", "job_title", "phone", "address", "language", "timezone", "notification_email"}
_FLAGS = (
    *("can_see_managed_users", "is_sync_enabled", "is_external_collab_restricted", "is_exempt_from_device_limits"),
    *("is_exempt_from_login_verification", "is_platform_access_only"),
)


def authenticate(call: Call, token: str | None) -> None:
    is_accepted = call.sign_in(token)
    _found_if_empty(call)
    user = call.db.get("box_users", call.user_id)
    if not is_accepted or user is None or user["status"] in ("inactive", "deleted"):
        raise Refusal(
            Reply(401, {"www-authenticate": 'Bearer realm="Service", error="invalid_token"'}, error="invalid_token")
        )
    if other_id := call.request.headers.get("as-user"):
        _require_admin(call)
        call.user_id = _user(call, other_id)["id"]


def _found_if_empty(call: Call) -> None:
    """A template without people or a root gets them from its first request."""
    call.user_id = call.user_id or "10000000001"
    with call.db.automatic():
        if not call.db.value("SELECT 1 FROM box_users"):
            api.add(call, "box_users", id=call.user_id, name="Agent", login="agent@workspace.example", role="admin")
        if not call.db.value("SELECT 1 FROM box_folders WHERE id = ?", ROOT):
            call.db.insert("box_folders", id=ROOT, name="All Files")


class Someone(Model):
    type: Literal["user", "group"] = "user"
    id: str | None = None
    login: Email | None = None


def find_someone(call: Call, who: Someone) -> Row | None:
    """None means an address that has no account."""
    if who.type == "group":
        call.gap = "Box's groups are not replicated"
        raise not_found()
    if who.id is not None:
        return _user(call, who.id)
    if who.login is None:
        raise missing("id")
    return next((it for it in call.db.find("box_users", login=who.login) if it["status"] != "deleted"), None)


class OneUser(Model):
    user_id: str
    force: bool = False


class ListUsers(Paged):
    filter_term: str = ""
    user_type: Literal["all", "managed", "external"] = "all"
    external_app_user_id: str | None = None
    usemarker: bool = False


class Profile(Model):
    name: Annotated[str, Field(min_length=1, max_length=50)] | None = None
    login: Email | None = None
    role: Literal["coadmin", "user"] | None = None
    status: Literal["active", "inactive", "cannot_delete_edit", "cannot_delete_edit_upload"] | None = None
    job_title: Annotated[str, Field(max_length=100)] | None = None
    phone: Annotated[str, Field(max_length=100)] | None = None
    address: Annotated[str, Field(max_length=255)] | None = None
    language: str | None = None
    timezone: str | None = None
    space_amount: Count | Literal[-1] | None = None
    external_app_user_id: str | None = None
    notification_email: dict[Literal["email"], Email] | None = None
    tracking_codes: list[dict[str, str]] | None = None
    can_see_managed_users: bool | None = None
    is_sync_enabled: bool | None = None
    is_external_collab_restricted: bool | None = None
    is_exempt_from_device_limits: bool | None = None
    is_exempt_from_login_verification: bool | None = None
    is_platform_access_only: bool | None = None
    enterprise: str | None = Field(None, exclude=True)


@api.route("users.me", "GET users/me")
def me(call: Call) -> Json:
    return _view(Views(call), _user(call, call.user_id))


@api.route("users.get", "GET users/{user_id}")
def get(call: Call, args: OneUser) -> Json:
    return _view(Views(call), _user(call, args.user_id))


@api.route("users.list", "GET users")
def list_users(call: Call, args: ListUsers) -> Json:
    views, term = Views(call), args.filter_term.casefold()
    users = [
        user
        for user in call.db.select("box_users", "WHERE status != 'deleted' ORDER BY casefold(name), id")
        if any(it.casefold().startswith(term) for it in (user["login"], user["name"], *user["name"].split()))
        if args.user_type != "external" and args.external_app_user_id in (None, user["external_app_user_id"])
    ]
    page = api.marker_page if args.usemarker or args.marker else api.offset_page
    return page(users, args, lambda user: _view(views, user))


@api.route("users.create", "POST users", 201)
def create(call: Call, body: Profile) -> Json:
    _require_admin(call)
    if body.name is None or not (body.login or body.is_platform_access_only):
        raise missing("name" if body.name is None else "login")
    _refuse_taken_login(call, body.login)
    columns = {"login": f"AppUser_{api.new_id(call)}@boxdevedition.com", **body.model_dump(exclude_none=True)}
    return _view(Views(call), api.add(call, "box_users", **columns))


@api.route("users.update", "PUT users/{user_id}")
def update(call: Call, args: OneUser, body: Profile) -> Json:
    user, columns = _user(call, args.user_id), body.model_dump(exclude_none=True)
    if "enterprise" in body.model_fields_set:
        call.gap = "Rolling a user out of the enterprise is not replicated"
        raise invalid("enterprise")
    columns |= body.model_dump(include={"notification_email"}, exclude_unset=True)  # null removes it
    if user["id"] != call.user_id or not columns.keys() <= _OWN_PROFILE:
        _require_admin(call)
    if user["role"] == "admin" and (body.role or body.status not in (None, "active")):
        raise invalid("role" if body.role else "status", "The enterprise's admin cannot be changed.")
    if body.login and body.login.lower() != user["login"].lower():
        _refuse_taken_login(call, body.login)
    return _view(Views(call), api.edit(call, user, **columns))


@api.route("users.delete", "DELETE users/{user_id}")
def delete(call: Call, args: OneUser) -> None:
    _require_admin(call)
    user = _user(call, args.user_id)
    if user["role"] == "admin" or user["id"] == call.user_id:
        raise denied()
    owned = [
        it for table in ITEM_TABLES.values() for it in call.db.find(table, owned_by_id=user["id"], item_status="active")
    ]
    if owned and not args.force:
        raise BoxError(400, "bad_request", "The user still owns content; delete with force=true")
    api.edit(call, user, status="deleted")
    with call.db.automatic():
        for item in owned:
            call.db.update(item, item_status="deleted")
        for collaboration in call.db.find("box_collaborations", user_id=user["id"]):
            call.db.delete(collaboration)


def _user(call: Call, user_id: str) -> Row:
    user = api.existing(call, "box_users", call.user_id if user_id == "me" else user_id)
    if user["status"] == "deleted":
        raise not_found()
    return user


def is_admin(call: Call) -> bool:
    return _user(call, call.user_id)["role"] in ("admin", "coadmin")


def _require_admin(call: Call) -> None:
    if not is_admin(call):
        raise denied()


def _refuse_taken_login(call: Call, login: str | None) -> None:
    if login and find_someone(call, Someone(login=login)):
        raise BoxError(409, "user_login_already_used", "User with the specified login already exists")


def _view(views: Views, user: Row) -> Json:
    used = "SELECT total(size) FROM box_files WHERE owned_by_id = ? AND item_status != 'deleted'"
    standard = {
        **{name: when(user[name]) for name in ("created_at", "modified_at")},
        **{name: user[name] for name in ("language", "timezone", "space_amount", "status", "notification_email")},
        **{name: user[name] or "" for name in ("job_title", "phone", "address")},
        "space_used": lambda: int(views.call.db.value(used, user["id"])),
        "max_upload_size": MAX_FILE_BYTES,
        "avatar_url": user["avatar_url"] or f"https://app.box.com/api/avatar/large/{user['id']}",
    }
    full = {
        **{name: user[name] for name in ("role", "external_app_user_id", *_FLAGS)},
        **{name: user[name] or [] for name in ("tracking_codes", "my_tags")},
        "enterprise": user["enterprise"]
        or {"type": "enterprise", "id": "1000001", "name": user["login"].partition("@")[2]},
        "hostname": "https://app.box.com/",
    }
    mini = views.person(user["id"])
    return views.pick({**mini, **standard, **full}, mini, standard)
