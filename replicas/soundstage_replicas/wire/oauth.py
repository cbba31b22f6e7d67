"""What OAuth 2.0 token endpoints have in common (RFC 6749 and RFC 7523)."""

from soundstage_replicas.wire.http import Refusal, json_reply

# Those that hold a secret, from RFC 6749, 7009, 7523, 7636 and 8693.
FIELDS = frozenset(
    [
        "access_token",
        "actor_token",
        "assertion",
        "client_assertion",
        "client_secret",
        "code",
        "code_verifier",
        "password",
        "refresh_token",
        "subject_token",
        "token",
    ]
)

# By grant type, the field that holds its credential.
GRANTS = {
    "refresh_token": "refresh_token",
    "authorization_code": "code",
    "urn:ietf:params:oauth:grant-type:jwt-bearer": "assertion",
}


def refusal(code: str, description: str) -> Refusal:
    """A token endpoint's, with the error's `code` and its `description`."""
    return Refusal(json_reply({"error": code, "error_description": description}, 400, error=code))
