"""All that the author of a service imports. These names are kept from release to release."""

from soundstage_replicas.documents import Document
from soundstage_replicas.errors import BadInput
from soundstage_replicas.long_work import give_way
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.database import Database, Row
from soundstage_replicas.store.display import Display, Label
from soundstage_replicas.store.identity import Ids
from soundstage_replicas.store.indexes import Candidates, Index
from soundstage_replicas.store.schema import Schema
from soundstage_replicas.store.seed import Seed
from soundstage_replicas.store.semantics import ANYONE, EVERYONE, Courtesy, Derived, Flaw, Rows, Semantics
from soundstage_replicas.store.service import Api, Call, Event, Peers, RateLimit, Realm, Service, Users, WebSocket
from soundstage_replicas.store.step import Effect
from soundstage_replicas.store.tokens import PLACEHOLDER, Grant, Tokens
from soundstage_replicas.store.values import Moment, format_stamp, format_time, parse_time
from soundstage_replicas.store.variation import Variation
from soundstage_replicas.wire import oauth
from soundstage_replicas.wire.bodies import Malformed, check_storable, parse_json
from soundstage_replicas.wire.byte_ranges import ranged_reply
from soundstage_replicas.wire.file_text import document_text, file_text
from soundstage_replicas.wire.http import Json, Refusal, Reply, Request, json_reply
from soundstage_replicas.wire.limits import MAX_BODY_BYTES, MAX_TEXT_BYTES
from soundstage_replicas.wire.operations import Operation
from soundstage_replicas.wire.paging import decode_cursor, encode_cursor
from soundstage_replicas.wire.routing import Problem, Route, Router
from soundstage_replicas.wire.secret_shapes import REDACTED

__all__ = [
    "ANYONE",
    "EVERYONE",
    "MAX_BODY_BYTES",
    "MAX_TEXT_BYTES",
    "PLACEHOLDER",
    "REDACTED",
    "Api",
    "BadInput",
    "Call",
    "Candidates",
    "Contents",
    "Courtesy",
    "Database",
    "Derived",
    "Display",
    "Document",
    "Effect",
    "Event",
    "Flaw",
    "Grant",
    "Ids",
    "Index",
    "Json",
    "Label",
    "Malformed",
    "Moment",
    "Operation",
    "Peers",
    "Problem",
    "RateLimit",
    "Realm",
    "Refusal",
    "Reply",
    "Request",
    "Route",
    "Router",
    "Row",
    "Rows",
    "Schema",
    "Seed",
    "Semantics",
    "Service",
    "Tokens",
    "Users",
    "Variation",
    "WebSocket",
    "check_storable",
    "decode_cursor",
    "document_text",
    "encode_cursor",
    "file_text",
    "format_stamp",
    "format_time",
    "give_way",
    "json_reply",
    "oauth",
    "parse_json",
    "parse_time",
    "ranged_reply",
]
