"""Do Not Disturb. Nobody has a daily schedule, so it is on only while someone snoozes."""

from pydantic import Field

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.slack import api
from soundstage_replicas.services.slack.api import Args, CommaList, Integer
from soundstage_replicas.services.slack.errors import SlackError
from soundstage_replicas.services.slack.schema import Call
from soundstage_replicas.services.slack.times import seconds
from soundstage_replicas.services.slack.views.related import by_key
from soundstage_replicas.services.slack.workspace import find_user

MAX_MINUTES = 365 * 24 * 60


class Info(Args):
    user: str = ""


@api.method("dnd.info")
def info(call: Call, args: Info) -> Json:
    user_id = find_user(call, args.user or call.user_id)["user_id"]
    snooze = call.db.get("snoozes", user_id)
    return {**_window(call, snooze), **(_snooze_fields(call, snooze) if user_id == call.user_id else {})}


class TeamInfo(Args):
    users: CommaList = Field(default_factory=list)


@api.method("dnd.teamInfo")
def team_info(call: Call, args: TeamInfo) -> Json:
    if not args.users:
        raise SlackError("no_users_provided")
    known, snoozes = (by_key(call, table, "user_id", args.users) for table in ("users", "snoozes"))
    if not all(user_id in known for user_id in args.users):
        raise SlackError("user_not_visible")
    return {"users": {user_id: _window(call, snoozes.get(user_id)) for user_id in args.users}}


class SetSnooze(Args):
    num_minutes: Integer | None = None


@api.method("dnd.setSnooze")
def set_snooze(call: Call, args: SetSnooze) -> Json:
    if args.num_minutes is None:
        raise SlackError("missing_duration")
    if args.num_minutes < 0:
        raise SlackError("snooze_failed")
    if args.num_minutes > MAX_MINUTES:
        raise SlackError("too_long")
    columns = {"minutes": args.num_minutes, "created_at": call.now}
    if earlier := call.db.get("snoozes", call.user_id):
        return _snooze_fields(call, call.db.update(earlier, **columns))
    return _snooze_fields(call, call.db.insert("snoozes", user_id=call.user_id, **columns))


@api.method("dnd.endSnooze")
def end_snooze(call: Call, args: Args) -> Json:
    _end(call, "snooze_end_failed")
    return {**_window(call, None), **_snooze_fields(call, None)}


@api.method("dnd.endDnd")
def end_dnd(call: Call, args: Args) -> Json:
    _end(call, "not_in_dnd")
    return {}


def _end(call: Call, error: str) -> None:
    snooze = call.db.get("snoozes", call.user_id)
    if snooze is None or not _remaining(call, snooze):
        raise SlackError(error)
    call.db.delete(snooze)


def _end_time(snooze: Row) -> int:
    return seconds(snooze["created_at"]) + int(snooze["minutes"]) * 60


def _remaining(call: Call, snooze: Row) -> int:
    return max(_end_time(snooze) - int(call.now.timestamp()), 0)


def _window(call: Call, snooze: Row | None) -> Json:
    if snooze is None or not _remaining(call, snooze):
        return {"dnd_enabled": False, "next_dnd_start_ts": 1, "next_dnd_end_ts": 1}
    return {
        "dnd_enabled": True,
        "next_dnd_start_ts": seconds(snooze["created_at"]),
        "next_dnd_end_ts": _end_time(snooze),
    }


def _snooze_fields(call: Call, snooze: Row | None) -> Json:
    if snooze is None or not _remaining(call, snooze):
        return {"snooze_enabled": False}
    return {
        "snooze_enabled": True,
        "snooze_endtime": _end_time(snooze),
        "snooze_remaining": _remaining(call, snooze),
        "snooze_is_indefinite": False,
    }
