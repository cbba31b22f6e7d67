"""Requests about charts, which are kept and given back, but never drawn."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import Lacking, invalid_argument
from soundstage_replicas.services.google.common.messages import refuse_others
from soundstage_replicas.services.google.drive.sheets import objects, ranges
from soundstage_replicas.services.google.drive.sheets.grid import Sheet
from soundstage_replicas.services.google.drive.sheets.requests.registry import needed, request
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES, mapped, masked, stored
from soundstage_replicas.services.google.drive.sheets.views import object_view
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

_SIZE: Json = {"widthPixels": 600, "heightPixels": 371}


@request("addChart")
def add_chart(book: Workbook, body: Json) -> Json:
    given = needed(body, "chart")
    sheet, position = _position(book, needed(given, "position"))
    chart = stored("EmbeddedChart", given) | {"spec": _spec(book, given), "position": position}
    return {"chart": object_view(book, objects.add(book, "chart", sheet, chart))}


@request("deleteEmbeddedObject")
def delete_chart(book: Workbook, body: Json) -> None:
    book.db.delete(objects.existing(book, "chart", body.get("objectId")))


@request("updateChartSpec")
def update_chart_spec(book: Workbook, body: Json) -> None:
    record = objects.existing(book, "chart", body.get("chartId"))
    book.db.update(record, spec=record["spec"] | {"spec": _spec(book, body)})


@request("updateEmbeddedObjectPosition")
def update_position(book: Workbook, body: Json) -> Json:
    record, given = objects.existing(book, "chart", body.get("objectId")), needed(body, "newPosition")
    if "overlayPosition" in given:
        paths, old = TYPES.mask("OverlayPosition", body.get("fields")), record["spec"]["position"]["overlayPosition"]
        given = {"overlayPosition": masked("OverlayPosition", old, given["overlayPosition"], paths)}
    sheet, position = _position(book, given)
    record = book.db.update(record, sheet_key=sheet.key, spec=record["spec"] | {"position": position})
    return {"position": object_view(book, record)["position"]}


@request("updateEmbeddedObjectBorder")
def update_border(book: Workbook, body: Json) -> None:
    record, paths = (
        objects.existing(book, "chart", body.get("objectId")),
        TYPES.mask("EmbeddedObjectBorder", body.get("fields")),
    )
    border = masked("EmbeddedObjectBorder", record["spec"].get("border", {}), body.get("border", {}), paths)
    book.db.update(record, spec=record["spec"] | {"border": border})


def _spec(book: Workbook, holder: Json) -> Json:
    def check(kind: str, fields: Json) -> Json:
        if kind == "GridRange":
            ranges.located(book, fields)
        return fields

    spec = stored("ChartSpec", needed(holder, "spec"))
    refuse_others(spec, spec.keys() - {"dataSourceChartProperties"}, "spec")
    if sum(name.endswith("Chart") for name in spec) != 1:
        raise invalid_argument("Exactly one kind of chart must be set.")
    return dict(mapped("ChartSpec", spec, check))


def _position(book: Workbook, given: Json) -> tuple[Sheet, Json]:
    if "overlayPosition" not in given:
        raise Lacking("A chart on a sheet of its own")
    overlay = _SIZE | stored("OverlayPosition", given["overlayPosition"])
    return ranges.cell_at(book, overlay.get("anchorCell")).sheet, {"overlayPosition": overlay}
