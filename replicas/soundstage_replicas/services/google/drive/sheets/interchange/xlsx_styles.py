"""Between a CellFormat and the style of a cell in XLSX: openpyxl's when reading, and XlsxWriter's when writing."""

from typing import Any

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.sheets.formats.display import pattern_of, type_of
from soundstage_replicas.services.google.drive.sheets.interchange.xlsx_formulas import for_xml

_CHANNELS = ("red", "green", "blue")
_SIDES = ("top", "bottom", "left", "right")
# Each style of line, as openpyxl names it and XlsxWriter numbers it.
_LINES = {
    "SOLID": ("thin", 1),
    "SOLID_MEDIUM": ("medium", 2),
    "DASHED": ("dashed", 3),
    "DOTTED": ("dotted", 4),
    "SOLID_THICK": ("thick", 5),
    "DOUBLE": ("double", 6),
}
_LINE_STYLES = {name: style for style, (name, _) in _LINES.items()}
# Excel shows these two built-in formats in the reader's locale, whatever their stored patterns say.
_LOCAL_PATTERNS = {"mm-dd-yy": "M/d/yyyy", "m/d/yy h:mm": "M/d/yyyy H:mm"}


def cell_format(cell: Any, plain_font: Any) -> Json:
    """What sets an openpyxl cell apart from a plain one. Colours of the workbook's theme are left out."""
    pattern = _LOCAL_PATTERNS.get(cell.number_format, cell.number_format or "General")
    alignment = cell.alignment
    return _stated(
        numberFormat=pattern.lower() != "general" and {"type": type_of(pattern), "pattern": pattern},
        backgroundColor=getattr(cell.fill, "patternType", None) == "solid" and _colour(cell.fill.fgColor),
        borders=_stated(**{it: _border(getattr(cell.border, it)) for it in _SIDES}),
        horizontalAlignment=alignment.horizontal in ("left", "center", "right") and alignment.horizontal.upper(),
        verticalAlignment={"top": "TOP", "center": "MIDDLE"}.get(alignment.vertical),
        wrapStrategy=alignment.wrap_text and "WRAP",
        textFormat=_text_format(cell.font, plain_font),
    )


def writer_style(format: Json) -> Json:
    """The properties of an XlsxWriter format."""
    text = format.get("textFormat", {})
    style = _stated(
        num_format=for_xml(pattern_of(format.get("numberFormat"))),
        bg_color=_hex(format, "backgroundColor"),
        align=format.get("horizontalAlignment", "").lower(),
        valign={"TOP": "top", "MIDDLE": "vcenter"}.get(format.get("verticalAlignment", "")),
        text_wrap=format.get("wrapStrategy") in ("WRAP", "LEGACY_WRAP"),
        font_color=_hex(text, "foregroundColor"),
        font_name=for_xml(text.get("fontFamily", "")),
        font_size=text.get("fontSize"),
        bold=text.get("bold"),
        italic=text.get("italic"),
        underline=text.get("underline") and 1,
        font_strikeout=text.get("strikethrough"),
    )
    for side in _SIDES:
        border = format.get("borders", {}).get(side, {})
        if border.get("style") in _LINES:
            style |= _stated(**{side: _LINES[border["style"]][1], f"{side}_color": _hex(border, "color")})
    return style


def _stated(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def _text_format(font: Any, plain: Any) -> Json:
    return _stated(
        foregroundColor=font.color != plain.color and _colour(font.color),
        fontFamily=font.name != plain.name and font.name,
        fontSize=font.size != plain.size and round(font.size or 0),
        bold=font.bold,
        italic=font.italic,
        strikethrough=font.strike,
        underline=bool(font.underline),
    )


def _border(side: Any) -> Json:
    if side is None or not side.style:
        return {}
    return _stated(style=_LINE_STYLES.get(side.style, "SOLID"), color=_colour(side.color))


def _colour(colour: Any) -> Json:
    if colour is None or colour.type != "rgb":
        return {}
    return {name: level / 255 for name, level in zip(_CHANNELS, bytes.fromhex(colour.rgb[-6:]), strict=True)}


def _hex(holder: Json, name: str) -> str | None:
    colour = holder.get(f"{name}Style", {}).get("rgbColor", holder.get(name))
    if colour is None:
        return None
    return "#" + bytes(round(255 * min(max(colour.get(it, 0), 0), 1)) for it in _CHANNELS).hex().upper()
