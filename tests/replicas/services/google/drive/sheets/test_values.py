import pytest

from tests.replicas.services.google.drive.sheets.ledger import URL, Book, grid, rows


def test_googles_client_writes_and_reads_in_each_form(drive):
    book = {"spreadsheetId": drive("spreadsheets.create", body={"properties": {"title": "New"}})["spreadsheetId"]}
    typed = [["12%", "2020-01-01", "=A1*100", "'007", "true", "=1/0"]]
    drive("spreadsheets.values.update", **book, range="A1", valueInputOption="USER_ENTERED", body={"values": typed})
    drive(
        "spreadsheets.values.append", **book, range="A1", valueInputOption="RAW", body={"values": [["=A1", "5", 5.0]]}
    )

    def read(form, **more):
        return drive("spreadsheets.values.get", **book, range="Sheet1", valueRenderOption=form, **more)["values"]

    assert read("FORMULA") == [[0.12, 43831, "=A1*100", "007", True, "=1/0"], ["=A1", "5", 5]]
    assert [it for at, it in enumerate(read("FORMATTED_VALUE")[0]) if at != 2] == [
        "12%",
        "2020-01-01",
        "007",
        "TRUE",
        "#DIV/0!",
    ]
    assert read("UNFORMATTED_VALUE", dateTimeRenderOption="FORMATTED_STRING")[0][:3] == [0.12, "2020-01-01", 12]
    assert drive.file(book["spreadsheetId"])["name"] == "New"


@pytest.mark.parametrize(
    ("given", "echoed"),
    [
        ("B2", "Invoices!B2"),
        ("sums", "Sums!A1:Z1000"),
        ("'Sums'!b:b", "Sums!B1:B1000"),
        ("C3:A1", "Invoices!A1:C3"),
        ("R1C1:R2C3", "Invoices!A1:C2"),
        ("Sums!R[3]C[1]", "Sums!B4"),
        ("$A$2:B", "Invoices!A2:B1000"),
        ("'Q1'!2:3", "'Q1'!A2:Z3"),
        ("'It''s!'", "'It''s!'!A1:Z1000"),
        ("Amounts", "Invoices!C2:C4"),
    ],
)
def test_a_range_is_echoed_as_its_part_of_the_grid(book, given, echoed):
    for title in "Q1", "It's!":
        book.batch(addSheet={"properties": {"title": title}})
    book.batch(addNamedRange={"namedRange": {"name": "amounts", "range": grid("C2:C4")}})
    assert book.call("GET", "/values:batchGet", ranges=given)["valueRanges"][0]["range"] == echoed


def test_a_named_range_is_found_behind_any_sheets_title(book):
    book.batch(addSheet={"properties": {"title": "Q1"}})
    book.batch(addNamedRange={"namedRange": {"name": "amounts", "range": grid("C2:C4")}})
    assert book.call("GET", "/values/'Q1'!amounts")["range"] == "Invoices!C2:C4"
    assert book.refusal("GET", "/values/Nope!amounts") == "Unable to parse range: Nope!amounts"


def test_what_google_refuses_is_refused_in_its_words(book):
    def put(a1, body, **query):
        return book.refusal("PUT", f"/values/{a1}", body, **{"valueInputOption": "RAW", **query})

    one = {"values": [["x"]]}
    assert put("Nope!A1", one) == "Unable to parse range: Nope!A1"
    assert put("A0", one) == "Unable to parse range: A0"
    assert put("A1001", one) == "Range (Invoices!A1001) exceeds grid limits. Max rows: 1000, max columns: 26"
    assert put("A1:B1", {"values": [[1, 2, 3]]}).endswith("but tried writing to column [C]")
    assert put("A1", {"values": ["x"]}).startswith("Invalid value at 'data.values[0]'")
    assert put("A1", {"value": []}).endswith("""Unknown name "value" at 'data': Cannot find field.""")
    assert put("A1", one, valueInputOption="TYPED").startswith("Invalid value at 'value_input_option'")
    assert put("A1", one, colour="red").startswith('Invalid JSON payload received. Unknown name "colour"')
    assert "50000 characters" in put("A1", {"values": [["x" * 50_001]]})
    assert "at most 200000 cells" in put("A1", {"values": [[1] * 500] * 401})


