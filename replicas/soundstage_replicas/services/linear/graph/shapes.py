"""The fields of every named type: those derived from the entities, and a few that stand alone."""

from collections.abc import Iterator

from soundstage_replicas.services.linear.entities import ENTITIES
from soundstage_replicas.services.linear.graph.comparators import COMPARATORS
from soundstage_replicas.services.linear.graph.fields import Served, served_fields
from soundstage_replicas.services.linear.graph.filters import filter_keys
from soundstage_replicas.services.linear.model.entity import Entity
from soundstage_replicas.services.linear.model.notation import Typed, typed_names
from soundstage_replicas.services.linear.model.unmodelled import UNMODELLED

_PAYLOAD = "success:Boolean! lastSyncId:Float!"

ENUMS = {
    "PaginationOrderBy": "createdAt updatedAt",
    "PaginationSortOrder": "Ascending Descending",
    "PaginationNulls": "first last",
    "IssueRelationType": "blocks duplicate related similar",
    "ProjectStatusType": "backlog planned started paused completed canceled",
    "ProjectUpdateHealthType": "onTrack atRisk offTrack",
    "ProjectMilestoneStatus": "unstarted next overdue done",
    "DateResolutionType": "month quarter halfYear year",
    "TeamVisibility": "public private restricted",
    "UserRoleType": "owner admin user guest app",
    **UNMODELLED["enum"],
}
_PLAIN_OBJECTS = {
    "PageInfo": "hasNextPage:Boolean! hasPreviousPage:Boolean! startCursor endCursor",
    "DeletePayload": f"{_PAYLOAD} entityId!",
    "IssueBatchPayload": f"{_PAYLOAD} issues:[Issue!]!",
    "UserAdminPayload": "success:Boolean!",
    "IssuePriorityValue": "priority:Int! label!",
    "IssueRelationHistoryPayload": "identifier! type!",
    "RateLimitPayload": "identifier kind! limits:[RateLimitResultPayload!]!",
    "RateLimitResultPayload": """type! period:Float! allowedAmount:Float! requestedAmount:Float! remainingAmount:Float!
        reset:Float!""",
}


def object_shapes() -> dict[str, dict[str, Served]]:
    """Also types that no field reaches. They are never built."""
    shapes = {name: _plain(text) for name, text in _PLAIN_OBJECTS.items()}
    for entity in ENTITIES.values():
        shapes.update(_entity_objects(entity))
    for name, text in UNMODELLED["type"].items():
        shapes[name] = {**_plain(text), **shapes.get(name, {})}
    for name in list(shapes):
        shapes.setdefault(f"{name}Connection", _plain(f"nodes:[{name}!]! edges:[{name}Edge!]! pageInfo:PageInfo!"))
        shapes.setdefault(f"{name}Edge", _plain(f"node:{name}! cursor!"))
    return shapes


def _entity_objects(entity: Entity) -> Iterator[tuple[str, dict[str, Served]]]:
    name = entity.name
    fields = {**served_fields(entity), **_plain(UNMODELLED["type"].get(name, ""))}
    yield name, fields
    yield f"{name}Payload", _plain(f"{_PAYLOAD} {entity.in_payload or f'{entity.singular}:{name}!'}")
    yield f"{name}ArchivePayload", _plain(f"{_PAYLOAD} entity:{name}")
    yield f"{name}SearchResult", {**fields, **_plain("metadata:JSONObject!")}
    results = f"nodes:[{name}SearchResult!]! edges:[{name}SearchResultEdge!]! pageInfo:PageInfo! totalCount:Float!"
    yield f"{name}SearchPayload", _plain(results)


def _plain(text: str) -> dict[str, Served]:
    return {name: Served(typed) for name, typed in typed_names(text).items()}


def input_shapes() -> dict[str, dict[str, Typed]]:
    shapes = {name: typed_names(text) for name, text in UNMODELLED["input"].items()}
    shapes.update({name: comparator.fields for name, comparator in COMPARATORS.items()})
    shapes["IssueBatchCreateInput"] = typed_names("issues:[IssueCreateInput!]!")
    for entity in ENTITIES.values():
        shapes.update(_entity_inputs(entity))
    return shapes


def _entity_inputs(entity: Entity) -> Iterator[tuple[str, dict[str, Typed]]]:
    name = entity.name
    yield f"{name}CreateInput", entity.input_fields(entity.create)
    yield f"{name}UpdateInput", entity.input_fields(entity.update)
    keys = {key: Typed(it.type) for key, it in filter_keys(name).items()}
    variants = {
        f"{name}Filter": "",
        f"Nullable{name}Filter": "null:Boolean",
        f"{name}CollectionFilter": f"some:{name}Filter every:{name}Filter length:NumberComparator null:Boolean",
    }
    for variant, extra in variants.items():
        fields = {**keys, **typed_names(f"and:[{variant}!] or:[{variant}!] {extra}")}
        omitted = UNMODELLED["omits"].get(variant, "").split()
        yield variant, {key: typed for key, typed in fields.items() if key not in omitted}
    if entity.sorts:
        yield f"{name}SortInput", {key: Typed(kind) for key, (kind, _) in entity.sorts.items()}
    for kind, _ in entity.sorts.values():
        yield kind, typed_names("order:PaginationSortOrder nulls:PaginationNulls")
