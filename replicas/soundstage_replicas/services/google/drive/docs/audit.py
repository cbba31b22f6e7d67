"""What `task check` needs to know of documents."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Json, Rows, Variation


def variations(rows: Rows, table: str, row: Json) -> Iterator[Variation]:
    if table != "drive_paragraphs":
        return
    style = "HEADING_1" if row["style"] == "NORMAL_TEXT" else "NORMAL_TEXT"
    yield Variation("stray_fields", "has another style", {"style": style}, only_if_checked=True)
    if row["formats"]:
        yield Variation("stray_fields", "is plain text", {"formats": []}, only_if_checked=True)
    if row["list_type"]:
        plain = {"list_type": None, "list_level": None}
        yield Variation("stray_fields", "is in no list", plain, only_if_checked=True)
