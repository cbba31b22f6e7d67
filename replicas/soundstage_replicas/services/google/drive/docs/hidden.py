"""The pieces of a paragraph that a person cannot read."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.legibility import BLACK, HIDDEN, WHITE, is_legible


def legible_text(paragraph: Json, tab: Json, cell: Json) -> str:
    """`cell` is the style of the table's cell that it is in, or is empty."""
    return "".join(text if is_read or not text.strip() else HIDDEN for text, is_read in _pieces(paragraph, tab, cell))


def _pieces(paragraph: Json, tab: Json, cell: Json) -> Iterator[tuple[str, bool]]:
    named = [tab["named_styles"].get(it, {}) for it in (paragraph["style"], "NORMAL_TEXT")]
    shades = [it.get("shading", {}) for it in (paragraph["paragraph_style"], named[0].get("paragraphStyle", {}))]
    page = tab["page_style"].get("background", {}).get("color", {})
    text, start = paragraph["text"], 0
    runs: list[tuple[int, Json]] = [*paragraph["layout"].get("runs", ()), (len(text), {})]
    for length, mark in runs:
        styles = [mark.get("style", {}), *(it.get("textStyle", {}) for it in named)]
        ink = _first_color([it.get("foregroundColor", {}) for it in styles], BLACK)
        paper = _first_color([*(it.get("backgroundColor", {}) for it in (*styles, *shades, cell)), page], WHITE)
        points = next((it["fontSize"].get("magnitude") for it in styles if "fontSize" in it), None)
        is_struck = next((it["strikethrough"] for it in styles if "strikethrough" in it), False)
        yield text[start : start + length], is_legible(ink, paper, points, is_struck=is_struck)
        start += length


def _first_color(layers: list[Json], otherwise: Json) -> Json:
    """Each is an OptionalColor, which is transparent if it is empty."""
    return next((it["color"].get("rgbColor", BLACK) for it in layers if "color" in it), otherwise)
