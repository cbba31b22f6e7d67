"""Uploads that become documents, and their exports."""

import zipfile
from io import BytesIO

import docx
import pypdfium2
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.replicas.services.google.drive.docs.writing import WORD, Doc, cells, insert, outline, styled
from tests.replicas.services.google.drive.file_room import DOCUMENT, media

REPORT = """# Report for {{first_name}}

Sales **rose**, *a little*, in [March](https://a.example/?q={{id}}) & 2 \\* 3 \\< 7.

* One
  1. Inner
  2. Second
* Two

| Item | Cost |
| :---- | :---- |
| Tea \\| cake | 4<br>or 5 |

1\\. Not a list, ~~no~~.
"""
LINES = ["Report for {{first_name}}", "Sales rose, a little, in March & 2 * 3 < 7.", "One", "Inner", "Second", "Two"]
LINES += [[["Item", "Cost"], ["Tea | cake", "4\vor 5"]], "1. Not a list, no."]


def zipped(**parts):
    with zipfile.ZipFile(result := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(f"word/{name}.xml", data)
    return result.getvalue()


@pytest.mark.parametrize("media_type", ["text/markdown", "text/html", WORD])
def test_an_export_can_be_uploaded_again(drive, media_type):
    doc = Doc.uploaded(drive, REPORT)
    assert doc.outline() == LINES
    again = Doc.uploaded(drive, doc.export(media_type), media_type)
    assert again.outline() == LINES
    assert again.export("text/markdown").decode() == REPORT.replace("Item | Cost", "**Item** | **Cost**")


def test_plain_text_has_a_byte_order_mark_and_is_read_in_any_usual_encoding(drive):
    lines = Doc.uploaded(drive, REPORT).export("text/plain").split(b"\r\n")
    assert (lines[0], lines[2:5]) == (
        b"\xef\xbb\xbfReport for {{first_name}}",
        [b"* One", b"   1. Inner", b"   2. Second"],
    )
    for encoding in "utf-8-sig", "utf-16", "cp1252":
        assert Doc.uploaded(drive, "Café  *a*\r\n\r\n€5\r\n".encode(encoding), "text/plain").outline() == [
            "Café  *a*",
            "",
            "€5",
        ]


def test_a_users_text_stays_text(doc):
    text = "<script>x</script> # [a](b) __c__ &amp; \ufffe"
    font = {"fontFamily": '"><img src=x>;color:red'}
    doc.update(insert(1, f"{text}\n- d"), styled(1, 9, link={"url": " javascript:alert(1)"}, weightedFontFamily=font))
    assert not any(it in doc.export("text/html") for it in (b"<script", b"<img", b"javascript", b"color:red"))
    assert Doc.uploaded(doc.drive, doc.export("text/markdown")).outline() == [text, "- d"]
    assert docx.Document(BytesIO(doc.export(WORD))).paragraphs[0].text == text[:-1]


def test_html_is_read_as_a_browser_shows_it(drive):
    page = """<title>No</title><style>p{}</style><h2>A\n  <i>b</i> c</h2>loose<p>one<p style="font-weight:700">two<br>
    <table><tr><td colspan=2 rowspan=9>x<td>y<tr><td><table><tr><td>in</table></table>
    <pre>a\n  b</pre></body></html><img alt=Map src=m.png>"""
    doc = Doc.uploaded(drive, page, "text/html")
    assert doc.outline() == ["A b c", "loose", "one", "two", [["x", "", "y"], ["", "", "/[['in']]/"]], "a", "  b", "*"]
    assert doc.runs(3) == [("two\n", {"bold": True})]
    assert Doc.uploaded(drive, "- [ ] {{__a__}} <b>\n- [x] b").export("text/markdown").startswith(b"- [ ] {{\\_\\_a")


def test_word_files_keep_merges_and_headers_and_have_no_date(doc):
    (header,) = doc.update({"createHeader": {"type": "DEFAULT"}})
    table = {"insertTable": {"rows": 3, "columns": 3, "location": {"index": 1}}}
    doc.update(
        table, insert(5, "a"), {"mergeTableCells": cells(2, 0, 0, 2, 2)}, insert(0, "Top", segmentId=header["headerId"])
    )
    exported = doc.export(WORD)
    assert {it.date_time for it in zipfile.ZipFile(BytesIO(exported)).infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert docx.Document(BytesIO(exported)).tables[0].cell(1, 1).text == "a"
    again = Doc.uploaded(doc.drive, exported, WORD).get()
    assert (again["body"], [outline(it["content"]) for it in again["headers"].values()]) == (
        doc.get()["body"],
        [["Top"]],
    )


def test_a_word_file_is_read_with_its_changes_accepted_and_its_footnotes(drive):
    word, w = docx.Document(), nsdecls("w")
    word.add_paragraph("Inner", "List Bullet 2")
    paragraph = word.add_paragraph()._p
    paragraph.append(parse_xml(f"<w:del {w}><w:r><w:delText>Old</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f'<w:ins {w}><w:r><w:t>New</w:t><w:footnoteReference w:id="2"/></w:r></w:ins>'))
    notes = f'<w:footnotes {w}><w:footnote w:id="2"><w:p><w:r><w:t>Why</w:t></w:r></w:p></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), word.part.package)
    word.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    word.save(saved := BytesIO())
    doc = Doc.uploaded(drive, saved.getvalue(), WORD)
    assert doc.content()[0]["paragraph"]["bullet"]["nestingLevel"] == 1
    assert doc.export("text/markdown") == b"* Inner\n\nNew[^1]\n\n[^1]: Why\n"


def test_a_pdf_has_the_text_and_other_formats_are_gaps(drive):
    doc = Doc.uploaded(drive, REPORT + "\nCafé (a\\\\b)\n" * 60)
    pages = [it.get_textpage().get_text_range() for it in pypdfium2.PdfDocument(doc.export("application/pdf"))]
    assert len(pages) == 2 and "Item | Cost" in pages[0] and "Café (a\\b)" in pages[1]
    doc.update(insert(1, "日本"))
    for media_type in "application/pdf", "application/rtf":
        drive.error("files.export", fileId=doc.id, mimeType=media_type, is_gap=True)


def test_a_copy_is_the_same_and_then_its_own(drive):
    doc = Doc.uploaded(drive, REPORT)
    copy = Doc(drive, drive("files.copy", fileId=doc.id, body={})["id"])
    assert copy.content() == doc.content()
    copy.update(insert(1, "Old "))
    assert doc.outline() == LINES != copy.outline()


def test_uploads_past_the_limits_are_refused(drive):
    for data, media_type, words in [
        ("x" * 1_020_001, "text/plain", "1,020,000 characters"),
        ("<div>" * 5000 + "deep", "text/html", "nested at most"),
        (">" * 5000 + " deep", "text/markdown", "nested at most"),
        ("<p " + " ".join(f"a{it}" for it in range(201)) + ">", "text/html", "200 attributes"),
        ("<table><tr><td>" * 11, "text/html", "nested at most 10"),
        ("<table><tr>" + "<td colspan=99>" * 2, "text/html", "100 columns"),
        (zipped(document=b" " * 17 * 2**20), WORD, "16 MiB"),
        (zipped(document="<a>"), WORD, "damaged"),
        ("plain", WORD, "damaged"),
    ]:
        body = {"name": "Big", "mimeType": DOCUMENT}
        status, message = drive.refusal("files.create", body=body, media_body=media(data, media_type))
        assert status == 400 and words in message
