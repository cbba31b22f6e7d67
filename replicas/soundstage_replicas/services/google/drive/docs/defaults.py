"""The styles of a new document, and the presets of lists."""

from collections.abc import Iterable

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs.model import MAX_LIST_LEVEL, Tab


def points(magnitude: float) -> Json:
    return {"magnitude": magnitude, "unit": "PT"} if magnitude else {"unit": "PT"}


def color(rgb: Iterable[int]) -> Json:
    levels = zip(("red", "green", "blue"), rgb, strict=True)
    return {"color": {"rgbColor": {name: round(it / 255, 8) for name, it in levels if it}}}


def _grey(level: float) -> Json:
    return {"foregroundColor": {"color": {"rgbColor": dict.fromkeys(("red", "green", "blue"), level)}}}


SIDES = "Left", "Right", "Top", "Bottom"
IMAGE_POINTS = 200  # the side of an image whose size nobody gave
LEFT_TO_RIGHT = {"direction": "LEFT_TO_RIGHT"}
LINK_STYLE: Json = {
    "underline": True,
    "foregroundColor": {"color": {"rgbColor": {"red": 0.06666667, "green": 0.33333334, "blue": 0.8}}},
}
CODE_STYLE = {"weightedFontFamily": {"fontFamily": "Roboto Mono", "weight": 400}}
SECTION_STYLE = {"columnSeparatorStyle": "NONE", "contentDirection": "LEFT_TO_RIGHT", "sectionType": "CONTINUOUS"}
ROW_STYLE = {"minRowHeight": points(0)}
COLUMN_STYLE = {"widthType": "EVENLY_DISTRIBUTED"}
CELL_STYLE: Json = {
    "rowSpan": 1,
    "columnSpan": 1,
    "backgroundColor": {},
    **{f"padding{it}": points(5) for it in SIDES},
    "contentAlignment": "TOP",
}
PAGE_STYLE: Json = {
    "background": {"color": {}},
    "pageNumberStart": 1,
    **{f"margin{it}": points(72) for it in SIDES},
    "pageSize": {"height": points(792), "width": points(612)},
    "marginHeader": points(36),
    "marginFooter": points(36),
    "useCustomHeaderFooterMargins": True,
    "documentFormat": {"documentMode": "PAGES"},
}

_ARIAL = {"weightedFontFamily": {"fontFamily": "Arial", "weight": 400}}
_NO_BORDER = {"color": {}, "width": points(0), "padding": points(0), "dashStyle": "SOLID"}
_NORMAL: Json = {
    "textStyle": {
        **dict.fromkeys(("bold", "italic", "underline", "strikethrough", "smallCaps"), False),
        "backgroundColor": {},
        "foregroundColor": {"color": {"rgbColor": {}}},
        "fontSize": points(11),
        **_ARIAL,
        "baselineOffset": "NONE",
    },
    "paragraphStyle": {
        "namedStyleType": "NORMAL_TEXT",
        "alignment": "START",
        "lineSpacing": 115,
        **LEFT_TO_RIGHT,
        "spacingMode": "COLLAPSE_LISTS",
        **dict.fromkeys(("spaceAbove", "spaceBelow", "indentFirstLine", "indentStart", "indentEnd"), points(0)),
        **{f"border{it}": _NO_BORDER for it in ("Between", *SIDES)},
        "keepLinesTogether": False,
        "keepWithNext": False,
        "avoidWidowAndOrphan": True,
        "shading": {"backgroundColor": {}},
        "pageBreakBefore": False,
    },
}


def _heading(size: int, above: int, below: int, text_style: Json) -> Json:
    spacing = {"spaceAbove": points(above), "spaceBelow": points(below)}
    keeping = {"keepLinesTogether": True, "keepWithNext": True, "pageBreakBefore": False}
    return {
        "textStyle": {**text_style, "fontSize": points(size)},
        "paragraphStyle": {"namedStyleType": "NORMAL_TEXT", **LEFT_TO_RIGHT, **spacing, **keeping},
    }


NAMED_STYLES: Json = {
    "NORMAL_TEXT": _NORMAL,
    "HEADING_1": _heading(20, 20, 6, {}),
    "HEADING_2": _heading(16, 18, 6, {"bold": False}),
    "HEADING_3": _heading(14, 16, 4, {"bold": False, **_grey(0.2627451)}),
    "HEADING_4": _heading(12, 14, 4, _grey(0.4)),
    "HEADING_5": _heading(11, 12, 4, _grey(0.4)),
    "HEADING_6": _heading(11, 12, 4, {"italic": True, **_grey(0.4)}),
    "TITLE": _heading(26, 0, 3, {}),
    "SUBTITLE": _heading(15, 0, 16, {"italic": False, **_grey(0.4), **_ARIAL}),
}


def inherited_text_style(tab: Tab, named_style: str) -> Json:
    styles = NAMED_STYLES | tab.named_styles
    return {**styles["NORMAL_TEXT"]["textStyle"], **styles[named_style]["textStyle"]}


BULLETS, NUMBERS, CHECKBOXES = "BULLET_DISC_CIRCLE_SQUARE", "NUMBERED_DECIMAL_ALPHA_ROMAN", "BULLET_CHECKBOX"
PRESETS_OF_TYPES = {"bullet": BULLETS, "number": NUMBERS, "checkbox": CHECKBOXES}

_SYMBOLS = {"DISC": "●", "CIRCLE": "○", "SQUARE": "■", "DIAMONDX": "❖", "ARROW3D": "➢", "ARROW": "➔"}
_SYMBOLS |= {"DIAMOND": "◆", "STAR": "★", "LEFTTRIANGLE": "◄", "HOLLOWDIAMOND": "◇"}
_GLYPH_TYPES = {"UPPERALPHA": "UPPER_ALPHA", "UPPERROMAN": "UPPER_ROMAN", "ZERODECIMAL": "ZERO_DECIMAL"}


def list_type(preset: str) -> str:
    return "checkbox" if preset == CHECKBOXES else "number" if preset.startswith("NUMBERED") else "bullet"


def list_indents(level: int) -> Json:
    return {"indentFirstLine": points(18 + 36 * level), "indentStart": points(36 + 36 * level)}


def glyph(preset: str, level: int) -> Json:
    """A preset's name lists its glyphs, which then repeat."""
    names = [it for it in preset.split("_")[1:] if it not in ("PARENS", "NESTED")]
    name = names[level % len(names)]
    if preset == CHECKBOXES:
        return {"glyphType": "GLYPH_TYPE_UNSPECIFIED", "glyphFormat": f"%{level}"}
    if name in _SYMBOLS:
        return {"glyphSymbol": _SYMBOLS[name], "glyphFormat": f"%{level}"}
    levels = range(level + 1) if preset.endswith("NESTED") else [level]
    ending = ")" if preset.endswith("PARENS") else "."
    return {"glyphType": _GLYPH_TYPES.get(name, name), "glyphFormat": "".join(f"%{it}{ending}" for it in levels)}


def nesting_levels(preset: str) -> list[Json]:
    glyphs = [glyph(preset, it) for it in range(MAX_LIST_LEVEL + 1)]
    return [
        {
            "bulletAlignment": "END" if "ROMAN" in it.get("glyphType", "") else "START",
            **it,
            **list_indents(level),
            "textStyle": {"underline": False},
            "startNumber": 1,
        }
        for level, it in enumerate(glyphs)
    ]
