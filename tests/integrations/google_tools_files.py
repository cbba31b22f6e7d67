"""Calls of workspace-mcp's tools for Drive, Sheets and Docs. The effect of each is read back, mostly from the APIs."""

import base64
import io
import os
import re
import zipfile
from pathlib import Path

import httpx

SAM, PRIYA, LENA = (f"{it}@tillhaven.example" for it in ("sam", "priya", "lena"))
FILES = "https://www.googleapis.com/drive/v3/files"


def api(url, **query):
    reply = httpx.get(url, params=query, headers={"authorization": f"Bearer {os.environ['GOOGLE_ACCESS_TOKEN']}"})
    return reply.raise_for_status()


def named(name):
    (file,) = api(FILES, q=f"name = '{name}'", fields="files(*)").json()["files"]
    return file


def roles(name):
    return {it.get("emailAddress", it["type"]): it["role"] for it in named(name)["permissions"]}


def exported(file_id, media_type):
    return api(f"{FILES}/{file_id}/export", mimeType=media_type).content.decode("utf-8-sig")


def everything(part, key):
    """The values of a key, at any depth of some JSON."""
    inside = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    own = [part[key]] if isinstance(part, dict) and key in part else []
    return own + [it for below in inside for it in everything(below, key)]


async def drive(call):
    await call("create_drive_folder", folder_name="Hangar")
    folder = named("Hangar")["id"]
    await call("create_drive_file", file_name="Log.md", content="Voilà", mime_type="text/markdown", folder_id=folder)
    log = {"file_id": named("Log.md")["id"]}
    await call("update_drive_file", **log, content="A zeppelin", mode="append")
    assert "Voilà\nA zeppelin" in await call("get_drive_file_content", **log)
    assert "Log.md" in await call("search_drive_files", query="zeppelin")
    assert "Log.md" in await call("list_drive_items", folder_id=folder)
    assert "Product and Engineering" in await call(
        "list_drive_items", resource_type="shared_drives", include_organizers=True
    )
    await call("copy_drive_file", **log, new_name="Spare.md", copy_comments=True)
    changes = {"name": "Old.md", "starred": True, "trashed": True, "properties": {"kind": "spare"}}
    await call(
        "update_drive_file", file_id=named("Spare.md")["id"], **changes, add_parents="root", remove_parents=folder
    )
    old = named("Old.md")
    assert changes.items() <= old.items() and old["parents"] != [folder]
    assert old["md5Checksum"] == named("Log.md")["md5Checksum"]

    await call("import_to_google_doc", file_name="Manual.md", content="# Manual\n\nUse **helium**.", folder_id=folder)
    assert exported(named("Manual")["id"], "text/markdown").strip() == "# Manual\n\nUse **helium**."
    await call("import_to_google_sheets", file_name="Load.csv", content="Kilos\n=40+2\n")
    load = {"file_id": named("Load")["id"]}
    assert "Kilos\r\n42" in await call("get_drive_file_content", **load)
    saved = re.search(r"/\S+\.xlsx", await call("get_drive_file_download_url", **load))[0]
    workbook = base64.b64encode(Path(saved).read_bytes()).decode()
    await call("import_to_google_sheets", file_name="Again.xlsx", base64_content=workbook)
    assert exported(named("Again")["id"], "text/csv") == "Kilos\r\n42"
    with zipfile.ZipFile(deck := io.BytesIO(), "w") as archive:
        for name in "[Content_Types].xml", "ppt/presentation.xml":
            archive.writestr(name, "<empty/>")
    slides = {"file_name": "Deck.pptx", "base64_content": base64.b64encode(deck.getvalue()).decode()}
    assert "not replicated" in await call("import_to_google_slides", fails=True, **slides)

    await call("manage_drive_access", **log, action="grant", share_with=PRIYA, email_message="Have a look")
    more = [{"email": LENA, "role": "commenter"}, {"domain": "tillhaven.example", "share_type": "domain"}]
    await call("manage_drive_access", **log, action="grant_batch", recipients=more)
    ids = {it.get("emailAddress"): it["id"] for it in named("Log.md")["permissions"]}
    await call("manage_drive_access", **log, action="update", permission_id=ids[PRIYA], role="writer")
    await call("manage_drive_access", **log, action="revoke", permission_id=ids[None])
    await call("set_drive_file_permissions", **log, link_sharing="reader", writers_can_share=False)
    assert roles("Log.md") == {SAM: "owner", PRIYA: "writer", LENA: "commenter", "anyone": "reader"}
    assert "PUBLIC ACCESS ENABLED" in await call("check_drive_file_public_access", file_name="Log.md")
    assert LENA in await call("get_drive_file_permissions", **log)
    assert named("Log.md")["webViewLink"] in await call("get_drive_shareable_link", **log)
    await call("set_drive_file_permissions", **log, link_sharing="off")
    assert "anyone" not in roles("Log.md")
    await call("manage_drive_access", **load, action="transfer_owner", new_owner_email=PRIYA)
    assert roles("Load") == {SAM: "writer", PRIYA: "owner"}


