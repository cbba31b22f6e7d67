"""Bookmarks, user groups and reminders."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.slack.schema import Call
from soundstage_replicas.services.slack.times import seconds
from soundstage_replicas.services.slack.views.related import related
from soundstage_replicas.services.slack.workspace import team_id


def bookmark_views(call: Call, bookmarks: list[Row]) -> list[Json]:
    team = team_id(call)
    return [
        {
            "id": bookmark["bookmark_id"],
            "channel_id": bookmark["channel_id"],
            "title": bookmark["title"],
            "link": bookmark["link"],
            "emoji": bookmark["emoji"],
            "icon_url": None,
            "type": "link",
            "entity_id": None,
            "date_created": seconds(bookmark["created_at"]),
            "date_updated": seconds(bookmark["updated_at"]),
            "rank": f"{bookmark.rowid:06}",
            "last_updated_by_user_id": bookmark["updated_by"],
            "last_updated_by_team_id": team,
            "shortcut_id": None,
            "app_id": None,
        }
        for bookmark in bookmarks
    ]


def usergroup_views(call: Call, groups: list[Row], *, with_users: bool, with_count: bool) -> list[Json]:
    team = team_id(call)
    members = related(call, "usergroup_members", "usergroup_id", (group["usergroup_id"] for group in groups))
    views = []
    for group in groups:
        users = [member["user_id"] for member in members[group["usergroup_id"]]]
        updated = seconds(group["updated_at"] or group["created_at"])
        views.append(
            {
                "id": group["usergroup_id"],
                "team_id": team,
                "is_usergroup": True,
                "is_subteam": True,
                "name": group["name"],
                "description": group["description"] or "",
                "handle": group["handle"] or "",
                "is_external": False,
                "is_section": group["is_section"],
                "date_create": seconds(group["created_at"]),
                "date_update": updated,
                # Clients take any value but 0 to mean disabled.
                "date_delete": max(updated, 1) if group["is_disabled"] else 0,
                "auto_type": None,
                "auto_provision": False,
                "created_by": group["created_by"] or "",
                "updated_by": group["updated_by"] or "",
                "deleted_by": group["updated_by"] if group["is_disabled"] else None,
                "prefs": {"channels": group["channel_ids"] or [], "groups": []},
                "channel_count": len(group["channel_ids"] or []),
                **({"users": users} if with_users else {}),
                **({"user_count": len(users)} if with_count else {}),
            }
        )
    return views


def reminder_view(reminder: Row) -> Json:
    view = {
        "id": reminder["reminder_id"],
        "creator": reminder["user_id"],
        "user": reminder["user_id"],
        "text": reminder["text"],
        "recurring": bool(reminder["recurrence"]),
    }
    if reminder["recurrence"]:
        return {**view, "recurrence": reminder["recurrence"]}
    return {**view, "time": reminder["time"], "complete_ts": seconds(reminder["completed_at"])}
