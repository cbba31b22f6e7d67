"""A replica of Slack's Web API."""

import re
from collections.abc import Set
from dataclasses import replace
from urllib.parse import SplitResult

from soundstage_replicas.services.slack import app, seeding
from soundstage_replicas.services.slack.errors import error_reply
from soundstage_replicas.services.slack.schema import SCHEMA, Settings
from soundstage_replicas.store.service import Service, Users
from soundstage_replicas.wire.credentials import OAUTH_FIELDS
from soundstage_replicas.wire.http import Request
from soundstage_replicas.wire.secret_shapes import REDACTED


def _direct_url(path: str) -> str:
    if path.startswith(("upload/", "files-pri/")):
        return f"https://files.slack.com/{path}"
    return f"https://slack.com/api/{path.removeprefix('api/')}"


def _credential_fields(url: SplitResult) -> Set[str]:
    if url.path.startswith("/upload/"):
        return set()  # a file's bytes, which slack_sdk labels as a form
    return OAUTH_FIELDS if url.path.startswith(("/api/oauth.", "/api/openid.")) else {"token"}


def _redacted(request: Request) -> Request:
    """Whoever has an incoming webhook's path can post to it."""
    if request.target.hostname != app.HOOKS_HOST:
        return request
    kind = re.match("/(?:services|workflows|triggers|actions|commands)/|", request.target.path)
    return replace(request, url=f"https://{app.HOOKS_HOST}{(kind and kind[0]) or '/'}{REDACTED}")


SERVICE = Service(
    name="slack",
    address="Slack: https://slack.com/api",
    hosts=("slack.com", "*.slack.com"),
    schema=SCHEMA,
    settings=Settings,
    users=Users("users", email="email", names=("username", "real_name", "display_name")),
    token_prefix="xoxp-",
    token_variables=(
        "SLACK_TOKEN",
        "SLACK_API_TOKEN",
        "SLACK_BOT_TOKEN",
        "SLACK_USER_TOKEN",
        "SLACK_MCP_XOXB_TOKEN",
        "SLACK_MCP_XOXP_TOKEN",
    ),
    credential_fields=_credential_fields,
    redacted=_redacted,
    handler="soundstage_replicas.services.slack.dispatch:handle",
    crash_reply=error_reply("fatal_error", status=500),
    direct_url=_direct_url,
    has_webhooks=False,
    fall_due="soundstage_replicas.services.slack.scheduled_changes:fall_due",
    variables=app.variables,
    newest_time=seeding.newest_time,
    from_agent_diff=seeding.from_agent_diff,
)