async def comments(call, kind, file_id):
    tool, file = f"manage_{kind}_comment", {f"{kind}_id": file_id}
    for it in "Too heavy", "Never mind":
        await call(tool, **file, action="create", comment_content=it)
    url = f"{FILES}/{file_id}/comments"
    ids = {it["content"]: it["id"] for it in api(url, fields="*").json()["comments"]}
    await call(tool, **file, action="delete", comment_id=ids["Never mind"])
    await call(tool, **file, action="update", comment_id=ids["Too heavy"], comment_content="Too light")
    await call(tool, **file, action="reply", comment_id=ids["Too heavy"], comment_content="Add sand")
    await call(tool, **file, action="resolve", comment_id=ids["Too heavy"])
    (left,) = api(url, fields="*").json()["comments"]
    assert (left["content"], left["resolved"], left["replies"][0]["content"]) == ("Too light", True, "Add sand")
    assert "Add sand" in await call(f"list_{kind}_comments", **file)


async def sheets(call):
    await call("create_spreadsheet", title="Cargo", sheet_names=["Hold", "Ground"])
    book_id = named("Cargo")["id"]

    def stored(key):
        return everything(
            api(f"https://sheets.googleapis.com/v4/spreadsheets/{book_id}", includeGridData=True).json(), key
        )

    async def edit(tool, **arguments):
        return await call(tool, spreadsheet_id=book_id, **arguments)

    assert "Cargo" in await call("list_spreadsheets")
    rows = [
        ["Item", "Kilos"],
        ["Sand", "40"],
        ["Mail", "2"],
        ["Total", "=SUM(B2:B3)"],
        ["Spare", '=HYPERLINK("https://air.example", "Air")'],
    ]
    await edit("modify_sheet_values", range_name="Hold!A1:B5", values=rows)
    read = await edit(
        "read_sheet_values",
        include_formulas=True,
        include_hyperlinks=True,
        include_notes=True,
        include_smart_chips=True,
    )
    assert all(it in read for it in ("'42'", "=SUM(B2:B3)", "B5: https://air.example")), read
    await edit("modify_sheet_values", range_name="Hold!B5", clear_values=True)
    await edit("move_sheet_rows", source_sheet="Hold", start_row=5, end_row=5, destination_sheet="Ground")
    assert "Spare" in await edit("read_sheet_values", range_name="Ground!A1:B2")
    await edit(
        "format_sheet_range",
        range_name="Hold!B2:B4",
        number_format_type="NUMBER",
        number_format_pattern="0.0",
        bold=True,
        borders="outer",
    )
    await edit(
        "format_sheet_range",
        range_name="Hold!C1:D1",
        merge_cells=True,
        dropdown_values=["Yes", "No"],
        background_color="#FF0000",
    )
    assert exported(book_id, "text/csv").split() == ["Item,Kilos", "Sand,40.0", "Mail,2.0", "Total,42.0"]
    assert all(map(stored, ("merges", "dataValidation", "borders")))

    rule = {"range_name": "Hold!B2:B4", "condition_type": "NUMBER_GREATER", "text_color": "#FF0000"}
    scale = [{"type": "MIN", "color": "#FFFFFF"}, {"type": "MAX", "color": "#00FF00"}]
    await edit("manage_conditional_formatting", action="add", **rule, condition_values=[10])
    await edit(
        "manage_conditional_formatting", action="add", range_name="Hold!B2:B4", rule_index=1, gradient_points=scale
    )
    await edit("manage_conditional_formatting", action="update", sheet_name="Hold", rule_index=0, condition_values=[20])
    assert stored("gradientRule")
    await edit("manage_conditional_formatting", action="delete", sheet_name="Hold", rule_index=1)
    assert everything(stored("conditionalFormats"), "userEnteredValue") == ["20"] and not stored("gradientRule")

    for name in "Kilos", "Spare":
        await edit("manage_named_range", action="create", name=name, range_name="Hold!B2:B4")
    await edit("manage_named_range", action="update", name="Kilos", new_name="Weights", new_range="Hold!B2:B3")
    await edit("manage_named_range", action="delete", name="Spare")
    assert "Weights" in await edit("manage_named_range", action="list")
    assert [(it["name"], it["range"]["endRowIndex"]) for it in stored("namedRanges")[0]] == [("Weights", 3)]

    await edit(
        "resize_sheet_dimensions",
        column_sizes={"A": 222},
        row_sizes={"1": 44},
        auto_resize_columns=["B"],
        frozen_row_count=1,
        hide_columns=["F"],
    )
    await edit("resize_sheet_dimensions", insert_rows=2, insert_rows_at=3)
    await edit("resize_sheet_dimensions", delete_rows=[3], delete_columns=["E"])
    assert {222, 44} <= {*stored("pixelSize")} and stored("frozenRowCount") == [1] and stored("hiddenByUser") == [True]
    assert stored("formulaValue") == ["=SUM(B2:B4)"]

    await edit("create_sheet", sheet_name="Twin", source_sheet_name="Hold")
    await edit("create_sheet", sheet_name="Blank", insert_sheet_index=0)
    await edit("manage_sheet_tab", sheet_name="Twin", action="rename", new_name="Return")
    await edit("manage_sheet_tab", sheet_name="Return", action="reorder", new_index=0)
    await edit("manage_sheet_tab", sheet_name="Return", action="style", tab_color="#0000FF", show_gridlines=False)
    await edit("manage_sheet_tab", sheet_name="Ground", action="hide")
    await edit("manage_sheet_tab", sheet_name="Blank", action="delete")
    assert (stored("title")[1:], stored("hidden"), stored("hideGridlines")) == (
        ["Return", "Hold", "Ground"],
        [True],
        [True],
    )
    assert "Return" in await edit("get_spreadsheet_info")
    await comments(call, "spreadsheet", book_id)

    # No sheet can have a table, since adding one is a gap.
    assert "No structured tables" in await edit("list_sheet_tables")
    assert "not found" in await edit("append_table_rows", fails=True, table_id="1", values=[["Rope", 1]])
    assert "not replicated" in await edit("modify_sheet_values", fails=True, range_name="Hold!H1", chips=PRIYA)
    on_a_cell = {"action": "create", "comment_content": "Here", "cell": "Hold!B2"}
    assert "not replicated" in await edit("manage_spreadsheet_comment", fails=True, **on_a_cell)


