"""A small workspace, as untidy as imported ones are: odd ids, missing times, and an author who has left."""

from datetime import datetime

import pytest
from slack_sdk.errors import SlackApiError

API = "https://slack.com/api/"
START = "2026-03-02T17:00:00Z"  # a Monday, 09:00 for Ana
NOW = int(datetime.fromisoformat(START).timestamp()) + 1

ANA, BO, CY, OLGA, GUS, DEE, BOT = "U_ANA", "U_BO", "U_CY", "U_OLGA", "U_GUS", "U_DEE", "U_BOT"
GENERAL, DEV, SALES, SECRET, BOARD, OLD, DM = "C_GENERAL", "C_DEV", "C_SALES", "C_SECRET", "C_BOARD", "C_OLD", "D_BO"

WELCOME = "1767261600.000100"  # 1 January
THREAD = "1770026400.000100"  # 2 February
FIRST_REPLY = "1770026500.000100"
SECOND_REPLY = "1770026600.000100"
RELEASE = "1770174000.000100"  # 4 February in UTC, and still the 3rd for Ana
PITCH = "1770285600.000100"
SALARIES = "1770372000.000100"
WHISPER = "1770458400.000100"
FAREWELL = "1770544800.000100"
MISSING = "1700000000.000001"


def _user(user_id, real_name, **columns):
    name = user_id[2:].lower()
    return {"user_id": user_id, "username": name, "email": f"{name}@acme.example", "real_name": real_name, **columns}


def _channel(channel_id, **columns):
    return {"channel_id": channel_id, "channel_name": channel_id[2:].lower(), **columns}


def _message(ts, channel, user, text, parent=None):
    return {"message_id": ts, "channel_id": channel, "user_id": user, "message_text": text, "parent_id": parent}


_ROLES = {ANA: "member", BO: "member", CY: "admin", OLGA: "owner", GUS: "guest", DEE: "member", BOT: "member"}
_MEMBERS = {GENERAL: [ANA, BO, CY, OLGA, BOT], DEV: [ANA, BO, CY, GUS], SALES: [BO], SECRET: [ANA], BOARD: [OLGA]}
_MEMBERS |= {OLD: [BO], DM: [ANA, BO]}

SEED = {
    "service": "slack",
    "user": ANA,
    "now": START,
    "tables": {
        "teams": [{"team_id": "T_ACME", "team_name": "Acme Inc"}],
        "users": [
            _user(ANA, "Ana Núñez", timezone="America/Los_Angeles"),
            _user(BO, "Bo Berg", timezone="Asia/Kolkata", display_name="Bobby"),
            _user(CY, "Cy Clark", timezone="Nowhere/Land"),
            _user(OLGA, "Olga Orlova"),
            _user(GUS, "Gus Guest"),
            _user(DEE, "Dee Parted", is_active=False),
            _user(BOT, "Build Bot", is_bot=True),
        ],
        "user_teams": [{"user_id": user, "team_id": "T_ACME", "role": role} for user, role in _ROLES.items()],
        "channels": [
            _channel(GENERAL),
            _channel(DEV, creator_id=ANA, topic_text="Shipping"),
            _channel(SALES),
            _channel(SECRET, is_private=True),
            _channel(BOARD, is_private=True),
            _channel(OLD, is_archived=True),
            _channel(DM, is_private=True, is_dm=True),
        ],
        "channel_members": [
            {"channel_id": where, "user_id": user} for where, users in _MEMBERS.items() for user in users
        ],
        "messages": [
            _message(WELCOME, GENERAL, OLGA, "Welcome! The café is great, <@U_ANA> 🎉"),
            _message(THREAD, DEV, ANA, "The login page fails with invalid_grant"),
            _message(FIRST_REPLY, DEV, BO, "Two logins failed, see https://acme.example/log", THREAD),
            _message(SECOND_REPLY, DEV, CY, "Deploying a fix for the page", THREAD),
            _message(RELEASE, DEV, BO, "We deployed the release"),
            _message(PITCH, SALES, DEE, "Login pitch: login once, 東京で eat well"),
            _message(SALARIES, BOARD, OLGA, "Salaries and login"),
            _message(WHISPER, DM, BO, "Lunch after the release?"),
            _message(FAREWELL, OLD, ANA, "Farewell"),
        ],
        "message_reactions": [{"message_id": THREAD, "user_id": BO, "reaction_type": "thumbsup"}],
        "pins": [{"message_id": RELEASE, "channel_id": DEV, "user_id": BO}],
        "bookmarks": [{"bookmark_id": "Bk_WIKI", "channel_id": DEV, "title": "Wiki", "link": "https://acme.example"}],
        "usergroups": [{"usergroup_id": "S_OPS", "name": "Operations", "handle": "ops"}],
        "usergroup_members": [{"usergroup_id": "S_OPS", "user_id": BO}],
        "files": [
            {
                "file_id": "F_NOTES",
                "user_id": BO,
                "file_name": "Release notes.txt",
                "created_at": "2026-02-04T03:00:00Z",
                "content": {"text": "Faster checkout"},
            },
            {"file_id": "F_PAY", "user_id": OLGA, "file_name": "pay.pdf"},
        ],
        "file_messages": [
            {"file_message_id": "1", "file_id": "F_NOTES", "message_id": RELEASE},
            {"file_message_id": "2", "file_id": "F_PAY", "message_id": SALARIES},
        ],
        "custom_emoji": [{"name": "ship-it"}, {"name": "lgtm", "alias_for": "ship-it"}],
        "reminders": [
            {
                "reminder_id": "Rm_BO",
                "user_id": BO,
                "text": "Stretch",
                "time": NOW + 1000 * 24 * 60 * 60,
                "recurrence": {"frequency": "daily"},
            }
        ],
    },
}


def refusal(method, **arguments):
    """The body with which a method of slack_sdk's client is refused."""
    with pytest.raises(SlackApiError) as raised:
        method(**arguments)
    return raised.value.response.data


def changes(env):
    """The run's diff as a sorted list of tables, each after +, ~ or - for a row added, changed or removed."""
    diff = env.diff()
    kinds = {"+": diff.inserts, "~": diff.updates, "-": diff.deletes}
    return sorted(f"{kind}{row['__table__']}" for kind, rows in kinds.items() for row in rows)


def edits(env):
    """The new value of each column that the run changed."""
    pairs = [(update["before"], update["after"]) for update in env.diff().updates]
    return {column: value for before, after in pairs for column, value in after.items() if before[column] != value}


def collateral(env):
    """The tables of the changes that the caller asked for, as opposed to those that Slack made by itself."""
    nothing = {"diff_type": "removed", "entity": "teams", "expected_count": 0}
    return sorted(change.entity for change in env.grade({"assertions": [nothing]}).collateral)
