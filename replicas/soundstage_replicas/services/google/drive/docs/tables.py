"""What the rows of documents mean to people."""

from collections.abc import Callable, Mapping
from typing import Any

from soundstage_replicas.plugin import Derived, Display, Flaw, Json, Label, Rows, Semantics
from soundstage_replicas.services.google.drive.docs.outline import has_hidden_text, surroundings
from soundstage_replicas.services.google.drive.docs.outline import text_of as text_of
from soundstage_replicas.services.google.drive.kinds import file_name

BOOKKEEPING = {
    "drive_document_revisions",
    "drive_tabs.segment_ids",
    *(f"drive_paragraphs.{it}" for it in ("segment_id", "position", "layout")),
}
BOOKKEEPING_ROWS: dict[str, Callable[[Mapping[str, Any]], bool]] = {
    "drive_paragraphs": lambda row: (
        not ((row["text"] or "").strip() or row["objects"] or _says_something(_formats(row)))
    )
}
STAMPS: set[str] = set()
# Those that `text_of` reads, each with its column for the file's id.
TEXT_TABLES = {"drive_paragraphs": "file_id", "drive_tabs": "file_id"}

_IN_FILE = [("file_id", "drive_files")]
_FILE = {"file": Derived(("file_id",), file_name, is_in_diff=True)}
_IN_DOCUMENT = {"file_id": Label.place("document", "in {}")}


def _formats(row: Mapping[str, Any]) -> list[Json]:
    """`task check` tries other values in a column, of any shape."""
    return [it for it in row["formats"] or () if isinstance(it, dict)]


def _says_something(formats: list[Json]) -> bool:
    return any("link" in it or "weightedFontFamily" in it for it in formats)


def _texts_in(style: str) -> Derived:
    return Derived(
        ("formats",), lambda rows, row: [it.get("text", row["text"]) for it in _formats(row) if it.get(style)]
    )


def _tab_title(rows: Rows, row: Json) -> str | None:
    tab = rows.get("drive_tabs", row["file_id"], row["tab_id"])
    return tab["title"] if tab else None


def _links(rows: Rows, row: Json) -> list[str]:
    return list(dict.fromkeys(url for it in _formats(row) if (url := it.get("link", {}).get("url"))))


SEMANTICS = {
    "drive_paragraphs": Semantics(
        text=("text",),
        derived={
            **_FILE,
            "heading": Derived((), lambda rows, row: surroundings(rows, row).heading),
            "document": Derived(("text",), lambda rows, row: text_of(rows, row["file_id"], as_seen=True)),
            "tab": Derived((), _tab_title),
            "header": Derived((), lambda rows, row: surroundings(rows, row).header),
            "row": Derived(("text",), lambda rows, row: surroundings(rows, row).row),
            "bold": _texts_in("bold"),
            "italic": _texts_in("italic"),
            "links": Derived(("formats",), _links),
        },
        summary=("style", "list_type"),
        inside=_IN_FILE,
        is_part=True,
        flaws=[Flaw("spoilt", "some of it is struck out or cannot be read", has_hidden_text, ("formats",))],
    ),
    "drive_tabs": Semantics(text=("title",), derived=_FILE, inside=_IN_FILE, is_part=True),
    "drive_document_objects": Semantics(
        text=("name",), derived=_FILE, summary=("kind",), inside=_IN_FILE, is_part=True
    ),
}

DISPLAYS = {
    "drive_paragraphs": Display(
        noun="paragraph",
        kinds={"list_type": "list item"},
        body="text",
        labels={
            **_IN_DOCUMENT,
            "style": Label("style", read=lambda rows, value: str(value).replace("_", " ").lower()),
            "heading": Label("heading", "under {}"),
            "header": Label("column", "in the column {}"),
            "formats": Label("formatting"),
            "objects": Label("images and breaks"),
        },
        aliases={"file": "file_id"},
    ),
    "drive_tabs": Display(noun="tab", title="title", labels=_IN_DOCUMENT, aliases={"file": "file_id"}),
    "drive_document_objects": Display(
        noun="section",
        kinds={"name": "named range", "rows": "table"},
        title="name",
        labels={**_IN_DOCUMENT, "rows": Label("rows", "with {} rows"), "columns": Label("columns", "with {} columns")},
        aliases={"file": "file_id"},
    ),
}
