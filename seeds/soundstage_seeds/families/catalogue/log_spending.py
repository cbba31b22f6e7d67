"""Add to a ledger the purchases that were reported in chat and are not in it yet."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.paperwork import new_name, new_spreadsheet, plainly_named
from soundstage_seeds.families.solving import asides, drive, sheets, slack
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.model.google_drive import DATE, MONEY, Sheet
from soundstage_seeds.worlds.phrases import dollars, read_day, read_number

KIND, DRIVE = "reconcile", True

PROMPT = """
People report what they buy in {channel}, and I [keep track of it|log it] in the Google spreadsheet "{file}". [Please \
add|Add] a row for each receipt that [is missing there|I haven't entered yet], with all of its columns filled in.

[Go by the buyer's last word on the amount|If a buyer corrected an amount, use the new one], and [skip|leave out] \
whatever was refunded. [The total on the other sheet must count the new rows|The new amounts have to show up in the \
total]. [Leave my rows as they are|Don't change the rows that are there].
"""
BOUGHT = """[I paid|Spent|Put down] {amount} for {goods} on {day}, receipt {receipt}.
Receipt {receipt}: {goods}, [bought|paid for] on {day}, {amount}."""
CORRECTED = "[Sorry, I misread the receipt|Correction|I forgot the delivery charge], [it was|make that] {amount}."
REFUNDED = "[I took this back|The shop cancelled this], and [got a full refund|the money is back on my card]."

_GUESS = "[Wasn't it|I thought that was|Last time it was] [more like|about] {amount}?"
_GOODS = "[snacks|printing|a taxi|flowers|extension leads|name tags|coffee|postage|markers|a projector bulb]"


def plant(scene: Scene) -> None:
    firm, chance, name = scene.firm, scene.chance, new_name(scene, "{word} [offsite|hack week|open day]")
    buyers = plainly_named(scene)[: scene.by_level(3, 6, 10)]
    channel = scene.channel(f"{name} spending", f"Receipts for the {name}", buyers)
    scene.overrule(firm.heads["Finance"], f"the {name} ledger")
    logged: list[list[object]] = []
    missing = {}
    tricky = {"corrected": 2, "refunded": 1, "doubted": 1, "said twice": 1}
    for case in scene.cases(scene.about(5, 14, 30), {"new": 3, "logged": 4}, tricky):
        buyer, receipt, day = chance.choice(buyers), scene.reference("RC"), firm.timeline.day(-60, -34)
        amount, other = chance.sample(range(12, 480), 2)
        said = {"amount": dollars(amount), "goods": chance.say(_GOODS), "day": day, "receipt": receipt}
        report = scene.post(channel, buyer, BOUGHT, **said)
        remarks(firm, report, buyers, chance.randint(0, scene.by_level(0, 1, 2)))
        if case == "said twice":
            scene.post(channel, buyer, BOUGHT, **said)
        elif case == "doubted":
            firm.chat.reply(report, scene.member(channel, buyer), _GUESS, amount=dollars(other))
        elif case in ("corrected", "refunded"):
            firm.chat.reply(report, buyer, CORRECTED if case == "corrected" else REFUNDED, amount=dollars(other))
        if case == "logged":
            logged.append([receipt, day, buyer, amount])
        elif case != "refunded" and not scene.leaves_out(receipt, report):
            facts = {"Date": {"mentions": str(day)}, "Buyer": {"mentions": buyer.name}}
            missing[receipt] = {"Receipt": receipt, **facts, "Amount": other if case == "corrected" else amount}
    logged.sort(key=lambda it: str(it[1]))
    ledger = Sheet("Receipts", ("Receipt", "Date", "Buyer", "Amount"), logged, {"Date": DATE, "Amount": MONEY})
    total = Sheet("Total", ("Figure", "Dollars"), [["Spent", "=SUM(Receipts!D:D)"]], {"Dollars": MONEY})
    file = new_spreadsheet(scene, f"{name} ledger", ledger, total)
    for receipt, row in missing.items():
        for header, value in row.items():
            scene.expect.cell(file, {"Receipt": receipt}, header, was_blank=True, value=value)
    scene.ask(PROMPT, channel=channel, file=file)


def solve(ask: Ask) -> str:
    table, rows = sheets.tables(drive.named(ask["file"]))[0], {}
    for thread in slack.threads(ask["channel"], BOUGHT):
        (bought,) = slack.said(BOUGHT, thread[:1])
        buyer, receipt = slack.user(bought["user"]), bought["receipt"]
        amount = read_number([bought, *slack.said(CORRECTED, thread, buyer)][-1]["amount"])
        if not slack.said(REFUNDED, thread, buyer):
            day = str(read_day(bought["day"]))
            rows[receipt] = {"Receipt": receipt, "Date": day, "Buyer": buyer.name, "Amount": amount}
    settled = {it["Receipt"] for it in table.rows} | asides.left_out(ask)
    sheets.append(table, [row for receipt, row in rows.items() if receipt not in settled])
    return "done"
