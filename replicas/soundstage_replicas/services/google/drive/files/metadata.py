"""The columns that the body of a request sets on a file, and what it sets for the caller alone."""

from soundstage_replicas.plugin import Json, Row, format_time, parse_json
from soundstage_replicas.services.google.common.errors import Lacking
from soundstage_replicas.services.google.common.resources import merge_patch
from soundstage_replicas.services.google.drive.files import change_log
from soundstage_replicas.services.google.drive.files.api import without_nulls
from soundstage_replicas.services.google.drive.files.errors import forbidden, not_writable
from soundstage_replicas.services.google.drive.files.resources import NOT_WRITABLE, ContentRestriction, FileBody
from soundstage_replicas.services.google.drive.schema import Call

MAX_PROPERTIES, MAX_PROPERTY_BYTES = 30, 124  # as at Google


def columns_of(call: Call, body: FileBody, current: Json) -> Json:
    """`current` is the file that is updated or copied. Its place, type, times and trash are the method's business."""
    sent = parse_json(call.request.body or b"{}")  # unlike the body, it has the nulls
    _check(call, body, sent)
    restricts = body.copy_requires_writer_permission
    columns = without_nulls(
        name=body.name or None,
        writers_can_share=body.writers_can_share,
        readers_can_copy=body.viewers_can_copy_content if restricts is None else not restricts,
        color=body.folder_color_rgb and body.folder_color_rgb.lower(),
    )
    if "description" in sent:
        columns["description"] = body.description or None
    for key, column in ("properties", "properties"), ("appProperties", "app_properties"):
        if key in sent:
            patch = sent[key] and dict.fromkeys(sent[key]) | (getattr(body, column) or {})
            columns[column] = _checked_properties(merge_patch(current.get(column), patch))
    if body.content_restrictions:
        columns["lock"] = _lock(call, body.content_restrictions[0])
    if body.content_hints and body.content_hints.indexable_text is not None:
        columns["indexable_text"] = call.contents.put(body.content_hints.indexable_text.encode())
    return columns


def _check(call: Call, body: FileBody, sent: Json) -> None:
    if any(sent.get(it) is not None for it in NOT_WRITABLE) and not call.tolerates(
        "Google refuses a file's output-only fields in a request"
    ):
        raise not_writable()
    if body.inherited_permissions_disabled:
        raise Lacking("A folder with limited access")
    if body.download_restrictions:
        raise Lacking("downloadRestrictions")
    if body.content_hints and body.content_hints.thumbnail:
        raise Lacking("A thumbnail")


def _checked_properties(properties: dict[str, str] | None) -> dict[str, str] | None:
    if len(properties or ()) > MAX_PROPERTIES:
        raise forbidden("propertyCountLimitExceeded", "The limit of properties on this file has been exceeded.")
    if any(len(f"{key}{value}".encode()) > MAX_PROPERTY_BYTES for key, value in (properties or {}).items()):
        raise forbidden(
            "propertyLengthLimitExceeded",
            f"Properties and app properties are limited to {MAX_PROPERTY_BYTES} bytes in UTF-8 encoding, counting both "
            "the key and the value.",
        )
    return properties or None


def _lock(call: Call, restriction: ContentRestriction) -> Json | None:
    about = {"reason": restriction.reason, "is_owners": bool(restriction.owner_restricted)}
    return {**about, "user_id": call.user_id, "time": format_time(call.now)} if restriction.read_only else None


def set_personal(call: Call, file: Row, body: FileBody) -> None:
    """Any reader may star a file, or say that they have opened it."""
    star = call.db.get("drive_stars", file["id"], call.user_id)
    if body.starred not in (None, star is not None):
        if star:
            call.db.delete(star)
        else:
            call.db.insert("drive_stars", file_id=file["id"], user_id=call.user_id)
        change_log.log(call, file, "personal")
    if body.viewed_by_me_time:
        set_view(call, file, viewed_at=body.viewed_by_me_time)


def set_view(call: Call, file: Row, **columns: object) -> None:
    key = {"file_id": file["id"], "user_id": call.user_id}
    with call.db.automatic():
        call.db.update(call.db.first("drive_views", **key) or call.db.insert("drive_views", **key), **columns)
    change_log.log(call, file, "personal")
