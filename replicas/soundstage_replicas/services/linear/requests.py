"""GraphQL over HTTP."""

from dataclasses import dataclass

from soundstage_replicas.plugin import MAX_TEXT_BYTES, Json, Request, parse_json
from soundstage_replicas.services.linear.errors import InvalidRequest


@dataclass(frozen=True)
class Posted:
    query: str
    variables: Json
    operation_name: str | None


def read_request(request: Request) -> Posted:
    if request.method not in ("GET", "POST"):
        raise _bad_request("Only GET and POST requests are supported.", status=405)
    if request.media_type != "application/json":
        raise _bad_request('Please specify a "content-type" header of application/json.')
    if len(request.body) > MAX_TEXT_BYTES:
        raise _bad_request("The request is too large.", status=413)
    fields = dict(request.query) if request.method == "GET" else parse_json(request.body)
    query = fields.get("query") if isinstance(fields, dict) else None
    if not isinstance(query, str) or not query.strip():
        raise _bad_request("GraphQL operations must contain a non-empty `query`.")
    variables, name = fields.get("variables") or {}, fields.get("operationName") or None
    if request.method == "GET" and isinstance(variables, str):
        variables = parse_json(variables)
    if not isinstance(variables, dict) or not isinstance(name, str | None):
        raise _bad_request("`variables` must be an object and `operationName` a string, if they are provided.")
    return Posted(query, variables, name)


def _bad_request(message: str, status: int = 400) -> InvalidRequest:
    return InvalidRequest("BAD_REQUEST", {"message": message}, status=status)
