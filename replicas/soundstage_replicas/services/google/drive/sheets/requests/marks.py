"""Requests about what marks a range: a name, protection, a filter, colours or a developer's metadata."""

import re
from functools import partial

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.sheets import data_filters, objects, ranges
from soundstage_replicas.services.google.drive.sheets.areas import area_of, parse_area
from soundstage_replicas.services.google.drive.sheets.following import rewrite_formulas
from soundstage_replicas.services.google.drive.sheets.formulas.references import renamed
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.objects import KINDS
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, needed, request
from soundstage_replicas.services.google.drive.sheets.requests.sorting import sort
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, masked, public, stored
from soundstage_replicas.services.google.drive.sheets.views import object_view
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook, grid_range

_NAME = re.compile(r"[^\W\d][\w.]{0,249}")


def _placed(book: Workbook, spec: Json) -> tuple[Sheet, Json]:
    """Where it is, and the spec with its `range`, for which it may give a named one."""
    refuse_others(spec, spec.keys() - {"tableId"}, "A table's")
    name = spec.get("namedRangeId") if "name" not in spec else None
    where = ranges.located(
        book, objects.existing(book, "namedRange", name)["spec"]["range"] if name else spec.get("range")
    )
    return where.sheet, spec | {"range": grid_range(*where)}


def _add(book: Workbook, kind: str, given: Json) -> Json:
    return object_view(book, objects.add(book, kind, *_placed(book, stored(KINDS[kind].type, given))))


def _update(book: Workbook, kind: str, given: Json, fields: str | None) -> tuple[Row, Row]:
    """It gives the record as it was, and as it is."""
    of_type, id_field = KINDS[kind].type, KINDS[kind].id
    paths, record = TYPES.mask(of_type, fields), objects.existing(book, kind, given.get(id_field))
    sheet, spec = _placed(book, masked(of_type, record["spec"], given, paths) | {id_field: given[id_field]})
    return record, book.db.update(record, sheet_key=sheet.key, spec=spec)


def _delete(kind: str, field: str, book: Workbook, body: Json) -> None:
    book.db.delete(objects.existing(book, kind, body.get(field)))


request("deleteFilterView")(partial(_delete, "filterView", "filterId"))
request("deleteBanding")(partial(_delete, "bandedRange", "bandedRangeId"))
request("deleteEmbeddedObject")(partial(_delete, "chart", "objectId"))


@request("addNamedRange")
def add_named_range(book: Workbook, body: Json) -> Json:
    given = needed(body, "namedRange")
    _check_name(book, given.get("name", ""))
    book.changed.is_reshaped = True
    return {"namedRange": _add(book, "namedRange", given)}


@request("updateNamedRange")
def update_named_range(book: Workbook, body: Json) -> None:
    given = needed(body, "namedRange")
    old = objects.existing(book, "namedRange", given.get("namedRangeId"))["spec"]["name"]
    new = given.get("name", "") if ("name",) in TYPES.mask("NamedRange", body.get("fields")) else old
    if new.casefold() != old.casefold():
        _check_name(book, new)
    _update(book, "namedRange", given, body.get("fields"))
    rewrite_formulas(book, lambda home, formula: renamed(formula, old, new) if new != old else formula)


@request("deleteNamedRange")
def delete_named_range(book: Workbook, body: Json) -> None:
    _delete("namedRange", "namedRangeId", book, body)
    book.changed.is_reshaped = True


def _check_name(book: Workbook, name: str) -> None:
    if not _NAME.fullmatch(name) or parse_area(name) or name.lower() in ("true", "false"):
        raise invalid_argument("The name given to this range is invalid.")
    if name.casefold() in book.named_ranges():
        raise invalid_argument(f"Cannot add named range with name {name}, a named range with that name already exists.")


@request("addProtectedRange")
def add_protected_range(book: Workbook, body: Json) -> Json:
    given = needed(body, "protectedRange")
    if given.get("warningOnly") and given.get("editors"):
        raise invalid_argument("ProtectedRange is warningOnly. Editors cannot be set on it.")
    view = _add(book, "protectedRange", _with_own_access(book, given))
    return {"protectedRange": view | ({"editors": {}} if given.get("warningOnly") else {})}


@request("updateProtectedRange")
def update_protected_range(book: Workbook, body: Json) -> None:
    given = needed(body, "protectedRange")
    _own_protection(book, given.get("protectedRangeId"))
    _, record = _update(book, "protectedRange", given, body.get("fields"))
    book.db.update(record, spec=_with_own_access(book, record["spec"]))