def test_an_append_goes_below_the_table_and_can_push_rows_down(book):
    book.put("A6", ["Note"])
    reply = book.append(
        ["INV-4", "Dogwood", 50], a1="A1:E4", insertDataOption="INSERT_ROWS", includeValuesInResponse=True
    )
    assert (reply["tableRange"], reply["updates"]["updatedRange"]) == ("Invoices!A1:E4", "Invoices!A5:C5")
    assert reply["updates"]["updatedData"]["values"] == [["INV-4", "Dogwood", "$50.00"]]  # it took the format above
    assert book.get("A6:A7") == [[], ["Note"]]
    assert (
        book.call("POST", "/values/Sums%21A1%3Aappend", {"values": [[1]]}, valueInputOption="RAW")["tableRange"]
        == "Sums!A1:B1"
    )


def test_data_filters_find_cells_by_their_metadata_wherever_they_move(book):
    tag = {"metadataKey": "paid", "visibility": "DOCUMENT", "location": {"dimensionRange": rows(2, 3)}}
    made = book.batch(createDeveloperMetadata={"developerMetadata": tag})["developerMetadata"]
    book.batch(insertDimension={"range": rows(1, 3)})
    paid = {"developerMetadataLookup": {"metadataKey": "paid"}}
    data = [{"dataFilter": paid, "values": [[None, "Ash"]]}]
    assert (
        book.call("POST", "/values:batchUpdateByDataFilter", {"valueInputOption": "RAW", "data": data})[
            "totalUpdatedCells"
        ]
        == 1
    )
    (found,) = book.call("POST", "/values:batchGetByDataFilter", {"dataFilters": [paid]})["valueRanges"]
    assert (found["valueRange"]["range"], found["valueRange"]["values"][0][:2]) == ("Invoices!A5:Z5", ["INV-2", "Ash"])
    assert book.call("GET", f"/developerMetadata/{made['metadataId']}")["location"]["dimensionRange"]["startIndex"] == 4
    assert len(book.call("POST", "/developerMetadata:search", {"dataFilters": [paid]})["matchedDeveloperMetadata"]) == 1
    assert book.call("POST", "/values:batchClearByDataFilter", {"dataFilters": [paid]})["clearedRanges"] == [
        "Invoices!A5:Z5"
    ]
    assert book.get("5:5") == []


def test_protection_binds_other_editors_and_sharing_decides_who_may_write(book):
    bo, cy = Book(book.env, user="bo"), Book(book.env, user="cy")
    book.batch(addProtectedRange={"protectedRange": {"range": {"sheetId": 0}, "unprotectedRanges": [grid("B:B")]}})
    assert "protected cell" in bo.refusal("PUT", "/values/C2", {"values": [[1]]}, valueInputOption="RAW")
    assert "protected cell" in bo.refused(deleteDimension={"range": rows(1, 2)})
    assert bo.sheet()["protectedRanges"][0].keys() == {"protectedRangeId", "range", "unprotectedRanges"}
    bo.put("B2", ["Beech"])
    book.put("C2", [1])
    assert cy.send("GET").status_code == 403


def test_a_spreadsheet_is_made_with_its_contents_and_a_sheet_is_copied_to_it(book):
    data = [{"startRow": 1, "rowData": [{"values": [{"userEnteredValue": {"formulaValue": "=2+2"}, "note": "Four"}]}]}]
    given = {
        "sheets": [{"properties": {"title": "Own"}, "data": data, "merges": [{"endRowIndex": 1, "endColumnIndex": 2}]}]
    }
    new = Book(book.env, book.env.request("POST", URL, json=given).json()["spreadsheetId"])
    assert (new.cell("A2")["formattedValue"], new.cell("A2")["note"], len(new.sheet()["merges"])) == ("4", "Four", 1)
    assert book.call("POST", "/sheets/0:copyTo", {"destinationSpreadsheetId": new.id})["title"] == "Copy of Invoices"
    assert new.get("Copy of Invoices") == book.get()
    assert new.call("GET", fields="sheets(properties.title)") == {
        "sheets": [{"properties": {"title": it}} for it in ("Own", "Copy of Invoices")]
    }


