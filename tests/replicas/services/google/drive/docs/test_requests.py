"""Each kind of request, through Google's client."""

from tests.replicas.services.google.drive.docs.writing import (
    Doc,
    bullets,
    cell,
    cells,
    check_document,
    delete,
    insert,
    outline,
    paragraph_style,
    replace,
    span,
    styled,
)
from tests.replicas.services.google.drive.file_room import CY

BOLD = {"bold": True}
AT_END = {"endOfSegmentLocation": {}}


def test_a_new_document_has_both_forms_and_a_get_has_one(drive):
    created = check_document(drive("documents.create", body={}))
    doc = Doc(drive, created["documentId"])
    assert (created["title"], created["tabs"][0]["tabProperties"]["tabId"]) == ("Untitled document", "t.0")
    assert doc.get() | doc.get(includeTabsContent=True) == created
    assert ("tabs" in doc.get(), "body" in doc.get(includeTabsContent=True)) == (False, False)
    masked = drive("documents.get", documentId=doc.id, fields="body.content(endIndex)")
    assert masked == {"body": {"content": [{"endIndex": 1}, {"endIndex": 2}]}}
    assert "legacy" in drive.refusal("documents.get", documentId=doc.id, includeTabsContent=True, fields="body")[1]


def test_a_refused_batch_names_its_request_and_changes_nothing(doc):
    doc.update(insert(1, "a😀b"))
    refused = {
        "Index 9 must be less than the end index of the referenced segment, 7.": insert(9, "x"),
        "cannot be within a grapheme cluster": insert(4, "x"),
        "inside the bounds of an existing paragraph": insert(0, "x"),
        "Segment with ID kix.no was not found": insert(1, "x", segmentId="kix.no"),
        "newline character at the end of the segment": delete(1, 7),
        "first section break": delete(0, 2),
        "Invalid deletion range": delete(1, 4),
        "Invalid field: loud": styled(1, 2, "loud"),
        "Links must include at least one type": styled(1, 2, link={}),
        "dimension unit: UNIT_UNSPECIFIED": paragraph_style(1, 2, borderTop={"width": {"magnitude": 1, "unit": "PT"}}),
        "between 0.0 and 1.0": styled(1, 2, foregroundColor={"color": {"rgbColor": {"red": 255}}}),
        "Invalid regular expression": replace("(", "", searchByRegex=True),
        "at most 1,020,000 characters": replace("[a-z]", "x" * 400_000, searchByRegex=True),
        "at most 100 columns": {"insertTable": {"rows": 2**30, "columns": 2**30, **AT_END}},
        "table start location is invalid": {"deleteTableRow": cell(1)},
        "only tab": {"deleteTab": {"tabId": "t.0"}},
    }
    for words, request in refused.items():
        message = doc.refusal(insert(1, "z"), request)
        assert message.startswith(f"Invalid requests[1].{next(iter(request))}: ") and words in message
    assert doc.refusal({}) == "Invalid requests[0]: No request set."
    assert "20,000 paragraphs" in doc.refusal(insert(1, "\n" * 20_000))
    assert "10,000 requests" in doc.refusal(*[{}] * 10_001)
    assert "insertDate" in doc.refusal(insert(1, "z"), {"insertDate": AT_END}, is_gap=True)
    assert doc.outline() == ["a😀b"]


def test_a_revision_follows_the_content_and_only_editors_see_it(doc, drive):
    first = doc.get()["revisionId"]
    drive.share(doc.id, CY)
    doc.update(replace("nothing", "x"))
    doc.update(insert(1, "a"), writeControl={"requiredRevisionId": first})
    assert "does not match" in doc.refusal(insert(1, "b"), writeControl={"requiredRevisionId": first})
    doc.refusal(insert(1, "b"), writeControl={"targetRevisionId": first}, is_gap=True)
    doc.update(insert(1, "c"), writeControl={"targetRevisionId": doc.get()["revisionId"]})
    assert "revisionId" not in Doc(drive.as_user("cy"), doc.id).get()


def test_replacing_keeps_the_style_and_takes_patterns(doc):
    doc.update(insert(1, "Hi {{name}}, İ ÉTÉ\n😀 order 12 and 345\n" + "a" * 5000), styled(4, 6, bold=True))
    requests = replace("{{NAME}}", "Bo"), replace("été", "x"), replace(r"\d+", "$1", searchByRegex=True)
    counts = doc.update(*requests, replace("(a+)+b", "", searchByRegex=True), replace("aa", ""), replace("$1\n", "end"))
    assert [it.get("occurrencesChanged") for it in counts] == [1, 1, 2, None, 2500, 1]
    assert doc.runs() == [("Hi ", {}), ("Bo", BOLD), (", İ x\n", {})]
    assert doc.outline()[1:] == ["😀 order $1 and end"]