@request("deleteProtectedRange")
def delete_protected_range(book: Workbook, body: Json) -> None:
    book.db.delete(_own_protection(book, body.get("protectedRangeId")))


def _own_protection(book: Workbook, protection_id: int | None) -> Row:
    record = objects.existing(book, "protectedRange", protection_id)
    if not objects.may_edit(book, record["spec"]):
        raise invalid_argument("You do not have permission to change this protected range.")
    return record


def _with_own_access(book: Workbook, spec: Json) -> Json:
    editors = spec.get("editors", {})
    users = list(dict.fromkeys([*editors.get("users", ()), *book.editor[:1]]))
    return {name: it for name, it in spec.items() if name != "requestingUserCanEdit"} | {
        "editors": editors | {"users": users}
    }


@request("setBasicFilter")
def set_basic_filter(book: Workbook, body: Json) -> None:
    sheet, spec = _placed(book, _with_both_forms(stored("BasicFilter", needed(body, "filter"))))
    if record := next(iter(book.objects("basicFilter", sheet)), None):
        book.db.update(record, spec=spec)
    else:
        objects.add(book, "basicFilter", sheet, spec)
    book.changed.is_reshaped = True  # for SUBTOTAL
    if spec.get("sortSpecs"):
        area = editable(book, spec["range"]).area
        sort(book, Range(sheet, area._replace(top=area.top + 1)), spec["sortSpecs"])


@request("clearBasicFilter")
def clear_basic_filter(book: Workbook, body: Json) -> None:
    for it in book.objects("basicFilter", book.sheet(body.get("sheetId", 0))):
        book.db.delete(it)
        book.changed.is_reshaped = True


@request("addFilterView")
def add_filter_view(book: Workbook, body: Json) -> Json:
    title = f"Filter {len(book.objects('filterView')) + 1}"
    return {"filter": _add(book, "filterView", {"title": title, **_with_both_forms(needed(body, "filter"))})}


@request("updateFilterView")
def update_filter_view(book: Workbook, body: Json) -> None:
    fields = re.sub(r"\b(criteria|filterSpecs)\b(?![.(/])", "criteria,filterSpecs", body.get("fields", ""))
    _update(book, "filterView", _with_both_forms(needed(body, "filter")), fields)


@request("duplicateFilterView")
def duplicate_filter_view(book: Workbook, body: Json) -> Json:
    spec = objects.existing(book, "filterView", body.get("filterId"))["spec"]
    return {"filter": _add(book, "filterView", spec | {"filterViewId": 0, "title": f"Copy of {spec.get('title', '')}"})}


def _with_both_forms(spec: Json) -> Json:
    """`criteria` is the older one of `filterSpecs`."""
    if not all(it.isascii() and it.isdigit() and len(it) < 9 for it in spec.get("criteria", {})):
        raise invalid_argument("The keys of criteria must be indexes of columns.")
    older = [{"columnIndex": int(column), "filterCriteria": it} for column, it in spec.get("criteria", {}).items()]
    specs = spec.get("filterSpecs") or older
    criteria = {str(it.get("columnIndex", 0)): it.get("filterCriteria", {}) for it in specs}
    return spec | {"filterSpecs": specs, "criteria": criteria} if specs else spec


@request("addBanding")
def add_banding(book: Workbook, body: Json) -> Json:
    given = needed(body, "bandedRange")
    sheet, area = ranges.located(book, given.get("range"))
    if not given.keys() & {"rowProperties", "columnProperties"}:
        raise invalid_argument("At least one of rowProperties or columnProperties must be specified.")
    if any(area.overlaps(area_of(it["spec"]["range"])) for it in book.objects("bandedRange", sheet)):
        raise invalid_argument(
            "You cannot add alternating background colors to a range that already has alternating background colors."
        )
    return {"bandedRange": _add(book, "bandedRange", given)}


@request("updateBanding")
def update_banding(book: Workbook, body: Json) -> None:
    _update(book, "bandedRange", needed(body, "bandedRange"), body.get("fields"))


@request("addConditionalFormatRule")
def add_conditional_format_rule(book: Workbook, body: Json) -> None:
    sheet, spec = _rule(book, body)
    rules = book.objects("conditionalFormat", sheet)
    rules.insert(max(body.get("index", 0), 0), objects.add(book, "conditionalFormat", sheet, spec))
    _renumber(book, rules)


