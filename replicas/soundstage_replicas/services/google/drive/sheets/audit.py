"""What `task check` needs to know of spreadsheets."""

from collections.abc import Iterator

from soundstage_replicas.plugin import Json, Rows, Variation


def variations(rows: Rows, table: str, row: Json) -> Iterator[Variation]:
    if table != "drive_cells":
        return
    if type(row["value"]) in (int, float):
        advice = "Check its `value`, or its header under `row`"
        yield Variation("stray_fields", "holds another number", {"value": row["value"] + 1}, advice=advice)
    if row["formula"]:
        yield Variation("stray_fields", "has its result typed in", {"formula": None}, only_if_checked=True)
