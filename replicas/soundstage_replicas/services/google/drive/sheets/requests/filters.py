"""Requests about basic filters and filter views."""

import re
from functools import partial

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.sheets import objects
from soundstage_replicas.services.google.drive.sheets.ranges import Range
from soundstage_replicas.services.google.drive.sheets.requests.marks import add_mark, delete_mark, placed, update_mark
from soundstage_replicas.services.google.drive.sheets.requests.registry import editable, needed, request
from soundstage_replicas.services.google.drive.sheets.requests.sorting import sort
from soundstage_replicas.services.google.drive.sheets.shapes import stored
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

request("deleteFilterView")(partial(delete_mark, "filterView", "filterId"))


@request("setBasicFilter")
def set_basic_filter(book: Workbook, body: Json) -> None:
    sheet, spec = placed(book, _with_both_forms(stored("BasicFilter", needed(body, "filter"))))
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
    return {"filter": add_mark(book, "filterView", {"title": title, **_with_both_forms(needed(body, "filter"))})}


@request("updateFilterView")
def update_filter_view(book: Workbook, body: Json) -> None:
    fields = re.sub(r"\b(criteria|filterSpecs)\b(?![.(/])", "criteria,filterSpecs", body.get("fields", ""))
    update_mark(book, "filterView", _with_both_forms(needed(body, "filter")), fields)


@request("duplicateFilterView")
def duplicate_filter_view(book: Workbook, body: Json) -> Json:
    spec = objects.existing(book, "filterView", body.get("filterId"))["spec"]
    return {
        "filter": add_mark(book, "filterView", spec | {"filterViewId": 0, "title": f"Copy of {spec.get('title', '')}"})
    }


def _with_both_forms(spec: Json) -> Json:
    """`criteria` is the older one of `filterSpecs`."""
    if not all(it.isascii() and it.isdigit() and len(it) < 9 for it in spec.get("criteria", {})):
        raise invalid_argument("The keys of criteria must be indexes of columns.")
    older = [{"columnIndex": int(column), "filterCriteria": it} for column, it in spec.get("criteria", {}).items()]
    specs = spec.get("filterSpecs") or older
    criteria = {str(it.get("columnIndex", 0)): it.get("filterCriteria", {}) for it in specs}
    return spec | {"filterSpecs": specs, "criteria": criteria} if specs else spec
