"""Give new bugs their priorities by the firm's policy."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, box, linear
from soundstage_seeds.worlds.history.customers import TIER, file_contract, new_customer
from soundstage_seeds.worlds.history.policies import Policy, adopt
from soundstage_seeds.worlds.history.work import issue_title
from soundstage_seeds.worlds.phrases import read_all, says

KIND = "policy"

POLICY = Policy(
    "Bug Priority Policy",
    "Support",
    "A bug's priority starts from the number of users that it affects, and is Low below all of the marks. It then "
    "goes up one step if the customer is on the Enterprise plan, and down one step if there is a workaround. Apply "
    "both steps together, and stay within Low and Urgent.",
    {
        "urgent": ("A bug starts as Urgent from {number} affected users.", (400, 500, 650, 800)),
        "high": ("A bug starts as High from {number} affected users.", (100, 150, 200, 260)),
        "medium": ("A bug starts as Medium from {number} affected users.", (10, 25, 40, 60)),
    },
)
PROMPT = """
[Please set|Work out] the priority of [each|every] issue in Triage in the Linear project {project}. {policy}
The bugs in Triage under {project} in Linear have no priorities yet. [Can you set them|Please give each one]? {policy}

[Use the latest that is known about each|Go by the newest facts on each issue]. [Contracts are in Box|Customers' \
plans are in their contracts].

[Leave them in Triage|Change nothing else].
"""
REPORTED = "[Reported by|From|Raised by] {customer}."
AFFECTED = "[It affects|Seen by|Hits] {number} users[ so far| that we know of|]."
REVISED = """[Recounted from the logs|New figure from the customer|Ran the query again]: {number} users[ are \
affected| in all|]."""
WORKAROUND = """[There is a workaround|They can get round it|Found a way round]: [reloading twice|using the old \
page|exporting first] [works|does the job]."""
NO_WORKAROUND = """[That way round has stopped working|The workaround doesn't hold|So much for the workaround], \
[they're stuck again|there is none now].
[The workaround no longer helps|Their way round is gone], [so there is none|and we have no other]."""
SEATS = """[For context|By the way], the account has {number} users in total, [most of them unaffected|not all on \
this page]."""
RECOUNTED = "[The true count for|The final number for] {issue} is {number} [affected users|users affected]."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    terms = adopt(firm, POLICY)
    customers = [new_customer(firm) for _ in range(scene.by_level(2, 6, 12))]
    for customer in customers:
        file_contract(firm, customer)
    scene.issues(project, scene.about(2, 6, 12))
    scene.overrule(firm.heads["Support"])
    for issue in scene.issues(project, scene.about(4, 16, 40), "Triage"):
        customer, users, has_workaround = chance.choice(customers), _any_count(scene), False
        issue.title, issue.labels = issue_title(firm, is_bug=True), ["Bug", "Customer"]
        issue.description = f"{chance.say(REPORTED, customer=customer)}\n{chance.say(AFFECTED, number=users)}"
        for _ in range(chance.randint(0, scene.by_level(1, 2, 5))):
            phrases = chance.choice((REVISED, SEATS, NO_WORKAROUND if has_workaround else WORKAROUND))
            number = _any_count(scene)
            firm.tracker.comment(
                issue, chance.choice(project.members), phrases, number=number + 900 * (phrases == SEATS)
            )
            users = number if phrases == REVISED else users
            has_workaround = phrases == WORKAROUND or (has_workaround and phrases != NO_WORKAROUND)
        if scene.at_times(RECOUNTED, issue=issue, number=(recount := _any_count(scene))):
            users = recount
        scene.expect.issue(issue, priority=_priority(terms, users, customer.tier, has_workaround))
    scene.ask(PROMPT, project=project, policy=scene.allude(POLICY))


def solve(ask: Ask) -> str:
    terms = box.terms(POLICY)
    for issue in (it for it in linear.issues(ask["project"]) if it["state"]["type"] == "triage"):
        story = linear.story(issue)
        tier = read_all(TIER, box.contract(read_all(REPORTED, story)[0]["customer"]))[0]["tier"]
        news = [says(WORKAROUND, it) for it in story.splitlines() if says(f"{WORKAROUND}\n{NO_WORKAROUND}", it)]
        counts = read_all(f"{AFFECTED}\n{REVISED}", story) + [
            it for it in asides.told(ask, RECOUNTED) if it["issue"] == issue["identifier"]
        ]
        linear.update(issue, priority=_priority(terms, int(counts[-1]["number"]), tier, any(news[-1:])))
    return "done"


def _any_count(scene: Scene) -> int:
    return scene.chance.randint(*scene.chance.choice(((2, 70), (80, 290), (350, 880))))


def _priority(terms: dict[str, int], users: int, tier: str, has_workaround: bool) -> int:
    start = 4 - sum(users >= it for it in terms.values())
    return min(max(start - (tier == "Enterprise") + has_workaround, 1), 4)
