"""Reading developer metadata."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets import data_filters, views
from soundstage_replicas.services.google.drive.sheets.api import Args, Body, opened, route


class DeveloperMetadata(Body):
    pass


class SearchDeveloperMetadataRequest(Body):
    data_filters: list[Json] = []


class SearchDeveloperMetadataResponse(Body):
    pass


class WithId(Args):
    metadata_id: int


@route(
    "spreadsheets.developerMetadata.get",
    "GET spreadsheets/{spreadsheetId}/developerMetadata/{metadataId}",
    DeveloperMetadata,
)
def get(call: Call, args: WithId) -> Json:
    book = opened(call, args.spreadsheet_id)
    for it in data_filters.metadata_of(book, {"developerMetadataLookup": {"metadataId": args.metadata_id}}):
        return views.object_view(book, it)
    raise GoogleError(404, "notFound", f"No developer metadata with ID {args.metadata_id}.")


@route(
    "spreadsheets.developerMetadata.search",
    "POST spreadsheets/{spreadsheetId}/developerMetadata:search",
    SearchDeveloperMetadataResponse,
)
def search(call: Call, args: Args, body: SearchDeveloperMetadataRequest) -> Json:
    book, found = opened(call, args.spreadsheet_id), dict[int, Json]()
    for data_filter in body.data_filters:
        for it in data_filters.metadata_of(book, data_filter):
            match = found.setdefault(it["id"], {"developerMetadata": views.object_view(book, it), "dataFilters": []})
            match["dataFilters"].append(data_filter)
    return {"matchedDeveloperMetadata": list(found.values())} if found else {}
