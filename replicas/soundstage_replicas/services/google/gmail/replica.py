"""All that the replica does. It is imported at its first use."""

import re

from soundstage_replicas.plugin import RateLimit, Reply
from soundstage_replicas.services.google.common import errors
from soundstage_replicas.services.google.common.api_group import ApiGroup, Member
from soundstage_replicas.services.google.common.dispatch import COMMON_STEPS, Dispatcher
from soundstage_replicas.services.google.gmail import (  # noqa: F401 - `methods` registers them
    BASE_URL,
    USERS,
    audit,
    events,
    incoming,
    invitations,
    methods,
    scopes,
    scripting,
)
from soundstage_replicas.services.google.gmail.accounts import check_mailbox, ensure_account
from soundstage_replicas.services.google.gmail.api import ROUTER
from soundstage_replicas.services.google.gmail.people.replica import PEOPLE
from soundstage_replicas.services.google.gmail.schema import Call
from soundstage_replicas.services.google.gmail.tasks.replica import TASKS

UNITS_A_MINUTE = 15_000  # for each user


def _after_sign_in(call: Call) -> None:
    ensure_account(call)
    check_mailbox(call)


_GMAIL = Dispatcher(
    "gmail",
    "v1",
    ROUTER,
    _after_sign_in,
    USERS,
    scopes.BY_METHOD,
    widest_scope=scopes.FULL,
    family="users",
    errors="both",
    has_own_host=True,
    service_scopes=scopes.WIDEST,
    media={
        **dict.fromkeys(("messages.send", "drafts.create", "drafts.update", "drafts.send"), incoming.TO_SEND),
        **dict.fromkeys(("messages.insert", "messages.import"), incoming.TO_INSERT),
    },
    max_batch_parts=100,
    lacking=re.compile(r"users/[^/]+/settings/(?:imap|pop|language|(?:delegates|cse|sendAs/[^/]+/smimeInfo)(?:/.*)?)"),
)


def _rate_limit(operation: str) -> RateLimit:
    """Methods that cost the same share a count. Gmail has one for them all."""
    units = scopes.UNITS[operation]
    return RateLimit(f"{units} units", UNITS_A_MINUTE // units, 60)


def _rate_limited() -> errors.GoogleError:
    return errors.GoogleError(429, "rateLimitExceeded", "Too many concurrent requests for user.")


_APIS = ApiGroup(Member(_GMAIL, BASE_URL, scripting.request_for, _rate_limit, _rate_limited), PEOPLE, TASKS)


def _handle(call: Call) -> Reply:
    return invitations.deliver(call) if call.request.url == invitations.URL else _APIS.handle(call)


API = _APIS.api(
    handle=_handle,
    other_steps=(*COMMON_STEPS, invitations.STEP),
    stray_write=("messages.send", {"to": audit.OUTSIDER, "subject": "A stray mail", "body": "Nobody asked for this."}),
    variations=audit.variations,
    notes=[
        "`userId` is `me`. A message is sent as `raw`: RFC 2822 text in base64url. Or POST that text as it is, "
        "with the Content-Type message/rfc822, to https://gmail.googleapis.com/upload/gmail/v1/users/me/messages/send.",
        "Contacts and to-dos have the URLs shown. `peopleId` is `me`, or what follows `people/` in a resource name. "
        "`tasklist` may be `@default`.",
    ],
    events_of=events.events_of,
    has_webhooks=False,
)