def test_a_request_that_cannot_be_read_is_refused_with_its_field(book):
    def violation(*request, **query):
        error = book.send(*request, **query).json()["error"]
        ((found,),) = (it["fieldViolations"] for it in error["details"])
        return error["message"], found.get("field"), found["description"]

    words = """Invalid value at 'data.values' (type.googleapis.com/google.protobuf.ListValue), "X\""""
    assert violation("PUT", "/values/A1", {"values": "X"}, valueInputOption="RAW") == (words, "data.values", words)
    by_name = violation("PUT", "/values/A1", {"values": [{"name": 1}]}, valueInputOption="RAW")
    assert """Unknown name "name" at 'data.values[0]'""" in by_name[0]
    assert "sheets.v4.ValueInputOption)" in violation("PUT", "/values/A1", {}, valueInputOption="TYPED")[0]
    assert "sheets.v4.Dimension)" in violation("GET", "/values/A1", majorDimension="DOWN")[0]
    assert violation("GET", fields="sheets.title")[:2] == ("Request contains an invalid argument.", "sheets.title")


def test_a_nested_value_is_quoted_as_google_quotes_it(book):
    def refusal(value):
        return book.refusal("PUT", "/values/A1", {"values": [[value]]}, valueInputOption="RAW")

    assert refusal({}) == "Invalid values[0][0]: struct_value {\n}\n"
    assert refusal(["a"]) == 'Invalid values[0][0]: list_value {\n  values {\n    string_value: "a"\n  }\n}\n'


def test_the_values_in_a_writes_reply_are_those_of_the_whole_range(book):
    reply = book.call("PUT", "/values/A2:B3", {"values": [["x"]]}, valueInputOption="RAW", includeValuesInResponse=True)
    assert reply["updatedRange"] == "Invoices!A2"
    assert reply["updatedData"]["values"] == [["x", "Birch"], ["INV-2", "Alder"]]


def test_another_locale_is_a_gap_only_where_it_would_matter(book):
    french = Book(book.env, book.env.request("POST", URL, json={}).json()["spreadsheetId"])
    french.batch(updateSpreadsheetProperties={"properties": {"locale": "fr_FR"}, "fields": "locale"})
    assert french.call("GET")["properties"]["locale"] == "fr_FR"
    french.put("A1", ["Facture 12", "42", 1.5])
    assert (french.get("A1:B1"), french.get("C1", "UNFORMATTED_VALUE")) == ([["Facture 12", "42"]], [[1.5]])
    assert "fr_FR" in french.refusal("GET", "/values/C1", is_gap=True)
    for typed in "1,5", "1.5", "02/03/2026", "12 mars", "TRUE", "=A1":
        french.refusal("PUT", "/values/A2", {"values": [[typed]]}, valueInputOption="USER_ENTERED", is_gap=True)


def test_a_short_request_cannot_ask_for_a_huge_reply_or_write(book):
    book.put("Sums!A1", ["x" * 50_000] * 2)
    assert "too large" in book.refusal("GET", "/values:batchGet", ranges=["Sums!A1:B1"] * 550)
    assert "too large" in book.refusal("GET", ranges=["Sums!A1"] * 400, includeGridData=True)
    long = {"userEnteredValue": {"stringValue": "x" * 50_000}}
    assert "too large" in book.refused(repeatCell={"range": grid("A1:Z200"), "cell": long, "fields": "*"})
    book.batch(addSheet={"properties": {"title": "Wide", "gridProperties": {"rowCount": 100, "columnCount": 18_278}}})
    book.put("Wide!ZZZ1", *[[1]] * 100)
    assert "too large" in book.refusal("GET", "/values:batchGet", ranges=["Wide"] * 2)
