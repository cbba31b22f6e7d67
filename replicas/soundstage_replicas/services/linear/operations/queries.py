"""The root queries: each entity by id and as a list, and searching."""

import re
from functools import partial

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities import ENTITIES
from soundstage_replicas.services.linear.entities.common import PRIORITIES
from soundstage_replicas.services.linear.entities.issues import ISSUE
from soundstage_replicas.services.linear.entities.projects import PROJECT
from soundstage_replicas.services.linear.entities.resources import ATTACHMENT, COMMENT, DOCUMENT
from soundstage_replicas.services.linear.errors import invalid, not_found
from soundstage_replicas.services.linear.graph.connections import OrderKey, connections, selection_sql
from soundstage_replicas.services.linear.graph.sql import Query, on_row
from soundstage_replicas.services.linear.lookup import find, look_up
from soundstage_replicas.services.linear.model.entity import Computed, Entity, Many
from soundstage_replicas.services.linear.operations import api
from soundstage_replicas.services.linear.operations.rows import me
from soundstage_replicas.services.linear.rate_limits import rate_limits
from soundstage_replicas.services.linear.schema import Call

MAX_SEARCH_WORDS = 20


def _page(entity: Entity, condition: str, call: Call, args: Json) -> Json:
    query = Query(call, url=args.get("url"), admin=me(call)["admin"])
    return connections(query, Many(entity.name, condition), None, args)[0]


def _by_id(entity: Entity, call: Call, id: str) -> Row:
    return find(call, entity, id)


def _register_entity(entity: Entity) -> None:
    args = [
        *([f"filter:{entity.name}Filter"] if entity.filters and entity.name != "ProjectStatus" else []),
        *([f"sort:[{entity.name}SortInput!]"] if entity.sorts else []),
        *(["includeDisabled:Boolean"] if "active" in entity.columns else []),
    ]
    api.paged_query(f"{entity.plural}({','.join(args)}):{entity.name}Connection!")(partial(_page, entity, "1"))
    api.query(f"{entity.singular}(id!):{entity.name}!")(partial(_by_id, entity))


for _entity in ENTITIES.values():
    if _entity.plural:
        _register_entity(_entity)

api.paged_query("attachmentsForURL(url!):AttachmentConnection!")(partial(_page, ATTACHMENT, "@.url = :url"))
api.paged_query("administrableTeams(filter:TeamFilter):TeamConnection!")(
    partial(
        _page,
        ENTITIES["Team"],
        ":admin OR @.id IN (SELECT teamId FROM team_memberships WHERE userId = :me AND archivedAt IS NULL)",
    )
)


@api.query("comment(id,hash):Comment!")
def comment(call: Call, id: str | None = None, hash: str = "") -> Row:
    """`hash` is the start of the id, as the comment's URL has it."""
    if id is not None:
        return find(call, COMMENT, id)
    found = Query(call, hash=hash).rows(COMMENT, "substr(@.id, 1, 8) = :hash")
    if not found:
        raise not_found("Comment")
    return found[0]


@api.query("attachmentIssue(id!):Issue!")
def attachment_issue(call: Call, id: str) -> Row:
    return find(call, ISSUE, find(call, ATTACHMENT, id)["issueId"])


@api.query("issueVcsBranchSearch(branchName!):Issue")
def issue_of_branch(call: Call, branch_name: str) -> Row | None:
    identifiers = re.findall(r"\b[a-z][a-z0-9]{0,6}-\d+\b", branch_name[:1000], re.IGNORECASE)
    return next(filter(None, (look_up(call, ISSUE, identifier) for identifier in identifiers)), None)


@api.query("issuePriorityValues:[IssuePriorityValue!]!")
def priority_values(call: Call) -> list[Json]:
    return [{"priority": priority, "label": label} for priority, label in enumerate(PRIORITIES)]


@api.query("rateLimitStatus:RateLimitPayload!")
def rate_limit_status(call: Call) -> Json:
    return {"identifier": call.user_id, "kind": "api", "limits": rate_limits(call, 1)}


def _search(entity: Entity, call: Call, args: Json) -> Json:
    """The rows that hold every word, or failing that some. Words in the title weigh most."""
    words = list(dict.fromkeys(re.findall(r"\w+(?:-\d+)?", (args.get("term") or args.get("query") or "").casefold())))
    if len(words) > MAX_SEARCH_WORDS:
        raise invalid(f"term must contain no more than {MAX_SEARCH_WORDS} words.")
    query = Query(call)
    text = f"casefold({_searched_text(entity, args)})"
    hits = [f"(instr({text}, {query.bind(word)}) > 0)" for word in words] or ["1"]
    field, total = _matching(query, entity, " AND ".join(hits), args)
    if not total:
        field, total = _matching(query, entity, " OR ".join(hits), args)
    title = "@.name" if entity is PROJECT else "@.title"
    score = [*hits, *(f"(instr(casefold({title}), {query.bind(word)}) > 0)" for word in words)]
    ranking = [OrderKey(" + ".join(score), True)]
    if entity is ISSUE:
        ranking.insert(0, OrderKey(f"casefold(@.identifier) IN {query.bind_list(words)}", True))
    if "teamId" in args:
        ranking.append(OrderKey(f"{_team_of(entity)} IS {query.bind(args['teamId'])}", True))
    return {**connections(query, field, None, args, () if "orderBy" in args else ranking)[0], "totalCount": total}


def _searched_text(entity: Entity, args: Json) -> str:
    content = entity.filter_only["searchableContent"]
    assert isinstance(content, Computed)
    comments = f"SELECT group_concat(body, ' ') FROM comments WHERE {entity.singular}Id = @.id AND archivedAt IS NULL"
    return f"{content.sql} || ' ' || coalesce(({comments}), '')" if args.get("includeComments") else content.sql


def _team_of(entity: Entity) -> str:
    return "(SELECT team_id FROM team_project_association WHERE project_id = @.id)" if entity is PROJECT else "@.teamId"


def _matching(query: Query, entity: Entity, condition: str, args: Json) -> tuple[Many, int]:
    field = Many(entity.name, condition)
    where = on_row(selection_sql(query, field, args), "found")
    return field, query.run(f"SELECT count(*) FROM {entity.table} found WHERE {where}")[0][0]


_SEARCH_ARGS = "term!,teamId,includeComments:Boolean"
api.paged_query(f"searchIssues({_SEARCH_ARGS},filter:IssueFilter):IssueSearchPayload!")(partial(_search, ISSUE))
api.paged_query(f"searchProjects({_SEARCH_ARGS}):ProjectSearchPayload!")(partial(_search, PROJECT))
api.paged_query(f"searchDocuments({_SEARCH_ARGS}):DocumentSearchPayload!")(partial(_search, DOCUMENT))
api.paged_query("issueSearch(query,filter:IssueFilter):IssueConnection!")(partial(_search, ISSUE))
