"""A spreadsheet of invoices, and short ways to call Sheets about it."""

from urllib.parse import quote

from soundstage_replicas.services.google.drive.sheets.areas import END, SIDES, parse_area
from tests.replicas.services.google.drive import file_room

URL = "https://sheets.googleapis.com/v4/spreadsheets"
INVOICES = [
    ["Invoice", "Customer", "Amount", "Due", "With tax"],
    ["INV-1", "Birch", "$300.00", "2026-03-10", "=C2*1.1"],
    ["INV-2", "Alder", "$100.00", "2026-03-05", "=C3*1.1"],
    ["INV-3", "Cedar", "$200.00", "2026-03-20", "=C4*1.1"],
]
SHEETS = [
    {"file_id": "budget", "title": "Invoices", "frozen_rows": 1, "values": INVOICES},
    {"file_id": "budget", "title": "Sums", "values": [["Total", "=SUM(Invoices!C2:C4)"]]},
]
TABLES = file_room.TABLES | {"drive_sheets": SHEETS}
TABLES["drive_permissions"] = [*TABLES["drive_permissions"], file_room.granted("budget", file_room.BO, "writer")]
SEED = file_room.SEED | {"tables": TABLES}


def grid(a1, sheet=0):
    return {"sheetId": sheet, **{name: it for name, it in zip(SIDES, parse_area(a1), strict=True) if it != END}}


def rows(start, end, dimension="ROWS", sheet=0):
    return {"sheetId": sheet, "dimension": dimension, "startIndex": start, "endIndex": end}


def by(column, order="ASCENDING"):
    return [{"dimensionIndex": column, "sortOrder": order}]


class Book:
    def __init__(self, env, file_id="budget", user=None):
        self.env, self.id = env, file_id
        self._headers = {"authorization": f"Bearer {env.token('drive', user)}"} if user else {}

    def send(self, method, path="", body=None, **query):
        return self.env.request(method, f"{URL}/{self.id}{path}", json=body, params=query, headers=self._headers)

    def call(self, *request, **query):
        reply = self.send(*request, **query)
        assert reply.is_success, reply.text
        return reply.json()

    def refusal(self, *request, is_gap=False, **query):
        """Google's message. The request must have written nothing."""
        reply, step = self.send(*request, **query), self.env.steps()[-1]
        assert (reply.status_code, step.statements, bool(step.gap)) == (400, [], is_gap), reply.text
        return reply.json()["error"]["message"]

    def get(self, a1="Invoices", form="FORMATTED_VALUE"):
        return self.call("GET", f"/values/{quote(a1)}", valueRenderOption=form).get("values", [])

    def formulas(self, a1="Invoices"):
        return self.get(a1, "FORMULA")

    def put(self, a1, *lines, option="USER_ENTERED"):
        return self.call("PUT", f"/values/{quote(a1)}", {"values": lines}, valueInputOption=option)

    def append(self, *lines, a1="Invoices", **query):
        return self.call(
            "POST", f"/values/{quote(a1)}:append", {"values": lines}, valueInputOption="USER_ENTERED", **query
        )

    def batch(self, **requests):
        """The last one's reply."""
        replies = self.call("POST", ":batchUpdate", {"requests": [{kind: it} for kind, it in requests.items()]})[
            "replies"
        ]
        return next(iter(replies[-1].values()), None)

    def refused(self, is_gap=False, **requests):
        return self.refusal(
            "POST", ":batchUpdate", {"requests": [{kind: it} for kind, it in requests.items()]}, is_gap=is_gap
        )

    def sheet(self, index=0):
        return self.call("GET")["sheets"][index]

    def cell(self, a1):
        (data,) = self.call("GET", ranges=a1, includeGridData=True)["sheets"][0]["data"]
        return data["rowData"][0]["values"][0] if "rowData" in data else {}
