"""Loading a document, and saving what has changed in it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import nullcontext

from soundstage_replicas.plugin import Database, Ids, Json, Row
from soundstage_replicas.services.google.drive.docs.model import Document, Segment, Tab, new_id
from soundstage_replicas.services.google.drive.docs.storage import objects, paragraphs
from soundstage_replicas.services.google.drive.docs.storage.matching import match

# Between the positions of paragraphs: at the end of a segment, after one in the middle, and once room had to be made.
_WIDE_STEP, _STEP, _LEAST_STEP = 2**32, 2**20, 2**10


class Stored:
    """The rows of one file, and the `document` that they hold, which has no tabs if the file is not started."""

    def __init__(self, db: Database, file_id: str) -> None:
        self._db, self._file_id = db, file_id
        self._tabs = {it["id"]: it for it in db.select("drive_tabs", "WHERE file_id = ? ORDER BY number", file_id)}
        self._objects = {it["id"]: it for it in db.find("drive_document_objects", file_id=file_id)}
        self._paragraphs: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in db.select("drive_paragraphs", "WHERE file_id = ? ORDER BY segment_id, position, rowid", file_id):
            self._paragraphs[row["tab_id"]][row["segment_id"]].append(row)
        self.document = Document([self._tab(it) for it in self._tabs.values()])

    def _tab(self, row: Row) -> Tab:
        tab = Tab(row["id"], row["title"], row["parent_id"], row["icon"], row["page_style"], row["named_styles"])
        tab.segment_ids = dict(row["segment_ids"])
        tab.segments |= {id: paragraphs.segment_of(rows) for id, rows in self._paragraphs[tab.id].items()}
        named = (it for it in self._objects.values() if (it["kind"], it["tab_id"]) == ("named_range", tab.id))
        tab.ranges = {it["id"]: it["name"] for it in named}
        return tab

    def save(self, document: Document, ids: Ids) -> bool:
        """Make the rows hold that document, and say whether any was written. Call it once."""
        document.check_size()
        written = len(self._db.statements)
        self._save_tabs(document)
        for tab in document.tabs:
            objects.give_ids(tab, self._objects.values(), ids)
            for segment_id, segment in tab.segments.items():
                place = {"tab_id": tab.id, "segment_id": segment_id, "place": segment.place}
                self._save_segment(segment, self._paragraphs[tab.id].pop(segment_id, []), place, ids)
        for row in (it for segments in self._paragraphs.values() for rows in segments.values() for it in rows):
            self._db.delete(row)
        self._save_objects(document)
        if len(self._db.statements) == written:
            return False
        if revision := self._db.get("drive_document_revisions", self._file_id):
            self._db.update(revision, number=revision["number"] + 1)
        else:
            self._db.insert("drive_document_revisions", file_id=self._file_id, number=1)
        return True

    def _save_tabs(self, document: Document) -> None:
        for tab in document.tabs:
            columns = {"id": tab.id, "title": tab.title, "parent_id": tab.parent_id, "icon": tab.icon}
            styles = {"page_style": tab.page_style, "named_styles": tab.named_styles, "segment_ids": tab.segment_ids}
            number = [it.id for it in document.children(tab.parent_id)].index(tab.id)
            old = self._tabs.pop(tab.id, None)
            follows = ["number"] * (not tab.is_moved or bool(old and old["parent_id"] != tab.parent_id))
            self._write("drive_tabs", old, {**columns, **styles, "number": number}, follows)
        for row in self._tabs.values():
            self._db.delete(row)

    def _save_segment(self, segment: Segment, old: list[Row], place: Json, ids: Ids) -> None:
        new = list(paragraphs.rows_of(segment))
        pairs = match(*paragraphs.items(old, new))
        for index in sorted(set(range(len(old))) - set(pairs.values())):
            self._db.delete(old[index])
        kept = [old[pairs[it]] if it in pairs else None for it in range(len(new))]
        positions = _positions([it["position"] if it else None for it in kept])
        for row, (_, columns), position in zip(kept, new, positions, strict=True):
            columns["position"] = position
            if row:
                self._write("drive_paragraphs", row, columns, paragraphs.consequences(row, columns))
            else:
                self._write("drive_paragraphs", None, {"id": new_id(ids), **place, **columns})

    def _save_objects(self, document: Document) -> None:
        for columns in (it for tab in document.tabs for it in objects.rows_of(tab)):
            old = self._objects.pop(columns["id"], None)
            self._write("drive_document_objects", old, columns, objects.consequences(old, columns) if old else ())
        tabs = {it.id: it for it in document.tabs}
        for row in self._objects.values():
            went_with_more = row["tab_id"] not in tabs or row["id"] in tabs[row["tab_id"]].ranges
            with self._db.automatic() if went_with_more else nullcontext():
                self._db.delete(row)

    def _write(self, table: str, old: Row | None, columns: Json, automatic: Collection[str] = ()) -> None:
        if old is None:
            self._db.insert(table, file_id=self._file_id, **columns)
            return
        changed = {name: it for name, it in columns.items() if old[name] != it}
        if asked := {name: it for name, it in changed.items() if name not in automatic}:
            self._db.update(old, **asked)
        if following := {name: it for name, it in changed.items() if name in automatic}:
            with self._db.automatic():
                self._db.update(old, **following)


def _positions(known: Sequence[int | None]) -> list[int]:
    """Fill in those of new paragraphs. Where there is no room, the next few paragraphs move too."""
    positions: list[int] = []
    waiting, is_crowded = 0, False
    for position in known:
        last = positions[-1] if positions else 0
        step = 0 if position is None else min((position - last) // (waiting + 1), _STEP)
        if position is None or step < (_LEAST_STEP if is_crowded else 1):
            waiting, is_crowded = waiting + 1, is_crowded or position is not None
        else:
            positions += [*(last + step * (it + 1) for it in range(waiting)), position]
            waiting, is_crowded = 0, False
    last = positions[-1] if positions else 0
    return positions + [last + _WIDE_STEP * (it + 1) for it in range(waiting)]
