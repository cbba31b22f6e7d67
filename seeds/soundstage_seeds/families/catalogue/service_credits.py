"""Work out what customers are owed for outages."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.outages import plant_outages, read_outages
from soundstage_seeds.families.solving import box, linear
from soundstage_seeds.worlds.history.customers import FEE, TIER, file_contract, new_customer
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.phrases import dollars, read_all, read_number

KIND = "policy"

POLICY = Policy(
    "Service Credit Policy",
    "Finance",
    "A customer earns a credit if the system named in their contract was down for long enough in the period. A "
    "credit is a share of the monthly fee, which is a twelfth of the annual fee. Customers on the Starter plan get "
    "none.",
    {
        "minutes": ("A credit is owed for more than {number} minutes of downtime in all.", (60, 150, 240, 330)),
        "Enterprise": ("On the Enterprise plan the credit is {number}% of the monthly fee.", (20, 25, 30, 40)),
        "Business": ("On the Business plan the credit is {number}% of the monthly fee.", (5, 10, 12, 15)),
    },
)
PROMPT = """
The open issues in the Linear project {project} are customers' claims for service credits. [The period covers every \
outage in|The outages of the period are all those in] {channel}, and contracts are in Box. {policy}

Where a credit is owed, comment on the issue with the amount in dollars, and no other figure. [Where none \
is|Otherwise], move the issue to Canceled, without a comment.
"""
CLAIM = "[Credit claim|Claim for downtime|Credit request]: {customer}"
HOSTED = "[Covered system|Service covered]: {system}"


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    terms = adopt(firm, POLICY)
    systems = chance.some(firm.industry.systems, scene.by_level(2, 3, 5))
    channel = scene.channel("[outages|incidents]-{word}", "One thread for each outage")
    scene.overrule(scene.firm.heads["Finance"], "the downtime figures")
    minutes = plant_outages(scene, channel, systems, scene.about(5, 10, 17))
    for issue in scene.issues(project, scene.about(3, 10, 26), "Todo"):
        customer, system = new_customer(firm), chance.choice(systems)
        file_contract(firm, customer, chance.say(HOSTED, system=system))
        issue.title, issue.labels = chance.say(CLAIM, customer=customer), ["Customer"]
        issue.description = chance.say(
            "They [say|reckon] that they lost [about|at least] {n} hours.", n=chance.randint(2, 9)
        )
        if credit := _credit(terms, customer.tier, customer.fee, minutes[system]):
            scene.expect.added("linear.comments", {"issueId": issue.id, "visible_text": {"mentions": dollars(credit)}})
        else:
            scene.expect.issue(issue, stateId=project.team.states["Canceled"])
    scene.ask(PROMPT, project=project, channel=channel, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms, minutes = box.terms(POLICY), read_outages(ask)
    for issue in linear.open_issues(ask["project"]):
        contract = box.contract(read_all(CLAIM, issue["title"])[0]["customer"])
        facts = {name: it for found in read_all(f"{TIER}\n{FEE}\n{HOSTED}", contract) for name, it in found.items()}
        if credit := _credit(terms, facts["tier"], read_number(facts["amount"]), minutes[facts["system"]]):
            linear.comment(issue, f"The credit is {dollars(credit)}.")
        else:
            linear.move(issue, "Canceled")
    return "done"


def _credit(terms: dict[str, int], tier: str, fee: int, minutes: int) -> int:
    return fee * terms.get(tier, 0) // 1200 if minutes > terms["minutes"] else 0
