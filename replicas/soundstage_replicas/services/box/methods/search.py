"""search"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.box import api
from soundstage_replicas.services.box.api import CommaList, Direction, Paged, stored_time
from soundstage_replicas.services.box.errors import invalid, missing
from soundstage_replicas.services.box.matching import PARTS, Index, Part, Query
from soundstage_replicas.services.box.schema import ROOT, Call
from soundstage_replicas.services.box.views.items import ItemViews

MAX_RESULTS = 200
_STATUSES = {"non_trashed_only": "active", "trashed_only": "trashed", "all_items": None}


class Search(Paged):
    query: Annotated[str, Field(max_length=1000)] = ""
    limit: Annotated[int, Field(ge=1)] = 30
    scope: Literal["user_content", "enterprise_content"] = "user_content"
    type: Literal["file", "folder", "web_link"] | None = None
    content_types: CommaList[Part] = PARTS
    trash_content: Literal["non_trashed_only", "trashed_only", "all_items"] = "non_trashed_only"
    file_extensions: CommaList[str] = ()
    ancestor_folder_ids: CommaList[str] = ()
    owner_user_ids: CommaList[str] = ()
    recent_updater_user_ids: CommaList[str] = ()
    deleted_user_ids: CommaList[str] = ()
    created_at_range: str = ","
    updated_at_range: str = ","
    deleted_at_range: str = ","
    size_range: str = ","
    sort: Literal["relevance", "modified_at"] = "relevance"
    direction: Direction = "DESC"
    include_recent_shared_links: bool = False
    mdfilters: str | None = None


@api.route("search.search", "GET search")
def search(call: Call, args: Search) -> Json:
    if args.mdfilters or args.scope == "enterprise_content":
        call.gap = "Searching by metadata, or the whole enterprise, is not replicated"
        raise invalid("mdfilters" if args.mdfilters else "scope")
    if not args.query.strip():
        raise missing("query")
    views, query, index = ItemViews(call), Query(args.query), Index(call, args.content_types)
    tests = _filters(views, args)
    candidates = [it for it in views.tree.everything(_STATUSES[args.trash_content]) if all(test(it) for test in tests)]
    scored = [
        (score, item)
        for item in candidates
        if (score := query.score(index.texts(item, "preview" in views.tree.rights(item))))
    ]
    found = [item for _, item in sorted(scored, key=lambda pair: (-pair[0], pair[1]["name"].casefold(), pair[1]["id"]))]
    if args.sort == "modified_at":
        found.sort(key=lambda item: item["modified_at"] or "", reverse=args.direction == "DESC")
    page = api.offset_page(found, args, views.full, MAX_RESULTS)
    if not args.include_recent_shared_links:
        return {"type": "search_results_items", **page}
    entries = [{"type": "search_result", "accessible_via_shared_link": None, "item": it} for it in page["entries"]]
    return {"type": "search_results_with_shared_links", **page, "entries": entries}


def _filters(views: ItemViews, args: Search) -> list[Callable[[Row], bool]]:
    tree = views.tree
    folders = {tree.open("folder", folder_id)["id"] for folder_id in args.ancestor_folder_ids}
    extensions = {it.lstrip(".").lower() for it in args.file_extensions}
    tests: list[tuple[object, Callable[[Row], bool]]] = [
        (args.type, lambda it: it["type"] == args.type),
        (extensions, lambda it: (it.get("extension") or "").lower() in extensions),
        (folders and ROOT not in folders, lambda it: any(above["id"] in folders for above in tree.ancestors(it))),
        (args.owner_user_ids, lambda it: it["owned_by_id"] in args.owner_user_ids),
        (args.recent_updater_user_ids, lambda it: it["modified_by_id"] in args.recent_updater_user_ids),
        (args.deleted_user_ids, lambda it: it["trashed_by_id"] in args.deleted_user_ids),
    ]
    ranges = {"created_at_range": "created_at", "updated_at_range": "modified_at", "deleted_at_range": "trashed_at"}
    ranges["size_range"] = "size"
    within = [
        _within(views, name, getattr(args, name), column)
        for name, column in ranges.items()
        if getattr(args, name) != ","
    ]
    return [test for is_given, test in tests if is_given] + within


def _within(views: ItemViews, name: str, written: str, column: str) -> Callable[[Row], bool]:
    """A range is two bounds with a comma between them, and either may be left out."""
    read: Callable[[str], Any] = int if column == "size" else stored_time
    try:
        low, high = (read(bound.strip()) if bound.strip() else None for bound in written.partition(",")[::2])
    except ValueError:
        raise invalid(name) from None

    def test(item: Row) -> bool:
        value = views.size(item) if column == "size" and column in item else item.get(column)
        return value is not None and (low is None or low <= value) and (high is None or value <= high)

    return test
