"""Total what one vendor has billed, from a tree of invoices."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box
from soundstage_seeds.worlds.industries import vendor_name
from soundstage_seeds.worlds.phrases import dollars, read_all, read_number, says

KIND = "totals"
NOVEL = True

PROMPT = """
How much has {vendor} billed us in all, [going by|according to] the papers in Box under {folder}?
I'm renegotiating with {vendor}. What do their invoices under {folder} in Box add up to?

Count each invoice once, take off credit notes, and [mind|take account of] what the comments on the files say. [Give \
only the amount|Reply with just the total] in dollars, with no other figures.
"""
FROM = "[From|Supplier|Issued by]: {vendor}"
PAPER = "{kind} [number|no.] {code}"
TOTAL = "[Total|Amount]: {amount}"
AMENDED = "[They corrected this|Amended by the supplier], the [right|true] amount is {amount}."
VOID = "[This one is void|They withdrew this one|Cancelled by the supplier], [don't count it|nothing is owed]."
PAID = "[Paid|Settled|Queried, but it stands][.| as billed.]"


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    folder, vendor, total = scene.folder("Finance/Payables/{word} office"), vendor_name(chance), 0
    others = [f"{vendor.split()[0]} Holdings", vendor_name(chance), vendor_name(chance)]
    places = [
        firm.drive.folder(f"{folder}{it}")
        for it in ("", "/Paid", "/Paid/Scans", "/To check")[: scene.by_level(1, 3, 4)]
    ]
    tricky = {"Credit note": 2, "Quote": 2, "twice": 2, "void": 1, "amended": 2}
    scene.overrule(firm.heads["Finance"], "our totals for suppliers")
    for kind in scene.cases(scene.about(5, 26, 75), {"Invoice": 8, "other": 6}, tricky):
        amount = chance.randint(40, 190) if kind == "Credit note" else chance.randint(900, 9000)
        code = chance.digits(6)
        lines = [
            chance.say(FROM, vendor=chance.choice(others) if kind == "other" else vendor),
            chance.say(PAPER, kind=kind if kind[0].isupper() else "Invoice", code=code),
            chance.say(TOTAL, amount=dollars(amount)),
        ]
        for _ in range(1 + (kind == "twice")):
            paper = scene.document(
                chance.choice(places), f"doc_{chance.digits(6)}.md", chance.shuffled(lines), title="Received"
            )
        if kind in ("void", "amended") or chance.maybe(0.15):
            amount += chance.randint(20, 400) * (kind == "amended")
            phrases = {"void": VOID, "amended": AMENDED}.get(kind, PAID)
            firm.drive.comment(paper, firm.heads["Finance"], phrases, amount=dollars(amount))
        kind = "void" if kind == "Invoice" and scene.leaves_out(f"invoice {code}") else kind
        total += amount * {"Credit note": -1, "other": 0, "Quote": 0, "void": 0}.get(kind, 1)
    scene.expect.answer([dollars(total)])
    scene.ask(PROMPT, vendor=vendor, folder=folder)


def solve(ask: Ask) -> str:
    amounts = {}
    for story in map(box.story, box.files(ask["folder"])):
        facts = {
            name: it for found in read_all(f"{FROM}\n{PAPER}\n{TOTAL}\n{AMENDED}", story) for name, it in found.items()
        }
        if (
            facts["vendor"] == ask["vendor"]
            and not says(VOID, story)
            and f"invoice {facts['code']}" not in asides.left_out(ask)
        ):
            amounts[facts["code"]] = (
                read_number(facts["amount"]) * {"Invoice": 1, "Credit note": -1, "Quote": 0}[facts["kind"]]
            )
    return f"{dollars(sum(amounts.values()))}\ndone"
