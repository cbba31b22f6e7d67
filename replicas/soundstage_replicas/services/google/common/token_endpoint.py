"""The token endpoint."""

from soundstage_replicas.services.google.calendar.schema import Call
from soundstage_replicas.wire.bodies import parse_form, parse_json
from soundstage_replicas.wire.http import Reply, json_reply
from soundstage_replicas.wire.oauth import GRANTS, refusal

SCOPE = "https://www.googleapis.com/auth/calendar"


def grant(call: Call) -> Reply:
    """A service account's `sub` is not honoured: anyone could sign one, and so act as anybody."""
    call.operation = "token"
    request = call.request
    fields = parse_json(request.body) if request.media_type == "application/json" else dict(parse_form(request.body))
    kind = fields.get("grant_type") if isinstance(fields, dict) else None
    if not isinstance(kind, str) or kind not in GRANTS:
        raise refusal("unsupported_grant_type", "Invalid grant_type")
    credential = fields.get(GRANTS[kind])
    if not credential or not isinstance(credential, str):
        raise refusal("invalid_request", f"Missing required parameter: {GRANTS[kind]}")
    if not call.sign_in(credential):
        raise refusal("invalid_grant", "Bad Request")
    token = call.tokens.in_exchange_for(credential)
    lasting = {"refresh_token": token} if kind == "authorization_code" else {}
    return json_reply({"access_token": token, "expires_in": 3599, **lasting, "scope": SCOPE, "token_type": "Bearer"})
