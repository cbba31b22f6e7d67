"""How Slack fails, and its rate limits, which count each method apart."""

from fnmatch import fnmatchcase

from soundstage_replicas.plugin import RateLimit, Reply
from soundstage_replicas.services.slack.errors import error_reply
from soundstage_replicas.services.slack.schema import Call

_ERRORS = {
    "rate_limit": ("ratelimited", 429),
    "server_error": ("internal_error", 500),
    "timeout": ("service_unavailable", 503),
    "expired_token": ("token_expired", 200),
}

# Requests a minute, and the methods that are allowed so many.
_TIERS = {
    20: """
        bookmarks.add bookmarks.edit bookmarks.remove conversations.archive conversations.close conversations.create
        conversations.list conversations.rename conversations.setPurpose conversations.setTopic conversations.unarchive
        dnd.endDnd dnd.endSnooze dnd.setSnooze dnd.teamInfo emoji.list pins.* reactions.list reactions.remove
        reminders.* search.* usergroups.* users.conversations users.list users.setPresence
    """,
    50: """
        bookmarks.list bots.info chat.delete chat.deleteScheduledMessage chat.meMessage chat.scheduleMessage
        chat.scheduledMessages.list chat.update conversations.history conversations.info conversations.invite
        conversations.join conversations.kick conversations.leave conversations.mark conversations.open
        conversations.replies dnd.info files.delete files.list reactions.add reactions.get team.info users.getPresence
        users.lookupByEmail users.profile.set
    """,
    100: """
        api.test chat.postEphemeral conversations.members files.completeUploadExternal files.getUploadURLExternal
        files.info users.info users.profile.get
    """,
    1: "apps.connections.open",
    # The special tiers: a message a second, and "hundreds" a minute.
    60: "chat.postMessage",
    600: "auth.test chat.getPermalink",
}


def fault_reply(kind: str, call: Call, seconds: int) -> Reply:
    reply = error_reply(*_ERRORS[kind])
    if kind == "rate_limit":
        reply.headers["retry-after"] = str(seconds)
    return reply


def rate_limits(method: str) -> list[RateLimit]:
    tiers = {allowed: tier.split() for allowed, tier in _TIERS.items()}
    return [
        RateLimit(method, allowed, 60) for allowed, tier in tiers.items() if any(fnmatchcase(method, it) for it in tier)
    ]
