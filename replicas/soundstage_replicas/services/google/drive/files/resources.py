"""Drive's resources: the bodies that it reads, and the replies against which `fields` is checked."""

from typing import Annotated, Any

from pydantic import Field, create_model

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.resources import Resource
from soundstage_replicas.services.google.drive.files.api import Time

Text = str | None
Flag = bool | None
Name = Annotated[str, Field(max_length=32_767)]
Prose = Annotated[str, Field(max_length=25_000)]
Properties = dict[str, str] | None


def _reply(name: str, plain: str, base: type[Resource] = Resource, /, **nested: Any) -> Any:
    """The model of a reply. It is never read from a request, so only its fields' names matter."""
    fields: dict[str, Any] = dict.fromkeys(plain.split(), Any) | {key: it | None for key, it in nested.items()}
    optional: dict[str, Any] = {key: (kind, None) for key, kind in fields.items()}
    return create_model(name, __base__=base, **optional)


def _many(model: Any) -> Any:
    return list[model]


def _list(name: str, plain: str = "", /, **items: Any) -> Any:
    return _reply(name, f"kind next_page_token {plain}", **{key: _many(it) for key, it in items.items()})


User = _reply("User", "kind display_name email_address me permission_id photo_link")


class PermissionBody(Resource):
    type: Text = Field(None, description="user, group, domain or anyone")
    role: Text = Field(None, description="reader, commenter, writer, fileOrganizer, organizer or owner")
    email_address: Text = None
    domain: Text = None
    allow_file_discovery: Flag = None
    expiration_time: Time | None = None
    pending_owner: Flag = None
    view: Text = None


Permission = _reply(
    "Permission",
    "kind id display_name photo_link deleted inherited_permissions_disabled team_drive_permission_details",
    PermissionBody,
    permission_details=_many(_reply("PermissionDetails", "permission_type role inherited inherited_from")),
)
PermissionList = _list("PermissionList", permissions=Permission)


class ShortcutDetails(Resource):
    target_id: Text = None
    target_mime_type: Text = None
    target_resource_key: Text = None


class ContentRestriction(Resource):
    read_only: Flag = None
    reason: Prose | None = None
    owner_restricted: Flag = None
    system_restricted: Flag = None
    type: Text = None
    restricting_user: Json | None = None
    restriction_time: Text = None


class ContentHints(Resource):
    indexable_text: Annotated[str, Field(max_length=128 * 1024)] | None = None
    thumbnail: Json | None = None


class FileBody(Resource):
    id: Text = None
    name: Name | None = None
    mime_type: Annotated[str, Field(pattern=r"^[ -~]{0,255}$")] | None = None
    parents: list[str] | None = None
    description: Prose | None = None
    starred: Flag = None
    trashed: Flag = None
    properties: Properties = None
    app_properties: Properties = None
    shortcut_details: ShortcutDetails | None = None
    created_time: Time | None = None
    modified_time: Time | None = None
    viewed_by_me_time: Time | None = None
    writers_can_share: Flag = None
    copy_requires_writer_permission: Flag = None
    viewers_can_copy_content: Flag = None
    content_restrictions: list[ContentRestriction] | None = None
    content_hints: ContentHints | None = None
    folder_color_rgb: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] | None = None
    original_filename: Name | None = None
    inherited_permissions_disabled: Flag = None
    download_restrictions: Json | None = None


_ONLY_IN_REPLIES = """capabilities explicitly_trashed export_links file_extension full_file_extension
    has_augmented_permissions has_thumbnail head_revision_id icon_link image_media_metadata is_app_authorized
    label_info last_modifying_user link_share_metadata md5_checksum modified_by_me modified_by_me_time owned_by_me
    owners permission_ids permissions quota_bytes_used resource_key sha1_checksum sha256_checksum shared
    shared_with_me_time sharing_user size thumbnail_link thumbnail_version trashed_time trashing_user version
    video_media_metadata viewed_by_me web_content_link web_view_link"""
File = _reply(
    "File",
    f"kind drive_id team_drive_id spaces client_encryption_details {_ONLY_IN_REPLIES}",
    FileBody,
    **dict.fromkeys(("last_modifying_user", "sharing_user", "trashing_user"), User),
    owners=_many(User),
    permissions=_many(Permission),
)
NOT_WRITABLE = frozenset(File.model_fields[it].alias for it in _ONLY_IN_REPLIES.split())
FileList = _list("FileList", "incomplete_search", files=File)
GeneratedIds = _reply("GeneratedIds", "kind space ids")


class Restrictions(Resource):
    admin_managed_restrictions: Flag = None
    copy_requires_writer_permission: Flag = None
    domain_users_only: Flag = None
    drive_members_only: Flag = None
    sharing_folders_requires_organizer_permission: Flag = None
    download_restriction: Json | None = None


class DriveBody(Resource):
    name: Name | None = None
    color_rgb: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] | None = None
    hidden: Flag = None
    restrictions: Restrictions | None = None
    theme_id: Text = None
    background_image_file: Json | None = None


Drive = _reply("Drive", "kind id background_image_link capabilities created_time org_unit_id", DriveBody)
DriveList = _list("DriveList", drives=Drive)


class QuotedFileContent(Resource):
    mime_type: Text = None
    value: Prose | None = None


class CommentBody(Resource):
    content: Text = None
    quoted_file_content: QuotedFileContent | None = None
    anchor: Prose | None = None


class ReplyBody(Resource):
    content: Text = None
    action: Text = Field(None, description="resolve or reopen")


_OF_A_POST = "kind id html_content created_time modified_time deleted assignee_email_address mentioned_email_addresses"
Reply = _reply("Reply", _OF_A_POST, ReplyBody, author=User)
ReplyList = _list("ReplyList", replies=Reply)
Comment = _reply("Comment", f"{_OF_A_POST} resolved", CommentBody, author=User, replies=_many(Reply))
CommentList = _list("CommentList", comments=Comment)


class RevisionBody(Resource):
    keep_forever: Flag = None
    published: Flag = None
    publish_auto: Flag = None
    published_outside_domain: Flag = None


Revision = _reply(
    "Revision",
    "kind id mime_type modified_time original_filename md5_checksum size export_links published_link",
    RevisionBody,
    last_modifying_user=User,
)
RevisionList = _list("RevisionList", revisions=Revision)

Change = _reply(
    "Change", "kind type change_type time removed file_id drive_id team_drive_id team_drive", file=File, drive=Drive
)
ChangeList = _list("ChangeList", "new_start_page_token", changes=Change)
StartPageToken = _reply("StartPageToken", "kind start_page_token")

About = _reply(
    "About",
    """kind app_installed can_create_drives can_create_team_drives drive_themes team_drive_themes export_formats
    import_formats folder_color_palette max_import_sizes max_upload_size""",
    user=User,
    storage_quota=_reply("StorageQuota", "limit usage usage_in_drive usage_in_drive_trash"),
)
