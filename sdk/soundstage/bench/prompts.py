"""The react agent's instructions."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from soundstage.environment import Environment
from soundstage_proxy.control.messages.steps import RequestInfo

CALENDAR_URL = "https://www.googleapis.com/calendar/v3"
ADDRESSES = {
    "slack": "Slack: https://slack.com/api",
    "linear": "Linear: https://api.linear.app/graphql",
    "calendar": f"Google Calendar: {CALENDAR_URL}",
    "box": "Box: https://api.box.com/2.0, and https://upload.box.com/api/2.0 for uploads",
}

_INSTRUCTIONS = """\
You carry out a user's task by calling web APIs from a bash shell, with a tool such as curl.

The services, with their base URLs:
{addresses}

You are signed in already: where an API wants a token, any placeholder works. The time is {now}.

Write each reply in one of two forms. To run a command:

<thinking>your reasoning</thinking>
<action>one bash command</action>

Then stop. Its output comes back in <observation> tags. Files last from one command to the next; variables do not.
When the task is complete:

<thinking>your reasoning</thinking>
<done>your answer to the user</done>

Look up the ids and facts that you need, and change only what the task calls for."""

REMINDER = (
    "That reply had no action and no answer. After <thinking>...</thinking>, write either "
    "<action>one bash command</action> or <done>your answer to the user</done>."
)


def instructions(env: Environment, services: Iterable[str], docs: Mapping[str, str]) -> str:
    addresses = "\n".join(f"- {ADDRESSES[service]}" for service in services)
    summaries = (f"# API reference for {ADDRESSES[service]}\n\n{text}" for service, text in docs.items())
    return "\n\n".join((_INSTRUCTIONS.format(addresses=addresses, now=local_start(env)), *summaries))


def local_start(env: Environment) -> str:
    zone = _users_zone(env)
    return f"{env.info.starts_at.astimezone(zone):%A %Y-%m-%d %H:%M} ({zone})"


def _users_zone(env: Environment) -> tzinfo:
    """That of the user's calendar, read in a way that leaves no step in the journal."""
    if "calendar" not in env.info.users:
        return UTC
    ask = RequestInfo.carrying(b"", method="GET", url=f"{CALENDAR_URL}/users/me/settings/timezone", headers={})
    reply = env.current_run.try_request(ask, env.current_run.summary().after_step).reply
    return ZoneInfo(json.loads(reply.body)["value"]) if reply.status == 200 else UTC