@request("updateConditionalFormatRule")
def update_conditional_format_rule(book: Workbook, body: Json) -> Json:
    index, view = body.get("index", 0), partial(public, "ConditionalFormatRule")
    if "rule" in body:
        sheet, spec = _rule(book, body)
        old = _rules_with(book, sheet, index)[index]
        book.db.update(old, spec=spec)
        return {"newRule": view(spec), "oldRule": view(old["spec"])} | ({"newIndex": index} if index else {})
    to = body.get("newIndex", 0)
    rules = _rules_with(book, book.sheet(body.get("sheetId", 0)), index, to)
    rules.insert(to, rules.pop(index))
    book.db.update(rules[to], position=to)
    _renumber(book, rules)
    return {
        name: it for name, it in (("newRule", view(rules[to]["spec"])), ("newIndex", to), ("oldIndex", index)) if it
    }


@request("deleteConditionalFormatRule")
def delete_conditional_format_rule(book: Workbook, body: Json) -> Json:
    index = body.get("index", 0)
    book.db.delete(rule := _rules_with(book, book.sheet(body.get("sheetId", 0)), index)[index])
    return {"rule": object_view(book, rule)}


def _rule(book: Workbook, body: Json) -> tuple[Sheet, Json]:
    spec = stored("ConditionalFormatRule", needed(body, "rule"))
    places = [ranges.located(book, it) for it in spec.get("ranges", ())]
    if len({it.sheet.key for it in places}) != 1:
        raise invalid_argument("A rule must have at least one range, and all must be on the same grid.")
    if "gradientRule" not in spec and "type" not in spec.get("booleanRule", {}).get("condition", {}):
        raise invalid_argument("Either a booleanRule with a condition or a gradientRule is required.")
    return places[0].sheet, spec | {"ranges": [grid_range(it.sheet, it.clipped) for it in places]}


def _rules_with(book: Workbook, sheet: Sheet, *indexes: int) -> list[Row]:
    rules = book.objects("conditionalFormat", sheet)
    for index in (it for it in indexes if not 0 <= it < len(rules)):
        raise invalid_argument(f"No conditional format on sheet: {sheet.id} at index: {index}")
    return rules


def _renumber(book: Workbook, rules: list[Row]) -> None:
    moved = [(position, it) for position, it in enumerate(rules) if it["position"] != position]
    book.work.write(2 * len(moved))
    with book.db.automatic():
        for position, it in moved:
            book.db.update(it, position=position)


@request("createDeveloperMetadata")
def create_developer_metadata(book: Workbook, body: Json) -> Json:
    record = objects.add(book, data_filters.KIND, *_metadata(book, needed(body, "developerMetadata")))
    return {"developerMetadata": object_view(book, record)}


@request("updateDeveloperMetadata")
def update_developer_metadata(book: Workbook, body: Json) -> Json:
    given, paths = needed(body, "developerMetadata"), TYPES.mask("DeveloperMetadata", body.get("fields"))
    found = {
        it["id"]: it
        for data_filter in body.get("dataFilters", ())
        for it in data_filters.metadata_of(book, data_filter)
    }
    views = []
    for record in found.values():
        spec = masked("DeveloperMetadata", record["spec"], given, [it for it in paths if it != ("metadataId",)])
        sheet, spec = _metadata(book, spec)
        views.append(object_view(book, book.db.update(record, sheet_key=sheet and sheet.key, spec=spec)))
    return {"developerMetadata": views} if views else {}


@request("deleteDeveloperMetadata")
def delete_developer_metadata(book: Workbook, body: Json) -> Json:
    found = data_filters.metadata_of(book, needed(body, "dataFilter"))
    for it in found:
        book.db.delete(it)
    return {"deletedDeveloperMetadata": [object_view(book, it) for it in found]} if found else {}


def _metadata(book: Workbook, given: Json) -> tuple[Sheet | None, Json]:
    if not given.get("metadataKey") or given.get("visibility") not in ("DOCUMENT", "PROJECT"):
        raise invalid_argument("A metadata key and a visibility must be specified.")
    location = data_filters.located(book, given.get("location", {}))
    sheet_id = location.get("dimensionRange", location).get("sheetId")
    return None if sheet_id is None else book.sheet(sheet_id), given | {"location": location}
