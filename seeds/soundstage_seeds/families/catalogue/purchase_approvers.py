"""Send each purchase request to the approver that the firm's policy names."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, linear
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.industries import vendor_name
from soundstage_seeds.worlds.phrases import dollars, read_all, read_number

KIND = "policy"

POLICY = Policy(
    "Purchasing Policy",
    "Finance",
    "Who approves a purchase depends on what it costs over its whole term, with any set-up fee. What is above both "
    "limits goes to the Chief Executive Officer. Nobody approves their own request, which goes to the next level "
    "instead.",
    {
        "head": ("The head of the requester's department approves up to ${number}.", (2000, 3500, 5000, 7500)),
        "finance": ("The Head of Finance approves up to ${number}.", (12000, 16000, 20000, 30000)),
    },
)
PROMPT = """
The open issues in the Linear project {project} are purchase requests, each filed by its requester. Assign \
[each|every one] to the person who has to approve it. {policy}

[Go by the latest quote|Use the most recent terms] on each. [The org chart is in Box|Box has the org chart]. [Change \
only the assignee|Nothing else should change].
"""
QUOTE = """[The quote is|They want|It comes to] {amount} a month for {number} months[.|, plus {amount2} to set up.]"""
REQUOTED = """[New quote, replacing the last|They've revised the whole offer]: {amount} a month for {number} months, \
[with no set-up fee|and {amount2} to set up]."""
RIVAL = """[For comparison|Just as a benchmark], a rival that we aren't going with [charges|quoted] {amount} a month."""
ESCALATED = "[Whatever it costs,|Small or not,] {issue} [has to go to|needs the approval of] our chief executive."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    terms = adopt(firm, POLICY)
    scene.overrule(firm.heads["Finance"])
    for issue in scene.issues(project, scene.about(3, 15, 40), "Todo"):
        issue.creator = chance.choice(
            list(firm.heads.values()) if chance.maybe(scene.by_level(0, 0.15, 0.25)) else firm.regulars
        )
        issue.creator = firm.heads["Sales"] if issue.creator is firm.chief else issue.creator
        issue.title = f"Purchase: {vendor_name(chance)}"
        issue.labels = ["Chore"]
        issue.assignee = None
        issue.description, total = _quote(scene, QUOTE)
        for _ in range(chance.randint(0, scene.by_level(0, 2, 3))):
            text, cost = _quote(scene, phrases := chance.choice((REQUOTED, RIVAL)))
            firm.tracker.comment(issue, issue.creator, text)
            total = cost if phrases == REQUOTED else total
        ladder = [firm.heads[issue.creator.department], firm.heads["Finance"], firm.chief]
        level = 2 if _level(terms, total) == 2 or scene.at_times(ESCALATED, issue=issue) else _level(terms, total)
        scene.expect.issue(issue, assigneeId=next(it for it in ladder[level:] if it is not issue.creator))
    scene.ask(PROMPT, project=project, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms = box.terms(POLICY)
    for issue in linear.open_issues(ask["project"]):
        requester = issue["creator"]["email"]
        department = next(it["department"] for it in box.org_chart() if it["email"] == requester)
        ladder = map(box.holder_of, (f"Head of {department}", "Head of Finance", "Chief Executive Officer"))
        level = _level(terms, _total(read_all(f"{QUOTE}\n{REQUOTED}", linear.story(issue))[-1]))
        level = 2 if {"issue": issue["identifier"]} in asides.told(ask, ESCALATED) else level
        linear.update(
            issue, assigneeId=linear.user_id(next(it for it in list(ladder)[level:] if it.email != requester))
        )
    return "done"


def _quote(scene: Scene, phrases: str) -> tuple[str, int]:
    chance = scene.chance
    months, fee = chance.choice((3, 6, 12, 24)), 50 * chance.randint(4, 40)
    monthly = chance.randint(*chance.choice(((600, 8000), (9000, 34000)))) // months
    wording = chance.wording(phrases)
    text = chance.fill(wording, {"amount": dollars(monthly), "number": months, "amount2": dollars(fee)})
    return text, monthly * months + fee * ("{amount2}" in wording)


def _total(quote: dict[str, str]) -> int:
    return read_number(quote["amount"]) * int(quote["number"]) + read_number(quote.get("amount2", "0"))


def _level(terms: dict[str, int], total: int) -> int:
    return sum(total > it for it in terms.values())
