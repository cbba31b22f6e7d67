"""DataFilters, which name cells by a range or by the developer metadata that is on them."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import objects, ranges
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

KIND = "developerMetadata"


def cells_of(book: Workbook, data_filter: Json) -> list[Range]:
    if "a1Range" in data_filter:
        return [ranges.named(book, data_filter["a1Range"])]
    if "gridRange" in data_filter:
        return [ranges.located(book, data_filter["gridRange"])]
    return [place for it in metadata_of(book, data_filter) for place in _places(book, it["spec"]["location"])]


def metadata_of(book: Workbook, data_filter: Json) -> list[Row]:
    if len(data_filter) != 1:
        raise invalid_argument("A data filter must have one of developerMetadataLookup, a1Range and gridRange.")
    if (lookup := data_filter.get("developerMetadataLookup")) is not None:
        return [it for it in book.objects(KIND) if _matches(book, lookup, it)]
    (where,) = cells_of(book, data_filter)
    on_sheet = (it for it in book.objects(KIND, where.sheet) if "dimensionRange" in it["spec"]["location"])
    return [it for it in on_sheet if where.clipped.covers(_places(book, it["spec"]["location"])[0].clipped)]


def located(book: Workbook, location: Json) -> Json:
    """A DeveloperMetadataLocation as it is stored, with its type."""
    if "dimensionRange" in location:
        band = ranges.band(book, location["dimensionRange"])
        if band.end - band.start != 1:
            raise invalid_argument("DimensionRange must represent a single row or column.")
        return {"locationType": band.dimension.removesuffix("S"), "dimensionRange": band.spec}
    if "sheetId" in location:
        return {"locationType": "SHEET", "sheetId": book.sheet(location["sheetId"]).id}
    if not location.get("spreadsheet"):
        raise invalid_argument("A location must be specified.")
    return {"locationType": "SPREADSHEET", "spreadsheet": True}


def _places(book: Workbook, location: Json) -> list[Range]:
    if "dimensionRange" in location:
        band = ranges.band(book, location["dimensionRange"])
        return [Range(band.sheet, band.area)]
    return [Range(it, it.area) for it in ([book.sheet(location["sheetId"])] if "sheetId" in location else book.sheets)]


def _matches(book: Workbook, lookup: Json, record: Row) -> bool:
    spec = record["spec"] | {"locationType": record["spec"]["location"]["locationType"]}
    names = "metadataId", "metadataKey", "metadataValue", "visibility", "locationType"
    if any(lookup[it] != spec.get(it) for it in names if it in lookup and "UNSPECIFIED" not in str(lookup[it])):
        return False
    if (wanted := lookup.get("metadataLocation")) is None:
        return True
    if lookup.get("locationMatchingStrategy") == "EXACT_LOCATION":
        return bool(located(book, wanted) == spec["location"])
    if record["sheet_key"] is None:
        return True
    (own,) = _places(book, spec["location"])
    sheet = objects.sheet_of(book, record)
    return any(it.sheet is sheet and it.area.overlaps(own.area) for it in _places(book, wanted))
