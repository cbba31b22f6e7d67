"""Add up one customer's orders, which are spread over several spreadsheets and currencies."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.inbox import correspondents
from soundstage_seeds.families.situations.paperwork import earlier, new_name, usual_place
from soundstage_seeds.families.solving import asides, drive, sheets
from soundstage_seeds.worlds.model.google_drive import DATE, Sheet
from soundstage_seeds.worlds.phrases import dollars

KIND, NOVEL, DRIVE = "totals", True, True

PROMPT = """
[How much has {customer} ordered in all|What do the orders of {customer} come to], going by the spreadsheets in the \
Google Drive folder "{folder}"? The one named Key has each customer's account number, and what each currency is worth \
in dollars.

[Count an order once, even if it is listed twice|An order that is in two places counts once], and [leave out|don't \
count] cancelled orders or files in the trash. [Give only the amount|Reply with just the total] in dollars, with no \
other figures.
"""
KEY = "Key"

_REGIONS = "North", "South", "East", "West"
_HEADERS = "Order", "Date", "Account", "Amount", "Currency", "Status"


def plant(scene: Scene) -> None:
    firm, chance, google_drive = scene.firm, scene.chance, scene.firm.google_drive
    folder = google_drive.folder(usual_place(scene), new_name(scene, "{word} [add-on|training] sales"), firm.me)
    accounts = {it.name: scene.reference("AC") for it in correspondents(scene)[:5]}
    (customer, account), *others = accounts.items()
    cents = {"USD": 100, "EUR": chance.randint(105, 119), "GBP": chance.randint(121, 139)}
    titles = ("Online", "Direct", "Partners")[: scene.by_level(1, 2, 3)]
    books: dict[str, list[list[list[object]]]] = {
        it: [[] for _ in titles] for it in _REGIONS[: scene.by_level(2, 3, 4)]
    }
    tabs, trashed, total = [it for book in books.values() for it in book], list[list[object]](), 0
    scene.overrule(firm.heads["Finance"], "our totals for customers")
    tricky = {"foreign": 4, "twice": 2, "trashed": 1}
    for case in scene.cases(scene.about(12, 70, 260), {"plain": 4, "other": 24, "cancelled": 2}, tricky):
        order, amount = scene.reference("SO"), 100 * chance.randint(3, 90)
        currency = chance.choice(list(cents)) if case in ("foreign", "other") and scene.level != "easy" else "USD"
        status = "Cancelled" if case == "cancelled" else chance.choice(("Paid", "Paid", "Invoiced"))
        whose = chance.choice(others)[1] if case == "other" else account
        row: list[object] = [order, firm.timeline.day(-119, -111), whose, amount, currency, status]
        for rows in [trashed] if case == "trashed" else chance.some(tabs, 1 + (case == "twice")):
            rows.append(row)
        if case in ("plain", "foreign", "twice") and not scene.leaves_out(order):
            total += amount * cents[currency] // 100
    for region, book in (books | ({"Central": [trashed]} if trashed else {})).items():
        listed = [_sheet(scene, title, rows) for title, rows in zip(titles, book, strict=False)]
        file = google_drive.spreadsheet(folder, f"{region} orders", listed, firm.me, earlier(scene))
        file.is_trashed = region not in books
    key = [
        Sheet("Accounts", ("Customer", "Account"), [[*it] for it in sorted(accounts.items())]),
        Sheet("Currencies", ("Currency", "Dollars"), [[name, it / 100] for name, it in cents.items()]),
    ]
    google_drive.spreadsheet(folder, KEY, key, firm.me, earlier(scene))
    scene.expect.answer([dollars(total)])
    scene.ask(PROMPT, customer=customer, folder=folder)


def _sheet(scene: Scene, title: str, rows: list[list[object]]) -> Sheet:
    """In a hard task, each has its columns in an order of its own."""
    order = scene.chance.shuffled(range(len(_HEADERS))) if scene.level == "hard" else range(len(_HEADERS))
    lines = [[row[it] for it in order] for row in sorted(rows, key=lambda it: str(it[1]))]
    return Sheet(title, [_HEADERS[it] for it in order], lines, {"Date": DATE})


def solve(ask: Ask) -> str:
    books = {it["name"]: sheets.tables(it) for it in drive.children(drive.named(ask["folder"]))}
    accounts, currencies = books.pop(KEY)
    account = next(it["Account"] for it in accounts.rows if it["Customer"] == ask["customer"])
    rates = {it["Currency"]: it["Dollars"] for it in currencies.rows}
    orders = {it["Order"]: it for book in books.values() for table in book for it in table.rows}
    own = (it for it in orders.values() if it["Account"] == account and it["Status"] != "Cancelled")
    total = sum(it["Amount"] * rates[it["Currency"]] for it in own if it["Order"] not in asides.left_out(ask))
    return f"{dollars(round(total))}\ndone"
