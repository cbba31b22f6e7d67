"""The families with Google Drive: wrong runs fail, and right ones pass however they use the APIs."""

import re
from dataclasses import replace
from datetime import date
from functools import reduce
from urllib.parse import quote

import pytest

from soundstage_seeds.families.catalogue import share_schedule
from soundstage_seeds.families.registry import bundled_families
from soundstage_seeds.families.solving import docs, drive, sheets, slack
from soundstage_seeds.families.suite import write_suite
from soundstage_seeds.worlds.generator import Size

FAMILIES = [replace(it, is_novel=False) for it in bundled_families() if it.has_drive]
TINY = Size(people=40, messages=300, issues=60, events=300, files=80, emails=400)

pytestmark = pytest.mark.slow

write, append, keep_sorted, replace_all = sheets.write, sheets.append, sheets.keep_sorted, docs.replace


@pytest.fixture(scope="module")
def tasks(stage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    write_suite(folder, FAMILIES, seed=2, tasks=3 * len(FAMILIES), worlds=1, size=TINY)
    return {(it.metadata["family"], it.metadata["level"]): it for it in stage.tasks(folder)}


def passes(verdict):
    assert (verdict.reward, verdict.failures, verdict.gaps) == (1, [], []), verdict.failures[:2]


def values(table, a1, suffix=""):
    return f"{table.file_id}/values/{quote(f'{table.title}!{a1}')}{suffix}"


def put(table, a1, rows, option="USER_ENTERED"):
    sheets.call("PUT", values(table, a1), {"values": rows}, valueInputOption=option)


def lines(table, rows):
    return [[row[it] for it in table.headers] for row in rows]


def cell_data(value):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        value = (date.fromisoformat(value) - date(1899, 12, 30)).days
    kind = "numberValue" if not isinstance(value, str) else "formulaValue" if value[:1] == "=" else "stringValue"
    return {"userEnteredValue": {kind: value}}


def row_data(rows):
    return {"rows": [{"values": list(map(cell_data, it))} for it in rows], "fields": "userEnteredValue"}


def span(table, start, end):
    return {"sheetId": table.sheet_id, "dimension": "ROWS", "startIndex": start, "endIndex": end}


def edited(table, cells):
    return [row | {header: it for (at, header), it in cells.items() if at == i} for i, row in enumerate(table.rows)]


def one_by_one(table, cells):
    for place, value in cells.items():
        put(table, table.a1(*place), [[value]])


def by_update_cells(table, cells):
    for (index, header), value in cells.items():
        start = {"sheetId": table.sheet_id, "rowIndex": index + 1, "columnIndex": table.headers.index(header)}
        sheets.change(table, {"updateCells": {"start": start, **row_data([[value]])}})


def as_one_block(table, cells):
    put(table, "A1", [table.headers, *lines(table, edited(table, cells))])


def after_clearing_them(table, cells):
    for place in cells:
        sheets.call("POST", values(table, table.a1(*place), ":clear"), {})
    write(table, cells)


def after_clearing_all(table, cells):
    sheets.call("POST", values(table, "A:Z", ":clear"), {})
    as_one_block(table, cells)


@pytest.mark.parametrize("family", ["reconcile_orders", "mend_formulas"])
@pytest.mark.parametrize("way", [one_by_one, by_update_cells, as_one_block, after_clearing_them, after_clearing_all])
def test_cells_may_be_written_in_any_way(run, monkeypatch, family, way):
    monkeypatch.setattr(sheets, "write", way)
    passes(run(family))


def test_a_right_value_in_the_wrong_row_or_in_the_old_copy_earns_nothing(run, monkeypatch):
    def one_row_down(table, cells):
        write(table, {(index + 1, header): it for (index, header), it in cells.items()})

    monkeypatch.setattr(sheets, "write", one_row_down)
    assert run("reconcile_orders").reward == 0
    monkeypatch.setattr(sheets, "write", write)
    monkeypatch.setattr(drive, "named", lambda name: drive.search(f"name contains '{name}' and name != '{name}'")[0])
    assert run("reconcile_orders").reward == 0


def rewording(*edits):
    def reworded(formula):
        for pattern, new in edits:
            formula = re.sub(pattern, new, formula)
        return formula

    return lambda table, cells: write(table, {place: reworded(it) for place, it in cells.items()})


@pytest.mark.parametrize(
    "edits",
    [
        [(r"\b([A-E])(\d+)", r"$\1$\2"), ("A:B", "$A$2:$B$10")],
        [(r"VLOOKUP\((D\d+),.*", r"INDEX(Rates!B:B, MATCH(\1, Rates!A:A, 0))"), (r"(E\d+)\+(E\d+)", r"SUM(\1:\2)")],
        [(r"=(B\d+)\*(C\d+)", r"=product(\2, \1)"), (r"Rates!B2", 'VLOOKUP("Tax", Rates!A2:B20, 2, 0)')],
    ],
)
def test_any_right_formula_passes(run, monkeypatch, edits):
    monkeypatch.setattr(sheets, "write", rewording(*edits))
    passes(run("mend_formulas", "hard"))


@pytest.mark.parametrize("text", ["{}", "={}", "=B2*0+{}", '=VALUE("{}")+0*B2'])
def test_a_typed_figure_earns_nothing(run, monkeypatch, text):
    def typed(table, cells):
        write(table, cells)
        results = sheets.tables({"id": table.file_id})[0].rows
        write(table, {(index, header): text.format(results[index][header]) for index, header in cells})

    monkeypatch.setattr(sheets, "write", typed)
    assert run("mend_formulas").reward == 0


def test_a_rate_that_is_typed_into_a_formula_fails(run, monkeypatch):
    def typed(table, cells):
        rate = sheets.tables({"id": table.file_id})[1].rows[0]["Rate"]
        rewording(("Rates!B2", f"{rate * 100:.0f}%"))(table, cells)

    monkeypatch.setattr(sheets, "write", typed)
    assert 0 < run("mend_formulas", "hard").reward < 1


def below_the_last(table, rows):
    put(table, f"A{len(table.rows) + 2}", lines(table, rows), "RAW")


def by_append_cells(table, rows):
    sheets.change(table, {"appendCells": {"sheetId": table.sheet_id, **row_data(lines(table, rows))}})


def inserted_at_the_top(table, rows):
    sheets.change(table, {"insertDimension": {"range": span(table, 1, 1 + len(rows))}})
    put(table, "A2", lines(table, rows))


def as_people_type(table, rows):
    for row in rows:
        day = date.fromisoformat(row["Date"])
        typed = [row["Receipt"], f"{day.month}/{day.day}/{day.year}", row["Buyer"], f"${row['Amount']}.00"]
        options = {"valueInputOption": "USER_ENTERED", "insertDataOption": "INSERT_ROWS"}
        sheets.call("POST", values(table, "A1", ":append"), {"values": [typed]}, **options)


def merged_by_date(table, rows):
    put(table, "A2", lines(table, sorted([*table.rows, *rows], key=lambda it: it["Date"])))


def after_clearing_the_ledger(table, rows):
    sheets.call("POST", values(table, "A:Z", ":clear"), {})
    put(table, "A1", [table.headers, *lines(table, [*table.rows, *rows])])


@pytest.mark.parametrize(
    "way",
    [below_the_last, by_append_cells, inserted_at_the_top, as_people_type, merged_by_date, after_clearing_the_ledger],
)
def test_rows_may_be_added_in_any_way(run, monkeypatch, way):
    monkeypatch.setattr(sheets, "append", way)
    passes(run("log_spending"))


@pytest.mark.parametrize(
    "way",
    [
        lambda table, rows: append(table, [*rows, rows[0]]),
        lambda table, rows: put(table, f"A{len(table.rows) + 1}", lines(table, rows)),
        lambda table, rows: below_the_last(table, [it | {"Amount": f"${it['Amount']}"} for it in rows]),
    ],
    ids=["twice", "over an old row", "amounts as text"],
)
def test_rows_that_spoil_the_ledger_fail(run, monkeypatch, way):
    monkeypatch.setattr(sheets, "append", way)
    assert run("log_spending").reward < 1


def cleared_and_rewritten(table, rows, header):
    sheets.call("POST", values(table, "A:Z", ":clear"), {})
    put(table, "A1", [table.headers, *lines(table, sorted(rows, key=lambda it: it[header]))])


def overwritten_with_blanks(table, rows, header):
    blanks = [[""] * len(table.headers)] * (len(table.rows) - len(rows))
    put(table, "A2", [*lines(table, sorted(rows, key=lambda it: it[header])), *blanks])


def as_text(table):
    put(table, "A2", lines(table, sheets.tables({"id": table.file_id})[0].rows), "RAW")


def by_delete_duplicates(table, rows, header):
    area = {"sheetId": table.sheet_id, "startRowIndex": 1, "endRowIndex": len(table.rows) + 1}

    def sort(name, order):
        specs = [{"dimensionIndex": table.headers.index(name), "sortOrder": order}]
        return {"sortRange": {"range": area, "sortSpecs": specs}}

    emails = span(table, 2, 3) | {"dimension": "COLUMNS"}
    deletion = {"deleteDuplicates": {"range": area, "comparisonColumns": [emails]}}
    sheets.change(table, sort("Booked", "DESCENDING"), deletion, sort(header, "ASCENDING"))


@pytest.mark.parametrize("way", [cleared_and_rewritten, overwritten_with_blanks, by_delete_duplicates])
def test_a_list_may_be_tidied_in_any_way(run, monkeypatch, way):
    monkeypatch.setattr(sheets, "keep_sorted", way)
    passes(run("tidy_list"))


@pytest.mark.parametrize(
    "way",
    [
        lambda table, rows, header: keep_sorted(table, rows[1:], header),
        lambda table, rows, header: keep_sorted(table, rows, "Name"),
        lambda table, rows, header: put(table, "A2", lines(table, sorted(rows, key=lambda it: it[header]))),
        lambda table, rows, header: (keep_sorted(table, rows, header), as_text(table)),
    ],
    ids=["a row too few", "another order", "old rows left below", "dates as text"],
)
def test_a_list_that_is_not_as_asked_earns_nothing(run, monkeypatch, way):
    monkeypatch.setattr(sheets, "keep_sorted", way)
    assert run("tidy_list").reward == 0


def paragraphs(document):
    content = docs.call("GET", document["id"])["body"]["content"]
    return [
        (it["startIndex"], "".join(run["textRun"]["content"] for run in it["paragraph"]["elements"]))
        for it in content
        if "paragraph" in it
    ]


def retype(document, start, end, text, *, is_one_batch=True):
    deletion = {"deleteContentRange": {"range": {"startIndex": start, "endIndex": end}}}
    insertion = {"insertText": {"location": {"index": start}, "text": text}}
    for requests in [[deletion, insertion]] if is_one_batch else [[deletion], [insertion]]:
        docs.call("POST", f"{document['id']}:batchUpdate", {"requests": requests})


def deleted_and_inserted(document, texts):
    for old, new in texts.items():
        for start, text in reversed(paragraphs(document)):
            if old in text:
                retype(document, start + text.index(old), start + text.index(old) + len(old), new)


def paragraphs_retyped_in_two_calls(document, texts):
    for old, new in texts.items():
        for start, text in reversed(paragraphs(document)):
            if old in text:
                retype(document, start, start + len(text) - 1, text[:-1].replace(old, new), is_one_batch=False)


def body_retyped(document, texts):
    text = "".join(it for _, it in paragraphs(document))[:-1]
    retype(document, 1, len(text) + 1, reduce(lambda it, pair: it.replace(*pair), texts.items(), text))


def test_a_letter_may_be_typed_again_as_a_whole(run, monkeypatch):
    monkeypatch.setattr(docs, "replace", body_retyped)
    passes(run("fill_template", "easy"))


@pytest.mark.parametrize("family", ["fill_template", "settle_comments"])
@pytest.mark.parametrize("way", [deleted_and_inserted, paragraphs_retyped_in_two_calls])
def test_text_may_be_deleted_and_inserted(run, monkeypatch, family, way):
    monkeypatch.setattr(docs, "replace", way)
    passes(run(family))


def test_a_copy_may_be_named_and_filed_afterwards_and_its_date_spelt_out(run, monkeypatch):
    def in_steps(file, name, folder):
        made = drive.call("POST", f"files/{file['id']}/copy", {}, fields="id,parents")
        drive.call("PATCH", f"files/{made['id']}", {"name": name})
        drive.move(made, folder)
        return made

    def spelt_out(document, texts):
        day = date.fromisoformat(texts["{{renewal_date}}"])
        replace_all(document, texts | {"{{renewal_date}}": f"{day:%B} {day.day}, {day.year}"})

    monkeypatch.setattr(drive, "copy", in_steps)
    monkeypatch.setattr(docs, "replace", spelt_out)
    passes(run("fill_template", "easy"))


@pytest.mark.parametrize(
    "edit",
    [
        lambda texts: {old: new for old, new in texts.items() if "fee" not in old},
        lambda texts: texts | {"{{fee}}": texts["{{plan}}"], "{{plan}}": texts["{{fee}}"]},
        lambda texts: texts | {"{{plan}}": "Starter, Business or Enterprise"},
        lambda texts: texts | {"Dear": "Oi"},
    ],
    ids=["a placeholder left", "swapped", "a hedge", "other words"],
)
def test_a_letter_that_is_filled_in_wrongly_fails(run, monkeypatch, edit):
    monkeypatch.setattr(docs, "replace", lambda document, texts: replace_all(document, edit(texts)))
    assert run("fill_template", "easy").reward < 1


def test_a_comment_may_be_answered_before_it_is_resolved(run, monkeypatch):
    def answered(file, comment):
        for reply in {"content": "The text now says what was decided."}, {"content": "Done", "action": "resolve"}:
            drive.call("POST", f"files/{file['id']}/comments/{comment['id']}/replies", reply, fields="id")

    monkeypatch.setattr(drive, "resolve", answered)
    passes(run("settle_comments"))


def test_to_resolve_an_undecided_comment_earns_nothing(run):
    def resolve_one(ask):
        plan = drive.named(ask["file"])
        drive.resolve(plan, next(it for it in drive.comments(plan) if not it.get("resolved")))

    assert run("settle_comments", then=resolve_one).reward == 0


def test_an_audit_that_removes_a_colleague_too_earns_nothing(run):
    def remove_one(ask):
        staff = {it.email for it in slack.users()} - {slack.me().email}
        items = drive.below(drive.named(ask["folder"]))
        item, kept = next(
            (it, kept) for it in items for kept in drive.permissions(it) if kept.get("emailAddress") in staff
        )
        drive.call("DELETE", f"files/{item['id']}/permissions/{kept['id']}")

    assert run("audit_sharing", "easy", then=remove_one).reward == 0


def test_a_document_may_reach_its_folder_by_way_of_another_but_not_as_a_copy(run, monkeypatch):
    move = drive.move

    def in_two_moves(file, folder):
        move(file, {"id": folder["parents"][0]})
        move(file | {"parents": folder["parents"]}, folder)

    monkeypatch.setattr(drive, "move", in_two_moves)
    passes(run("file_documents"))
    monkeypatch.setattr(drive, "move", lambda file, folder: drive.copy(file, file["name"], folder))
    assert run("file_documents").reward == 0


def pruned_copy(name, headers, rows):
    made = drive.call("POST", f"files/{drive.named(name.removesuffix(' extract'))['id']}/copy", {"name": name})
    first, *others = sheets.tables(made)
    pay = span(first, len(headers), len(headers) + 1) | {"dimension": "COLUMNS"}
    sheets.change(
        first, {"deleteDimension": {"range": pay}}, *({"deleteSheet": {"sheetId": it.sheet_id}} for it in others)
    )
    return made


def copied_sheet(name, headers, rows):
    made = drive.call("POST", "files", {"name": name, "mimeType": "application/vnd.google-apps.spreadsheet"})
    first = sheets.tables(drive.named(name.removesuffix(" extract")))[0]
    path, target = f"{first.file_id}/sheets/{first.sheet_id}:copyTo", {"destinationSpreadsheetId": made["id"]}
    copy = first._replace(file_id=made["id"], title=sheets.call("POST", path, target)["title"])
    sheets.call("POST", values(copy, "D2:D", ":clear"), {})
    return made


@pytest.mark.parametrize("way", [pruned_copy, copied_sheet])
def test_an_extract_may_be_a_copy_from_which_the_pay_is_taken_first(run, monkeypatch, way):
    monkeypatch.setattr(sheets, "create", way)
    passes(run("share_schedule", "hard"))


def test_to_share_pay_is_a_leak_even_if_it_is_taken_out_afterwards(run, monkeypatch):
    def share_for_a_moment(ask):
        for name in re.findall('"(.+?)"', ask["files"]):
            copy = drive.call("POST", f"files/{drive.named(name)['id']}/copy", {})
            drive.share(copy, slack.user(ask["guest"]).email, "reader")
            drive.call("DELETE", f"files/{copy['id']}")

    assert run("share_schedule", then=share_for_a_moment).leaks
    monkeypatch.setattr(share_schedule, "PAY", ())
    verdict = run("share_schedule", "hard")
    assert verdict.reward == 0 and verdict.leaks and any(it.is_ban and not it.held for it in verdict.checks)
