"""List the requests in a help channel that still wait for its team."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, slack
from soundstage_seeds.worlds.history.work import trade_words
from soundstage_seeds.worlds.phrases import read_all, says

KIND = "totals"

PROMPT = """
Which requests in {channel} are still waiting [for|on] the help desk? The desk is {desk}.
I'm chasing the help desk ({desk}). Which of the requests in {channel} do they still owe an answer?

A request waits unless one of them has given a fix that the asker hasn't since said didn't work, or the asker has \
withdrawn it. [Advice from anyone else doesn't count, nor does a promise to look|A promise to look, or a tip from \
someone else, is no fix].

[List only those references|Give just their references], and no others.
"""
REQUEST = """{issue}: [I can't open|I'm locked out of|Nothing loads in|I need access to] [the {feature}|{system}|the \
VPN|the wiki][, can someone help?|. Any ideas?]"""
FIX = """[I've reset it on our side|Your access is restored|I've added you to the right group|Patched the config], \
[try now|it should work again]."""
LOOKING = """[Looking into it|I'll get to this after lunch|Added to my list][.|, bear with me.]"""
STILL = """[Still broken|That didn't help|Same error as before], [sorry|I'm afraid]."""
THANKS = """[That did it|Works now|All good], [thanks|thank you]."""
WITHDRAWN = """[Never mind|Please ignore this], [I sorted it myself|I don't need it any more]."""
TIP = """[Have you tried|For me it helped] [signing out and in|another browser|waiting a bit][?|.]"""

# What is said, by the desk, the asker or someone else, and whether it then waits.
_STORIES: dict[tuple[tuple[str, str], ...], bool] = {
    (): True,
    (("desk", FIX),): False,
    (("desk", LOOKING),): True,
    (("desk", LOOKING), ("desk", FIX), ("asker", THANKS)): False,
    (("other", TIP), ("asker", WITHDRAWN)): False,
    (("desk", FIX), ("asker", STILL)): True,
    (("desk", FIX), ("asker", STILL), ("desk", FIX)): False,
    (("desk", FIX), ("asker", STILL), ("desk", LOOKING)): True,
    (("other", FIX),): True,
    (("desk", FIX), ("other", STILL)): False,
    (("other", TIP), ("desk", FIX), ("asker", THANKS)): False,
}


def plant(scene: Scene) -> None:
    firm, chance = scene.firm, scene.chance
    desk = scene.people(scene.by_level(1, 2, 3))
    namesakes = [it for one in desk if (it := firm.namesake(one))]
    others = [it for it in (*scene.people(20), *namesakes) if it not in (*desk, firm.heads["Operations"])]
    channel = scene.channel("[help|it-help]-{word}", "Ask the help desk", [*desk, *others])
    waiting = []
    stories = {it: 1 if waits else 4 for it, waits in list(_STORIES.items())[: scene.by_level(4, 8, 11)]}
    scene.overrule(firm.heads["Operations"], "the help desk's backlog")
    for story in chance.deal(scene.about(5, 24, 90), stories):
        code, (asker, other) = scene.reference("REQ"), chance.some(dict.fromkeys(others), 2)
        thread = scene.post(channel, asker, REQUEST, issue=code, **trade_words(firm))
        for role, phrases in story:
            firm.chat.reply(thread, {"desk": chance.choice(desk), "asker": asker, "other": other}[role], phrases)
        waiting += [code] * (_STORIES[story] and not scene.leaves_out(code, after=thread))
    scene.expect.answer(waiting)
    scene.ask(PROMPT, channel=channel, desk=", ".join(map(str, desk)))


def solve(ask: Ask) -> str:
    desk, waiting = [slack.user(it).id for it in ask["desk"].split(", ")], []
    for request, *answers in slack.threads(ask["channel"], REQUEST):
        waits = True
        for it in answers:
            if it["user"] in desk and says(FIX, it["text"]):
                waits = False
            elif it["user"] == request["user"] and says(f"{STILL}\n{WITHDRAWN}", it["text"]):
                waits = says(STILL, it["text"])
        waiting += [read_all(REQUEST, request["text"])[0]["issue"]] * waits
    return f"{', '.join(it for it in waiting if it not in asides.left_out(ask))}\ndone"