async def docs(call):
    await call("create_doc", title="Flight plan", content="Route\nFly to CITY.\nPack\nSand\n")
    doc_id = named("Flight plan")["id"]

    def whole():
        return api(f"https://docs.googleapis.com/v1/documents/{doc_id}", includeTabsContent=True).json()

    def stored(key):
        return everything(whole(), key)

    def end():
        return stored("body")[0]["content"][-1]["endIndex"] - 1

    async def edit(tool, **arguments):
        return await call(tool, document_id=doc_id, **arguments)

    async def batch(*operations):
        return await edit("batch_update_doc", operations=[{"type": kind, **it} for kind, it in operations])

    assert doc_id in await call("search_docs", query="Flight")
    assert doc_id in await call("list_docs_in_folder")
    await edit("update_paragraph_style", start_index=1, end_index=6, heading_level=1, alignment="CENTER")
    await edit("update_paragraph_style", start_index=20, end_index=29, list_type="UNORDERED")
    await edit("modify_doc_text", start_index=7, end_index=10, text="Sail", bold=True)
    await edit("find_and_replace_doc", find_text="city", replace_text="Zürich")
    assert exported(doc_id, "text/markdown").split("\n")[:6] == [
        "# Route",
        "",
        "**Sail** to Zürich.",
        "",
        "* Pack",
        "* Sand",
    ]
    await edit("create_table_with_data", index=end(), table_data=[["Leg", "Miles"], ["One", "90"]], header_rows=1)
    assert "Miles" in await edit("debug_table_structure")
    assert "Miles" in await edit("inspect_doc_structure", detailed=True)
    assert "| One | 90 |" in await edit("get_doc_as_markdown")
    assert "Sail to Zürich." in await edit("get_doc_content")

    table = {"table_start_index": next(it for it in stored("body")[0]["content"] if "table" in it)["startIndex"]}
    span = {**table, "row_index": 2, "column_index": 0, "row_span": 1, "column_span": 2}
    await batch(
        ("insert_table_row", {**table, "row_index": 1}),
        ("insert_table_row", {**table, "row_index": 1}),
        ("insert_table_column", {**table, "column_index": 1}),
        ("insert_table_column", {**table, "column_index": 1}),
        ("delete_table_row", {**table, "row_index": 3}),
        ("delete_table_column", {**table, "column_index": 3}),
        ("merge_table_cells", span),
        ("update_table_cell_style", {**table, "background_color": "#FF0000", "border_width": 2}),
        ("update_table_column_properties", {**table, "column_indices": [0], "width": 77, "width_type": "FIXED_WIDTH"}),
        ("update_table_row_style", {**table, "row_indices": [0], "min_row_height": 33}),
        ("pin_table_header_rows", {**table, "pinned_header_rows_count": 1}),
    )
    assert (stored("rows"), stored("columns"), max(stored("columnSpan"))) == ([3], [3], 2)
    assert {77, 33} <= {*stored("magnitude")} and True in stored("tableHeader")
    await batch(
        ("unmerge_table_cells", span),
        ("create_named_range", {"name": "verb", "start_index": 7, "end_index": 11}),
        ("replace_named_range_content", {"named_range_name": "verb", "text": "Soar"}),
        ("delete_named_range", {"named_range_name": "verb"}),
        ("format_text", {"start_index": 7, "end_index": 11, "link_url": "https://air.example", "font_family": "Lato"}),
        ("replace_text", {"start_index": 1, "end_index": 2, "text": "Our r"}),
        ("update_document_style", {"margin_top": 55}),
        ("insert_text", {"end_of_segment": True, "text": "The end!"}),
    )
    assert all(it in exported(doc_id, "text/plain") for it in ("Our route", "Soar to", "The end!"))
    assert (max(stored("columnSpan")), stored("url"), 55 in stored("magnitude")) == (1, ["https://air.example"], True)

    await edit("insert_doc_elements", element_type="page_break", index=end())
    await edit("insert_doc_elements", element_type="list", index=end(), list_type="ORDERED", text="Land")
    await edit("insert_doc_elements", element_type="table", index=end(), rows=1, columns=4)
    await edit("insert_doc_image", image_source="https://air.example/ship.png", index=end(), width=40, height=30)
    assert (len(stored("pageBreak")), len(stored("bullet")), stored("columns")) == (1, 3, [3, 4])
    assert stored("sourceUri") == ["https://air.example/ship.png"]
    for part in "header", "footer":
        for text in "Draft", f"The {part}":
            await edit("update_doc_headers_footers", section_type=part, content=text)
        assert everything(stored(f"{part}s"), "textRun")[0]["content"] == f"The {part}\n"

    await edit("export_doc_to_pdf", pdf_filename="Plan.pdf")
    assert "Zürich" in await call("get_drive_file_content", file_id=named("Plan.pdf")["id"])

    for title in "Notes", "Spare":
        await edit("manage_doc_tab", action="create", title=title, index=1)
    _, spare, notes = (it["tabId"] for it in stored("tabProperties"))
    await edit("manage_doc_tab", action="rename", tab_id=notes, title="Weather")
    await edit("manage_doc_tab", action="delete", tab_id=spare)
    text = "# Wind\n\nFrom the *west* 🎈.\n\n- Calm\n\n| Day | Knots |\n|---|---|\n| Monday | 4 |\n"
    await edit("manage_doc_tab", action="populate_from_markdown", tab_id=notes, markdown_text=text)
    assert [it["title"] for it in stored("tabProperties")][1:] == ["Weather"]
    read = await edit("get_doc_as_markdown", tab_id=notes)
    assert all(it in read for it in ("# Wind", "From the *west* 🎈.", "- Calm", "Monday | 4 |")), read

    await comments(call, "document", doc_id)
    await batch(
        ("insert_section_break", {"end_of_segment": True}),
        ("insert_person", {"end_of_segment": True, "email": PRIYA}),
        ("update_section_style", {"start_index": 1, "end_index": 3, "margin_top": 21}),
    )
    assert (stored("email"), stored("sectionType")[1]) == ([PRIYA], "NEXT_PAGE")
    assert everything(stored("sectionStyle"), "magnitude") == [21]
