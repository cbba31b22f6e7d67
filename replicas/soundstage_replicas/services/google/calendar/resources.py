"""Calendar's resources. They check request bodies and `fields`, and the discovery document is made from them."""

from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.calendar.schema import Role
from soundstage_replicas.services.google.common.resources import Resource

Int32 = Annotated[int, Field(ge=0, lt=2**31)]
Text = str | None
Flag = bool | None


class Stored(Resource):
    kind: Text = None
    etag: Text = None
    id: Text = None


class Scope(Resource):
    type: Literal["default", "user", "group", "domain"] | None = None
    value: Text = None


class AclRule(Stored):
    role: Role | None = None
    scope: Scope | None = None


class ConferenceProperties(Resource):
    allowed_conference_solution_types: list[str] | None = None


class _CalendarDetails(Stored):
    summary: Text = None
    description: Text = None
    location: Text = None
    time_zone: Text = None
    data_owner: Text = None
    auto_accept_invitations: Flag = None
    conference_properties: ConferenceProperties | None = None


class Calendar(_CalendarDetails):
    label_properties: Json | None = None
    working_hours: Json | None = None


class EventReminder(Resource):
    method: Literal["email", "popup"]
    minutes: Annotated[int, Field(ge=0, le=40320)]


class CalendarNotification(Resource):
    method: Literal["email"]
    type: Literal["eventCreation", "eventChange", "eventCancellation", "eventResponse", "agenda"]


class NotificationSettings(Resource):
    notifications: list[CalendarNotification] | None = None


class CalendarListEntry(_CalendarDetails):
    access_role: Text = None
    summary_override: Text = None
    color_id: Text = None
    background_color: Text = None
    foreground_color: Text = None
    hidden: Flag = None
    selected: Flag = None
    primary: Flag = None
    deleted: Flag = None
    default_reminders: list[EventReminder] | None = None
    notification_settings: NotificationSettings | None = None


class EventDateTime(Resource):
    date: Text = None
    date_time: Text = None
    time_zone: Text = None


class Person(Resource):
    id: Text = None
    email: Text = None
    display_name: Text = None
    self: Flag = None


class EventAttendee(Person):
    organizer: Flag = None
    resource: Flag = None
    optional: Flag = None
    response_status: Literal["needsAction", "declined", "tentative", "accepted"] | None = None
    comment: Text = None
    additional_guests: Int32 | None = None
    async_operation: Text = None


class Reminders(Resource):
    use_default: Flag = None
    overrides: list[EventReminder] | None = None


class ExtendedProperties(Resource):
    private: dict[str, str] | None = None
    shared: dict[str, str] | None = None


class ConferenceSolutionKey(Resource):
    type: Text = None


class CreateConferenceRequest(Resource):
    request_id: Text = None
    conference_solution_key: ConferenceSolutionKey | None = None
    status: dict[str, str] | None = None


class ConferenceData(Resource):
    create_request: CreateConferenceRequest | None = None
    entry_points: list[Json] | None = None
    conference_solution: Json | None = None
    conference_id: Text = None
    notes: Text = None
    signature: Text = None
    parameters: Json | None = None


class EventAttachment(Resource):
    file_url: str
    file_id: Text = None
    title: Text = None
    mime_type: Text = None
    icon_link: Text = None


class Source(Resource):
    title: Text = None
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None


EventType = Literal["default", "birthday", "focusTime", "fromGmail", "outOfOffice", "workingLocation"]


class EventOutOfOfficeProperties(Resource):
    auto_decline_mode: Text = None
    decline_message: Text = None


class EventFocusTimeProperties(EventOutOfOfficeProperties):
    chat_status: Text = None


class Event(Stored):
    status: Literal["confirmed", "tentative", "cancelled"] | None = None
    html_link: Text = None
    created: Text = None
    updated: Text = None
    summary: Text = None
    description: Text = None
    location: Text = None
    color_id: Text = None
    event_label_id: Text = None
    creator: Person | None = None
    organizer: Person | None = None
    start: EventDateTime | None = None
    end: EventDateTime | None = None
    end_time_unspecified: Flag = None
    recurrence: list[str] | None = None
    recurring_event_id: Text = None
    original_start_time: EventDateTime | None = None
    transparency: Literal["opaque", "transparent"] | None = None
    visibility: Literal["default", "public", "private", "confidential"] | None = None
    ical_uid: Text = Field(None, alias="iCalUID")
    sequence: Int32 | None = None
    attendees: list[EventAttendee] | None = None
    attendees_omitted: Flag = None
    extended_properties: ExtendedProperties | None = None
    hangout_link: Text = None
    conference_data: ConferenceData | None = None
    gadget: Json | None = None
    anyone_can_add_self: Flag = None
    guests_can_invite_others: Flag = None
    guests_can_modify: Flag = None
    guests_can_see_other_guests: Flag = None
    private_copy: Flag = None
    locked: Flag = None
    reminders: Reminders | None = None
    source: Source | None = None
    attachments: list[EventAttachment] | None = None
    event_type: EventType | None = None
    working_location_properties: Json | None = None
    out_of_office_properties: EventOutOfOfficeProperties | None = None
    focus_time_properties: EventFocusTimeProperties | None = None
    birthday_properties: Json | None = None


class Setting(Stored):
    value: Text = None


class Colors(Resource):
    kind: Text = None
    updated: Text = None
    calendar: Json | None = None
    event: Json | None = None


class FreeBusyRequestItem(Resource):
    id: str


class _Span(Resource):
    time_min: Text = None
    time_max: Text = None


class FreeBusyRequest(_Span):
    time_zone: Text = None
    items: list[FreeBusyRequestItem] | None = None
    calendar_expansion_max: Int32 | None = None
    group_expansion_max: Int32 | None = None


class FreeBusyResponse(_Span):
    kind: Text = None
    calendars: Json | None = None
    groups: Json | None = None


def _listing(name: str, item: Any, *texts: str, **more: Any) -> type[Resource]:
    fields: Json = dict.fromkeys(("kind", "etag", "next_page_token", "next_sync_token", *texts), (Text, None))
    return create_model(name, __base__=Resource, items=(list[item] | None, None), **fields, **more)


Acl = _listing("Acl", AclRule)
CalendarList = _listing("CalendarList", CalendarListEntry)
Settings = _listing("Settings", Setting)
Events = _listing(
    "Events",
    Event,
    *("summary", "description", "updated", "time_zone", "access_role"),
    default_reminders=(list[EventReminder] | None, None),
)
