"""Bring a sheet of orders into line with the suppliers' mail and with Linear."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.inbox import follow_up, new_supplier, receive
from soundstage_seeds.families.situations.paperwork import new_name, new_spreadsheet
from soundstage_seeds.families.solving import asides, drive, gmail, linear, sheets
from soundstage_seeds.worlds.history.work import file_issue
from soundstage_seeds.worlds.model.google_drive import MONEY, Sheet
from soundstage_seeds.worlds.model.mail import Outsider
from soundstage_seeds.worlds.model.tracker import Issue
from soundstage_seeds.worlds.phrases import dollars, read_number

KIND, MAIL, DRIVE = "reconcile", True, True

PROMPT = """
[My|Our] Google spreadsheet "{file}" [has fallen behind|is out of date]. [Please bring it into line.|Can you put it \
right?]

[Each order's Amount is|Under Amount I want] the price that its supplier [last gave me|has most recently stood by] \
in my mail, if they have written about it. [Its Status is|Under Status, put] the name of its issue's state in Linear.

[Change nothing else|Leave all other cells alone].
"""
CONFIRMED = "[We confirm|Thank you for] your order, [which comes to|at a price of] {amount}."
REVISED = (
    """[Our costs have changed|We've had to work it out again], [and the price is now|so please go by] {amount}."""
)
FIRST_STANDS = """[Please ignore that new figure|That change was our mistake]. [The first price stands|We'll charge \
what we first confirmed]."""

_HAGGLING = "[Could you do it for|Our budget is closer to|We were hoping for] {amount}[?|, if that's possible.]"
_GOODS = "[chairs|signs|badges|screens|cables|lamps|banners|headsets|shelves|notebooks|whiteboards|plants]"
_STATES = "Todo", "In Progress", "In Review", "Done", "Canceled"
_TURNS = {
    "confirmed": [],
    "revised": [REVISED],
    "twice": [REVISED, REVISED],
    "first stands": [REVISED, FIRST_STANDS],
    "haggled": [_HAGGLING],
}


def plant(scene: Scene) -> None:
    chance, job = scene.chance, new_name(scene, "{word} [refit|roadshow|office move]")
    suppliers = [new_supplier(scene) for _ in range(scene.by_level(2, 4, 6))]
    scene.overrule(scene.people(1)[0], f"the update of the {job} orders")
    rows: list[list[object]] = []
    wanted: list[tuple[str, str, object, object]] = []
    tricky = {"first stands": 2, "haggled": 2, "twice": 1}
    for case in scene.cases(scene.about(4, 14, 32), {"revised": 3, "confirmed": 2, "no mail": 2}, tricky):
        order, (supplier, writer) = scene.reference("PO"), chance.choice(suppliers)
        prices = chance.sample(range(300, 9000, 5), 4)
        price = prices[0] if case == "no mail" else _correspond(scene, writer, f"{job} ({order})", case, prices)
        noted = price if case == "no mail" else prices[chance.choice((0, 1 if case == "first stands" else 0, 3))]
        issue = _track(scene, order, supplier)
        status = chance.choice((issue.state, issue.state, "Todo", scene.by_level("Todo", None, None)))
        rows.append([order, supplier, noted, issue, status])
        if (noted, status) != (price, issue.state) and not scene.leaves_out(order):
            wanted += [(order, "Amount", noted, price), (order, "Status", status, issue.state)]
    orders = Sheet("Orders", ("Order", "Supplier", "Amount", "Issue", "Status"), rows, {"Amount": MONEY})
    totals = Sheet("Totals", ("Figure", "Dollars"), [["Ordered", "=SUM(Orders!C:C)"]], {"Dollars": MONEY})
    file = new_spreadsheet(scene, f"{job} orders", orders, totals)
    for order, header, old, new in wanted:
        if old != new:
            value = new if header == "Amount" else {"reads": new}
            scene.expect.cell(file, {"Order": order}, header, was_blank=old is None, value=value)
    scene.ask(PROMPT, file=file)


def _correspond(scene: Scene, writer: Outsider, subject: str, case: str, prices: list[int]) -> int:
    """Gives the price that stands."""
    chance = scene.chance
    email = receive(scene, writer, f"Order for the {subject}", chance.say(CONFIRMED, amount=dollars(prices[0])))
    for phrases, price in zip(_TURNS[case], prices[1:], strict=False):
        sender = scene.firm.me if phrases == _HAGGLING else writer
        email = follow_up(scene, email, sender, chance.say(phrases, amount=dollars(price)))
    return prices[{"revised": 1, "twice": 2}.get(case, 0)]


def _track(scene: Scene, order: str, supplier: str) -> Issue:
    firm, chance = scene.firm, scene.chance
    issue = file_issue(firm, firm.tracker.teams["Operations"], chance.choice(_STATES), days_ago=(118, 112))
    issue.title, issue.description = f"Get {chance.say(_GOODS)} from {supplier}", f"This is order {order}."
    issue.labels, issue.comments = ["Chore"], []
    return issue


def solve(ask: Ask) -> str:
    table, prices = sheets.tables(drive.named(ask["file"]))[0], {}
    for thread in gmail.threads(f'subject:"{ask["file"].removesuffix(" orders")}"'):
        given = gmail.said(f"{CONFIRMED}\n{REVISED}", thread)
        prices[gmail.reference(thread)] = read_number(given[0 if gmail.said(FIRST_STANDS, thread) else -1]["amount"])
    cells: dict[tuple[int, str], object] = {}
    for index, row in enumerate(table.rows):
        if row["Order"] not in asides.left_out(ask):
            state = linear.issue(row["Issue"])["state"]["name"]
            right = {"Amount": prices.get(row["Order"], row["Amount"]), "Status": state}
            cells |= {(index, header): it for header, it in right.items() if it != row[header]}
    sheets.write(table, cells)
    return "done"
