"""A document as the API gives it."""

from collections import defaultdict

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.drive.docs import defaults
from soundstage_replicas.services.google.drive.docs.blocks import (
    Block,
    Paragraph,
    Run,
    Section,
    Table,
    blocks_of,
    by_style,
    objects_in,
)
from soundstage_replicas.services.google.drive.docs.model import Document, Tab


def tabs(document: Document, parent_id: str | None = None) -> list[Json]:
    found = []
    for tab in document.children(parent_id):
        resource: Json = {"tabProperties": tab_properties(document, tab), "documentTab": TabResource(tab).whole()}
        children = tabs(document, tab.id)
        found.append(resource | {"childTabs": children} if children else resource)
    return found


def tab_properties(document: Document, tab: Tab) -> Json:
    index = [it.id for it in document.children(tab.parent_id)].index(tab.id)
    depth = next(depth for it, depth in document.walk() if it is tab)
    optional = {"parentTabId": tab.parent_id, "nestingLevel": depth, "iconEmoji": tab.icon}
    return {"tabId": tab.id, "title": tab.title, "index": index, **_without_empty(optional)}


class TabResource:
    """With `is_legacy`, it is in the form from before there were tabs, which names none."""

    def __init__(self, tab: Tab, *, is_legacy: bool = False) -> None:
        self._tab, self._is_legacy = tab, is_legacy
        self._lists: Json = {}
        self._images: Json = {}
        self._footnotes = {it["id"]: str(n) for n, (_, it) in enumerate(objects_in(tab.body, "footnote"), 1)}

    def whole(self) -> Json:
        tab, found = self._tab, defaultdict[str, Json](dict)
        for id, segment in tab.segments.items():
            content = {"content": self._blocks(blocks_of(segment))}
            if id:
                found[f"{segment.place}s"][id] = {f"{segment.place}Id": id, **content}
            else:
                found["body"] = content
        styles = [{"namedStyleType": name, **it} for name, it in (defaults.NAMED_STYLES | tab.named_styles).items()]
        return {
            **found,
            "documentStyle": defaults.PAGE_STYLE | tab.segment_ids | tab.page_style,
            "namedStyles": {"styles": styles},
            **_without_empty({"lists": self._lists, "namedRanges": self._ranges(), "inlineObjects": self._images}),
        }

    def _ranges(self) -> Json:
        found: Json = {}
        tab_id = None if self._is_legacy else self._tab.id
        segments = self._tab.segments.items() if self._tab.ranges else ()
        pieces = {segment_id: it.range_pieces(0, len(it)) for segment_id, it in segments}
        for id, name in self._tab.ranges.items():
            ranges = [
                _without_empty({"segmentId": segment_id, "startIndex": start, "endIndex": end, "tabId": tab_id})
                for segment_id, in_segment in pieces.items()
                for start, end in in_segment.get(id, ())
            ]
            same = found.setdefault(name, {"name": name, "namedRanges": []})
            same["namedRanges"].append({"namedRangeId": id, "name": name, "ranges": ranges})
        return found

    def _blocks(self, blocks: list[Block]) -> list[Json]:
        return [_between(it.start, it.end) | self._block(it) for it in blocks]

    def _block(self, block: Block) -> Json:
        if isinstance(block, Section):
            return {"sectionBreak": {"sectionStyle": defaults.SECTION_STYLE | block.mark.props}}
        return {"table": self._table(block)} if isinstance(block, Table) else {"paragraph": self._paragraph(block)}

    def _table(self, table: Table) -> Json:
        rows = [
            {
                **_between(row.start, row.end),
                "tableCells": [
                    _between(it.start, it.end)
                    | {"content": self._blocks(it.blocks), "tableCellStyle": defaults.CELL_STYLE | it.mark.props}
                    for it in row.cells
                ],
                "tableRowStyle": defaults.ROW_STYLE | row.mark.props,
            }
            for row in table.rows
        ]
        columns = [defaults.COLUMN_STYLE | it for it in table.mark.props["columns"]]
        style = {"tableColumnProperties": columns}
        return {"rows": len(rows), "columns": len(columns), "tableRows": rows, "tableStyle": style}

    def _paragraph(self, paragraph: Paragraph) -> Json:
        mark, bullet = paragraph.mark, paragraph.bullet
        runs = by_style([*paragraph.runs, Run(paragraph.end - 1, paragraph.end, "\n", mark)])
        style: Json = {"namedStyleType": paragraph.style, **defaults.LEFT_TO_RIGHT}
        if paragraph.style != "NORMAL_TEXT":
            style["headingId"] = f"h.{mark.id}"
        style |= (defaults.list_indents(bullet["level"]) if bullet else {}) | mark.props
        found: Json = {"elements": [_between(it.start, it.end) | self._run(it) for it in runs], "paragraphStyle": style}
        if style.pop("bullet", None) and bullet:
            if bullet["listId"] not in self._lists:
                levels = defaults.nesting_levels(bullet["preset"])
                self._lists[bullet["listId"]] = {"listProperties": {"nestingLevels": levels}}
            place = _without_empty({"listId": bullet["listId"], "nestingLevel": bullet["level"]})
            found["bullet"] = place | {"textStyle": mark.style | {"underline": False}}
        return found

    def _run(self, run: Run) -> Json:
        props, style = run.mark.props, {"textStyle": self._text_style(run.mark.style)}
        match run.kind:
            case None:
                return {"textRun": {"content": run.text, **style}}
            case "image":
                self._images[props["id"]] = _image(props)
                return {"inlineObjectElement": {"inlineObjectId": props["id"], **style}}
            case "footnote":
                number = self._footnotes[props["id"]]
                return {"footnoteReference": {"footnoteId": props["id"], "footnoteNumber": number, **style}}
            case "person":
                person = {"name": props["email"], "email": props["email"]}
                return {"person": {"personId": props["id"], "personProperties": person, **style}}
        return {{"page_break": "pageBreak", "rule": "horizontalRule"}[run.kind]: style}

    def _text_style(self, style: Json) -> Json:
        for kind in ("heading", "bookmark") if self._is_legacy and "link" in style else ():
            if style["link"].get(kind, {}).get("tabId") == self._tab.id:
                return style | {"link": {f"{kind}Id": style["link"][kind].get("id", "")}}
        return style


def _image(props: Json) -> Json:
    embedded = {
        "imageProperties": {"contentUri": props["uri"], "sourceUri": props["uri"], "cropProperties": {}},
        **_without_empty({"description": props.get("description")}),
        "size": {it: defaults.points(props[it]) for it in ("height", "width")},
        **{f"margin{it}": defaults.points(9) for it in defaults.SIDES},
    }
    return {"objectId": props["id"], "inlineObjectProperties": {"embeddedObject": embedded}}


def _between(start: int, end: int) -> Json:
    return {"startIndex": start, "endIndex": end} if start else {"endIndex": end}


def _without_empty(values: Json) -> Json:
    return {name: it for name, it in values.items() if it}
