"""settings.* and colors.get"""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.calendar import api
from soundstage_replicas.services.google.calendar.access import open_calendar
from soundstage_replicas.services.google.calendar.api import Args, etag_of
from soundstage_replicas.services.google.calendar.listing import Listing, Synced
from soundstage_replicas.services.google.calendar.resources import Colors, Setting, Settings
from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.services.google.calendar.views.colors import CALENDAR_COLORS, EVENT_COLORS, FOREGROUND
from soundstage_replicas.services.google.common.errors import not_found

DEFAULTS = {
    "autoAddHangouts": "false",
    "dateFieldOrder": "MDY",
    "defaultEventLength": "60",
    "format24HourTime": "false",
    "hideInvitations": "false",
    "hideWeekends": "false",
    "locale": "en",
    "remindOnRespondedEventsOnly": "false",
    "showDeclinedEvents": "true",
    "useKeyboardShortcuts": "true",
    "weekStart": "0",
}


class OneSetting(Args):
    setting: str


@api.route("settings.list", "GET users/me/settings", Settings)
def list_settings(call: Call, args: Synced) -> Json:
    listing = Listing(call, f"settings {call.user_id}", args)
    # No method changes a setting, so a sync finds none.
    return listing.reply("calendar#settings", [] if listing.changed_since(args.sync_token) else _settings(call))


@api.route("settings.get", "GET users/me/settings/{setting}", Setting)
def get(call: Call, args: OneSetting) -> Json:
    for setting in _settings(call):
        if setting["id"] == args.setting:
            return setting
    raise not_found()


def _settings(call: Call) -> list[Json]:
    own = {row["setting_id"]: row["value"] for row in call.db.find("calendar_settings", user_id=call.user_id)}
    values = {**DEFAULTS, "timezone": open_calendar(call, "primary").row["time_zone"], **own}
    return [
        {"kind": "calendar#setting", "etag": etag_of(name, it), "id": name, "value": it} for name, it in values.items()
    ]


@api.route("colors.get", "GET colors", Colors)
def colors(call: Call) -> Json:
    palettes = {
        name: {color_id: {"background": color, "foreground": FOREGROUND} for color_id, color in palette.items()}
        for name, palette in (("calendar", CALENDAR_COLORS), ("event", EVENT_COLORS))
    }
    return {"kind": "calendar#colors", "updated": "2012-02-14T00:00:00.000Z", **palettes}
