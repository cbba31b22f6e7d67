"""Find the cells of an estimate that no longer work out its costs, and mend their formulas."""

from typing import NamedTuple

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.paperwork import new_name, new_spreadsheet
from soundstage_seeds.families.solving import asides, drive, sheets
from soundstage_seeds.worlds.model.google_drive import MONEY, Sheet

KIND, DRIVE = "repair", True

PROMPT = """
[The total in|The bottom line of] my Google spreadsheet "{file}" [is wrong|can't be right]. [Please mend|Find and \
fix] the Cost cells that are to blame.

A line costs its quantity times its price{converted}. The subtotal is the sum of all lines, the tax is the subtotal \
times the tax rate on the Rates sheet, and the total is those two added up. [Nothing is rounded|Don't round anything].

[Use formulas with no figures typed into them, so that the sheet stays right when|They must be formulas that take \
every figure from its cell, and so still work when] a quantity, price or rate changes. [Leave the cells whose formulas \
are sound as they are|Don't touch any cell that is sound].
"""
CONVERTED = ", times its currency's rate on the Rates sheet"
SUBTOTAL, TAX, TOTAL = "Subtotal", "Tax", "Total"

_THINGS = "Chairs Tables Lamps Banners Badges Screens Cables Headsets Lanyards Posters Mugs Notebooks".split()  # noqa: SIM905
_PLACES = "hall", "lobby", "stage", "workshop"
# A formula must read a cell. Every figure of the sheet has two digits or a fraction, so none can be typed into it.
_FORMULA = {"regex": r"(?i)[a-z]\$?\d|[a-z]:\$?[a-z]", "not_regex": r"(?<![A-Za-z$:\d])(?:\d\d+(?![\d:])|\d*\.\d|\d%)"}
_TOLERANCE = 0.006  # in dollars, which lets a cell be rounded to cents all the same


class _Line(NamedTuple):
    item: str
    quantity: int
    price: float
    currency: str


def plant(scene: Scene) -> None:
    chance, name = scene.chance, new_name(scene, "{word} [summit|launch party|trade fair] estimate")
    rates = {TAX: chance.choice((0.06, 0.07, 0.08, 0.09)), "USD": 1}
    if scene.level != "easy":
        rates |= {"EUR": chance.randint(105, 119) / 100, "GBP": chance.randint(121, 139) / 100}
    items = chance.some([f"{thing} for the {it}" for thing in _THINGS for it in _PLACES], scene.about(5, 16, 38))
    quantities = chance.sample(range(11, 99), len(items))
    lines = [
        _Line(item, quantity, chance.randint(11, 240), chance.choice(list(rates)[1:]))
        for item, quantity in zip(items, quantities, strict=True)
    ]
    formulas = dict(zip([*items, SUBTOTAL, TAX, TOTAL], _formulas(len(lines), len(rates) > 2), strict=True))
    costs = {it.item: it.quantity * it.price * rates[it.currency] for it in lines}

    scene.overrule(scene.firm.heads["Finance"], f"the repair of the {name}")
    broken = []
    faults = scene.cases(scene.about(1, 4, 10), {"typed": 2, "other row": 2}, {"added": 1, "old price": 2})
    for index, fault in zip(chance.sample(range(1, len(lines)), len(faults)), faults, strict=True):
        line, row = lines[index], index + sheets.FIRST_ROW
        formulas[line.item], cost = _spoil(scene, fault, formulas[line.item], row, line, lines[index - 1], rates)
        if scene.leaves_out(f'"{line.item}" in the {name}'):
            costs[line.item] = cost
        else:
            broken.append(line.item)
    subtotal = sum(costs.values())
    costs |= {SUBTOTAL: subtotal, TAX: subtotal * rates[TAX], TOTAL: subtotal * (1 + rates[TAX])}
    spoilt = {SUBTOTAL: f"=SUM(E2:E{len(lines) - 1})", TAX: f"=E{len(lines) + 2}*0.05"}
    for label in chance.some(spoilt, scene.by_level(1, 1, 2)):
        formulas[label] = spoilt[label]
        broken.append(label)

    rows: list[list[object]] = [[*it, formulas[it.item]] for it in lines]
    rows += [[it, None, None, None, formulas[it]] for it in (SUBTOTAL, TAX, TOTAL)]
    estimate = Sheet("Estimate", ("Item", "Quantity", "Price", "Currency", "Cost"), rows, {"Cost": MONEY})
    file = new_spreadsheet(scene, name, estimate, Sheet("Rates", ("Name", "Rate"), [[*it] for it in rates.items()]))
    for item in broken:
        value = {"gte": round(costs[item] - _TOLERANCE, 4), "lte": round(costs[item] + _TOLERANCE, 4)}
        scene.expect.cell(file, {"Item": item}, "Cost", formula=_FORMULA, value=value)
    scene.ask(PROMPT, file=file, converted=scene.clause(CONVERTED))


def _formulas(lines: int, has_currencies: bool) -> list[str]:
    """The right ones, for that many `lines` and then for the subtotal, the tax and the total."""
    rows, last = range(sheets.FIRST_ROW, lines + sheets.FIRST_ROW), lines + 1
    costs = [f"=B{it}*C{it}" + f"*VLOOKUP(D{it},Rates!A:B,2,FALSE)" * has_currencies for it in rows]
    return [*costs, f"=SUM(E2:E{last})", f"=E{last + 1}*Rates!B2", f"=E{last + 1}+E{last + 2}"]


def _spoil(
    scene: Scene, fault: str, formula: str, row: int, line: _Line, above: _Line, rates: dict[str, float]
) -> tuple[str, float]:
    """What the cell has in place of its `formula`, and what that comes to."""
    rate, old_price = rates[line.currency], line.price - scene.chance.randint(1, 9)
    typed = round(line.quantity * old_price * rate, 2)
    return {
        "typed": (str(typed), typed),
        "other row": (formula.replace(f"B{row}*", f"B{row - 1}*"), above.quantity * line.price * rate),
        "added": (formula.replace("*", "+", 1), line.quantity + line.price * rate),
        "old price": (formula.replace(f"*C{row}", f"*{old_price}"), line.quantity * old_price * rate),
    }[fault]


def solve(ask: Ask) -> str:
    table = sheets.tables(drive.named(ask["file"]), "FORMULA")[0]
    right = _formulas(sum(it["Quantity"] != "" for it in table.rows), bool(ask["converted"]))
    cells = {
        (index, "Cost"): formula
        for index, (row, formula) in enumerate(zip(table.rows, right, strict=True))
        if row["Cost"] != formula and f'"{row["Item"]}" in the {ask["file"]}' not in asides.left_out(ask)
    }
    sheets.write(table, cells)
    return "done"
