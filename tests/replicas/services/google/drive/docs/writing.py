"""One document, and short ways to write requests and to read what Google's client gives back."""

from soundstage_replicas.services.google.drive.docs.conversion import WORD as WORD
from tests.replicas.services.google.drive.file_room import DOCUMENT, sdk_discovery

_TYPES = {"object": [dict], "array": [list], "string": [str], "integer": [int], "number": [int, float]}


def check_shape(value, schema):
    """Every key of a reply is in Google's schema, with its type."""
    schema = sdk_discovery("docs")["schemas"][schema["$ref"]] if "$ref" in schema else schema
    assert type(value) in _TYPES.get(schema["type"], [bool])
    assert value in schema.get("enum", [value])
    for key, it in value.items() if isinstance(value, dict) else ():
        check_shape(it, schema.get("additionalProperties") or schema["properties"][key])
    for it in value if isinstance(value, list) else ():
        check_shape(it, schema["items"])


def check_indexes(content, start=0):
    """Each element starts where the last one ended, and is as long as its text. Gives the end."""
    for element in content:
        assert element.get("startIndex", 0) == start
        for it in element.get("paragraph", {}).get("elements", ()):
            assert it.get("startIndex", 0) == start
            start += units(it["textRun"]["content"]) if "textRun" in it else 1
            assert it["endIndex"] == start
        start += "paragraph" not in element
        for row in element.get("table", {}).get("tableRows", ()):
            assert (row["startIndex"], len(row["tableCells"])) == (start, element["table"]["columns"])
            start += 1
            for cell in row["tableCells"]:
                assert cell["startIndex"] == start
                start = check_indexes(cell["content"], start + 1)
                assert cell["endIndex"] == start
            assert row["endIndex"] == start
        start += "table" in element
        assert element["endIndex"] == start
    assert content[-1]["paragraph"]["elements"][-1]["textRun"]["content"].endswith("\n")
    return start


def check_document(document):
    check_shape(document, {"$ref": "Document"})
    tabs = list(document.get("tabs", ()))
    for tab in tabs:
        tabs += tab.get("childTabs", ())
    for tab in [it["documentTab"] for it in tabs] or [document]:
        for segment in (
            tab["body"],
            *(it for key in ("headers", "footers", "footnotes") for it in tab.get(key, {}).values()),
        ):
            check_indexes(segment["content"])
    return document


def units(text):
    return len(text.encode("utf-16-le")) // 2


def outline(content):
    """The text of each paragraph, and each table as its rows."""
    return [
        "".join(it.get("textRun", {}).get("content", "*") for it in element["paragraph"]["elements"])[:-1]
        if "paragraph" in element
        else [
            ["/".join(map(str, outline(it["content"]))) for it in row["tableCells"]]
            for row in element["table"]["tableRows"]
        ]
        for element in content
        if "sectionBreak" not in element
    ]


def span(start, end, **more):
    return {"range": {"startIndex": start, "endIndex": end, **more}}


def insert(index, text, **more):
    place = {"endOfSegmentLocation": more} if index is None else {"location": {"index": index, **more}}
    return {"insertText": {**place, "text": text}}


def delete(start, end, **more):
    return {"deleteContentRange": span(start, end, **more)}


def replace(old, new, **criteria):
    return {"replaceAllText": {"containsText": {"text": old, **criteria}, "replaceText": new}}


def styled(start, end, fields=None, **style):
    return {"updateTextStyle": {**span(start, end), "textStyle": style, "fields": fields or ",".join(style)}}


def paragraph_style(start, end, **style):
    return {"updateParagraphStyle": {**span(start, end), "paragraphStyle": style, "fields": ",".join(style)}}


def bullets(start, end, preset="BULLET_DISC_CIRCLE_SQUARE"):
    return {"createParagraphBullets": {**span(start, end), "bulletPreset": preset}}


def cell(table, row=0, column=0):
    return {"tableCellLocation": {"tableStartLocation": {"index": table}, "rowIndex": row, "columnIndex": column}}


def cells(table, row, column, rows, columns):
    return {"tableRange": {**cell(table, row, column), "rowSpan": rows, "columnSpan": columns}}


class Doc:
    def __init__(self, drive, document_id):
        self.drive, self.id = drive, document_id

    @classmethod
    def uploaded(cls, drive, data, media_type="text/markdown"):
        return cls(drive, drive.create("Upload", DOCUMENT, data=data, media_type=media_type))

    def update(self, *requests, **body):
        reply = self.drive("documents.batchUpdate", documentId=self.id, body={"requests": requests, **body})
        check_shape(reply, {"$ref": "BatchUpdateDocumentResponse"})
        return [next(iter(it.values()), None) for it in reply["replies"]]

    def refusal(self, *requests, is_gap=False, **body):
        body = {"requests": requests, **body}
        error = self.drive.error("documents.batchUpdate", documentId=self.id, body=body, is_gap=is_gap)
        assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")
        return error["message"]

    def get(self, **arguments):
        return check_document(self.drive("documents.get", documentId=self.id, **arguments))

    def content(self):
        return self.get()["body"]["content"][1:]

    def outline(self):
        return outline(self.content())

    def runs(self, number=0):
        elements = self.content()[number]["paragraph"]["elements"]
        return [(it["textRun"]["content"], it["textRun"]["textStyle"]) for it in elements]

    def export(self, media_type):
        return self.drive("files.export", fileId=self.id, mimeType=media_type)
