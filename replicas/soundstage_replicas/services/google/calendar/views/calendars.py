"""Calendars, the entries of a user's list, and sharing rules."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.calendar.api import etag_of, row_etag, without_nulls
from soundstage_replicas.services.google.calendar.views.colors import CALENDAR_COLORS, FOREGROUND

DEFAULT_COLOR = "14"


def calendar_view(calendar: Row) -> Json:
    return without_nulls(
        kind="calendar#calendar",
        etag=row_etag(calendar),
        id=calendar["id"],
        summary=calendar["summary"],
        description=calendar["description"],
        location=calendar["location"],
        timeZone=calendar["time_zone"],
        dataOwner=calendar["data_owner"],
        autoAcceptInvitations=calendar["auto_accept_invitations"] or None,
        conferenceProperties=calendar["conference_properties"] or {"allowedConferenceSolutionTypes": ["hangoutsMeet"]},
    )


def entry_view(entry: Row, calendar: Row, role: str) -> Json:
    head = {"kind": "calendar#calendarListEntry", "etag": etag_of(row_etag(entry), row_etag(calendar), role)}
    if entry["deleted"] or role == "none":
        return {**head, "id": calendar["id"], "deleted": True}
    color_id = entry["color_id"] or DEFAULT_COLOR
    return without_nulls(
        **{**calendar_view(calendar), **head},
        summaryOverride=entry["summary_override"],
        colorId=color_id,
        backgroundColor=entry["background_color"] or CALENDAR_COLORS.get(color_id),
        foregroundColor=entry["foreground_color"] or FOREGROUND,
        hidden=entry["hidden"] or None,
        selected=entry["selected"] or None,
        accessRole=role,
        defaultReminders=entry["default_reminders"] or [],
        notificationSettings=entry["notification_settings"],
        primary=entry["primary"] or None,
    )


def rule_view(rule: Row) -> Json:
    return {
        "kind": "calendar#aclRule",
        "etag": row_etag(rule),
        "id": ":".join(filter(None, (rule["scope_type"], rule["scope_value"]))),
        "scope": without_nulls(type=rule["scope_type"], value=rule["scope_value"]),
        "role": "none" if rule["deleted"] else rule["role"],
    }
