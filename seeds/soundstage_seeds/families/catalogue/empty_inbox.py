"""File everything in an inbox, into which more keeps arriving."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box
from soundstage_seeds.worlds.model.drive import File, Folder, table
from soundstage_seeds.worlds.phrases import read_all

KIND = "changes"
NOVEL = True

PROMPT = """
The post room scans letters into {folder}/Inbox in Box[, and is at it right now|, all day long]. Move each letter \
into the folder of the customer whom it's about, beside the inbox.

Letters give an account number or a name. Accounts.csv in {folder} says whose number is whose, and [where the two \
disagree, the number wins|the number counts if a letter has both]. The inbox should be empty when you finish.
"""
ACCOUNT = "[Account|Account number|Our ref]: {number}"
SENDER = "[From|Sent by|On behalf of]: {customer}"
BODY = "[Please note our new address|We enclose the signed form|We dispute the last invoice|Thank you for the visit]."
MISFILED = "{name} [has the wrong details on it|is misleading], and [belongs with|should be filed under] {customer}."


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    folder, clerk = scene.folder("Operations/Post/{word} office"), firm.heads["Operations"]
    inbox = firm.drive.folder(f"{folder}/Inbox")
    numbers = {it: chance.digits(7) for it in chance.some(firm.customers, scene.by_level(3, 6, 12))}
    places = {it: firm.drive.folder(f"{folder}/{it}") for it in numbers}
    scene.file(folder, "Accounts.csv", table("customer,account", numbers.items()))

    def letter() -> tuple[str, str, Folder]:
        customer, named = chance.choice(list(numbers)), chance.choice(list(numbers))
        by_number = chance.say(ACCOUNT, number=numbers[customer])
        by_name = chance.say(SENDER, customer=customer)
        lines = chance.choice(([by_number], [by_name], [chance.say(SENDER, customer=named), by_number]))
        return f"letter_{chance.digits(6)}.md", "\n".join([*lines, chance.say(BODY)]) + "\n", places[customer]

    scene.overrule(firm.heads["Sales"])
    for name, text, place in (letter() for _ in range(scene.about(3, 12, 34))):
        other = chance.choice([it for it in places.values() if it is not place])
        place = other if scene.at_times(MISFILED, name=name, customer=other.name) else place
        scene.expect.moved(last := scene.file(inbox, name, text, clerk), place)
    for name, text, place in [letter() for _ in range(scene.by_level(1, 2, 4))]:
        upload = {
            "as": clerk.email,
            "box": "uploads.file",
            "with": {"name": name, "parent": {"id": inbox.id}, "content": text},
        }
        scene.expect.colleague({"diff_type": "changed", "entity": "box_files", "where": {"name": last.name}}, upload)
        scene.expect.changed("box_files", {"name": name}, {"parent_id": place.id})
        last = File("", name, inbox, [])
    scene.ask(PROMPT, folder=folder)


def solve(ask: Ask) -> str:
    owners = {it["account"]: it["customer"] for it in box.rows(box.item(f"{ask['folder']}/Accounts.csv"))}
    while letters := box.files(f"{ask['folder']}/Inbox"):
        for letter in letters:
            facts = [
                *read_all(f"{SENDER}\n{ACCOUNT}", box.text(letter)),
                *(it for it in asides.told(ask, MISFILED) if it["name"] == letter["name"]),
            ][-1]
            box.move(letter, f"{ask['folder']}/{facts.get('customer') or owners[facts['number']]}")
    return "done"