def test_a_link_has_its_look_and_is_not_extended(doc):
    doc.update(insert(1, "ab\ncd"), styled(2, 6, link={"url": "https://a.example"}), insert(6, "e"))
    assert [text for text, _ in doc.runs(0) + doc.runs(1)] == ["a", "b", "\n", "cd", "e\n"]
    doc.update(styled(5, 6, link={"url": "https://b.example"}))
    (text, style), rest = doc.runs(1)
    assert (text, style["link"], style["underline"], rest[1]) == ("cd", {"url": "https://b.example"}, True, {})
    doc.update(styled(1, 7, "link,bold", bold=False))
    assert doc.runs(0) + doc.runs(1) == [("ab\n", {}), ("cde\n", {})]


def test_a_heading_keeps_its_id_and_its_style(doc):
    def styles():
        return [it["paragraph"]["paragraphStyle"] for it in doc.content()]

    doc.update(insert(1, "Plan\nText"), paragraph_style(1, 2, namedStyleType="HEADING_1", alignment="CENTER"))
    heading, plain = styles()
    doc.update(insert(5, "\nNew"), insert(1, "Our "))
    assert styles()[::2] == [heading, plain] and styles()[1]["headingId"] != heading["headingId"]
    doc.update(delete(9, 14))
    assert (doc.outline(), styles()) == (["Our PlanText"], [heading])
    doc.update(styled(1, 2, link={"headingId": heading["headingId"]}))
    assert doc.runs()[0][1]["link"] == {"headingId": heading["headingId"]}


def test_lists_nest_go_on_and_end(doc):
    numbers = "NUMBERED_DECIMAL_NESTED"
    doc.update(insert(1, "a\n\t\tb\nc\nd"), bullets(1, 6, numbers), bullets(5, 6, numbers), bullets(7, 8))
    a, b, c, d = (it["paragraph"]["bullet"] for it in doc.content())
    assert a["listId"] == b["listId"] == c["listId"] != d["listId"] and b["nestingLevel"] == 2
    assert doc.get()["lists"][a["listId"]]["listProperties"]["nestingLevels"][1]["glyphFormat"] == "%0.%1."
    doc.update({"deleteParagraphBullets": span(3, 4)})
    b = doc.content()[1]["paragraph"]
    assert ("bullet" in b, b["paragraphStyle"]["indentStart"]["magnitude"]) == (False, 108)


def test_tables_grow_merge_and_shrink(doc):
    def table():
        return doc.content()[1]["table"]

    filling = (insert(index, text) for index, text in ((12, "d"), (10, "c"), (7, "b"), (5, "a")))
    doc.update({"insertTable": {"rows": 2, "columns": 2, **AT_END}}, *filling)
    doc.update({"insertTableRow": cell(2, 1)}, {"insertTableColumn": {**cell(2, 0, 1), "insertRight": True}})
    assert doc.outline() == ["", [["a", "b", ""], ["", "", ""], ["c", "d", ""]], ""]
    doc.update({"mergeTableCells": cells(2, 0, 0, 2, 2)})
    assert "rectangular" in doc.refusal({"mergeTableCells": cells(2, 1, 1, 2, 2)})
    doc.update({"insertTableRow": {**cell(2, 0, 2), "insertBelow": True}}, {"deleteTableRow": cell(2, 0, 2)})
    style = table()["tableRows"][0]["tableCells"][0]["tableCellStyle"]
    assert (doc.outline()[1][0][0], style["rowSpan"], style["columnSpan"]) == ("a/b", 2, 2)
    start, border = {"tableStartLocation": {"index": 2}}, {"width": {"magnitude": 2, "unit": "PT"}, "dashStyle": "DOT"}
    width = {"widthType": "FIXED_WIDTH", "width": {"magnitude": 90, "unit": "PT"}}
    doc.update(
        {"unmergeTableCells": cells(2, 0, 0, 1, 1)},
        {"deleteTableColumn": cell(2, 0, 2)},
        {"pinTableHeaderRows": {**start, "pinnedHeaderRowsCount": 1}},
        {"updateTableCellStyle": {**cells(2, 2, 0, 1, 1), "tableCellStyle": {"borderRight": border}, "fields": "*"}},
        {"updateTableRowStyle": {**start, "tableRowStyle": {"preventOverflow": True}, "fields": "preventOverflow"}},
        {"updateTableColumnProperties": {**start, "columnIndices": [1], "tableColumnProperties": width, "fields": "*"}},
    )
    rows, columns = table()["tableRows"], table()["tableStyle"]["tableColumnProperties"]
    assert [it["tableRowStyle"].get("tableHeader") for it in rows if it["tableRowStyle"]["preventOverflow"]] == [
        True,
        None,
        None,
    ]
    assert (rows[2]["tableCells"][1]["tableCellStyle"]["borderLeft"], columns[1]) == (border, width)
    assert "Invalid deletion range" in doc.refusal(delete(1, 2))
    doc.update({"deleteTableColumn": cell(2)}, {"deleteTableColumn": cell(2)})
    assert doc.outline() == ["", ""]


def test_a_named_range_moves_with_its_text(doc):
    def ranges():
        found = (it for same in doc.get().get("namedRanges", {}).values() for it in same["namedRanges"])
        return [(it["name"], *part.values()) for it in found for part in it["ranges"]]

    doc.update(
        insert(1, "Dear NAME, bye"),
        *({"createNamedRange": {"name": name, **span(*at)}} for name, at in (("who", (6, 10)), ("end", (12, 15)))),
    )
    doc.update(insert(10, "!"), insert(8, "\n"), insert(6, "Dr "))
    assert ranges() == [("who", 9, 14), ("end", 17, 20)]
    doc.update({"replaceNamedRangeContent": {"namedRangeName": "who", "text": "Bo"}}, delete(14, 17))
    assert (doc.outline(), ranges()) == (["Dear Dr Bo!, "], [("who", 9, 11)])
    doc.update({"deleteNamedRange": {"name": "who"}})
    assert ranges() == []


def test_tabs_nest_move_and_go_with_their_children(doc):
    def add(**given):
        return {"addDocumentTab": {"tabProperties": given}}

    def tree(tabs):
        return [(it["tabProperties"]["title"], *tree(it.get("childTabs", ()))) for it in tabs]

    (first,) = (it["tabProperties"]["tabId"] for it in doc.update(add(title="First", index=0, iconEmoji="📌")))
    child = doc.update(add(parentTabId=first), insert(1, "On top"))[0]["tabProperties"]
    assert (child["nestingLevel"], doc.outline()) == (1, ["On top"])
    assert "unique" in doc.refusal(add(title="First"))
    assert "emoji" in doc.refusal(add(iconEmoji="ab"))
    moving = {"tabProperties": {"tabId": first, "parentTabId": child["tabId"], "index": 1, "title": "Last"}}
    assert "into itself" in doc.refusal({"updateDocumentTabProperties": {**moving, "fields": "parentTabId"}})
    doc.update({"updateDocumentTabProperties": {**moving, "fields": "index,title"}})
    assert tree(doc.get(includeTabsContent=True)["tabs"]) == [("Tab 1",), ("Last", ("Tab 3",))]
    doc.update({"deleteTab": {"tabId": first}})
    assert tree(doc.get(includeTabsContent=True)["tabs"]) == [("Tab 1",)]


def test_what_is_not_text_takes_one_index(doc):
    margin, image = {"marginTop": {"magnitude": 20, "unit": "PT"}}, "https://pictures.example/a.png"
    _, note, picture, *_, header, footer = doc.update(
        insert(1, "ab"),
        {"createFootnote": {"location": {"index": 2}}},
        {"insertInlineImage": {"uri": "https://pictures.example/old.png", **AT_END}},
        {"insertPageBreak": AT_END},
        {"insertSectionBreak": {"sectionType": "NEXT_PAGE", **AT_END}},
        {"insertPerson": {"personProperties": {"email": CY}, **AT_END}},
        {"updateSectionStyle": {**span(9, 10), "sectionStyle": margin, "fields": "marginTop"}},
        {
            "updateNamedStyle": {
                "namedStyle": {"namedStyleType": "TITLE", "textStyle": BOLD},
                "fields": "namedStyleType,textStyle,textStyle.bold",
            }
        },
        {"createHeader": {"type": "DEFAULT", "sectionBreakLocation": {"index": 8}}},
        {"createFooter": {"type": "DEFAULT"}},
    )
    doc.update(
        insert(None, "See", segmentId=note["footnoteId"]),
        {"replaceImage": {"imageObjectId": picture["objectId"], "uri": image}},
    )
    got = doc.get()
    section = got["body"]["content"][3]["sectionBreak"]["sectionStyle"]
    assert (outline(got["body"]["content"]), outline(got["footnotes"][note["footnoteId"]]["content"])) == (
        ["a*b**", "", "*"],
        [" See"],
    )
    assert (section["defaultHeaderId"], section["marginTop"]) == (header["headerId"], margin["marginTop"])
    assert (
        image in str(got["inlineObjects"][picture["objectId"]]) and got["namedStyles"]["styles"][7]["textStyle"]["bold"]
    )
    doc.update(
        delete(1, 10),
        {"deleteFooter": footer},
        {"updateDocumentStyle": {"documentStyle": margin, "fields": "marginTop"}},
    )
    got = doc.get()
    assert got.keys().isdisjoint(("headers", "footers", "footnotes", "inlineObjects"))
    assert (got["documentStyle"]["marginTop"], "defaultFooterId" in got["documentStyle"]) == (
        margin["marginTop"],
        False,
    )
