"""Proposals in chat, and what the person who decides made of each in the end."""

from collections.abc import Callable
from typing import TypeVar

from soundstage_seeds.worlds.history.work import trade_words
from soundstage_seeds.worlds.model.chat import Message
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person

Value = TypeVar("Value")

YES = """[Yes|Yep|OK|Fine|Sure], [go ahead|do it|let's do that|that works|agreed].
[Works for me|Sounds right|Makes sense|No objection from me|Can't see why not], [go for it|approved|let's go with that].
[I was going to say no, but|Not thrilled, but|Had to think about it, but] [you're right|OK then|you've convinced me].
[Not a problem|No reason to refuse|I won't stand in the way]. [Consider it agreed|You have my blessing]."""
NO = """[No|Sorry, no|Not this time], [let's leave it as it is|it stays as it is|we'll keep what we have].
[I'd love to say yes, but|Good idea in principle, but|I see the appeal, but] [we can't|it has to stay put|the answer \
is no].
[I'd rather not|Let's not], [too much hangs on it|we promised otherwise|it only moves the problem].
[Yes, I saw this|Thanks for raising it|OK, I've looked]. [Not approved|I'm turning it down|No change, please]."""
COUNTER = """[Not quite|Close|Nearly], [make it|let's say|go with] {value} [instead|please|and we're agreed].
[I can't do that, but|Not that, but|Meet me halfway:] {value} [is fine|works|is approved].
[Let's settle on|Put down|My call is] {value}[.| for this one.]"""
RETHINK = """[Change of plan|On reflection|Sorry to reopen this|Having slept on it], [make it|it should be|we're \
going with] {value}.
[Ignore|Forget|Scrap] [what I said above|my earlier answer]. [It's|Use|Final answer:] {value}."""
UNDO = """[Scratch that|I take that back|Sorry, I spoke too soon], [leave it as it was|no change after all|back to \
how it was].
[I have to withdraw my OK|I'm reversing my earlier answer|Turns out we can't do this]. [Nothing changes|The original \
stands]."""
REVIVE = """[I've changed my mind|Fine, you win|I was wrong to refuse], [go ahead as first proposed|do what was first \
asked here]."""
WAIT = """[Let me think about it|I'll come back to this|Maybe, but no decision yet|Not saying yes or no until I know \
more]."""
REMARK = """[Does this|Would that|Will it] [affect|hold up|change anything for] the {feature}[ work| launch|]?
[FWIW|For context|Just so it's written down], [{system} is still a bit fragile|Support asked about this too|we had \
the same last quarter].
[I have no strong view|Either is fine by me|Happy whichever way it goes][.|, just tell me.|, as long as we tell \
Support.]
[Bumping this|Reading along|Following][.|, it touches the {feature}.| so I don't lose it.]
[Who else|Which customers] [needs to know|would notice|should we tell]?
[Unrelated, but|While you're all here,|Side note:] [the {feature} demo went well|{system} needs a restart later|lunch \
is here].
[I asked around and|I checked, and|Looked at the numbers and] [nobody minds much|it's a close call|opinions differ]."""

_SIMPLE = {"yes": 5, "no": 2, "counter": 2}
_TANGLED = {"yes rethink": 3, "yes undo": 3, "no revive": 2, "wait yes": 1, "wait": 1, "": 2, "counter rethink": 1}
_PHRASES = {"yes": YES, "no": NO, "counter": COUNTER, "rethink": RETHINK, "undo": UNDO, "revive": REVIVE, "wait": WAIT}


def debate(
    firm: Firm, proposal: Message, decider: Person, proposed: Value, other: Callable[[], Value], *, depth: int
) -> Value | None:
    """Write a thread, and give the value that is agreed at its end, or None if nothing changes.

    Args:
        firm: Where it takes place.
        proposal: The message that starts it.
        decider: The only one whose word counts.
        proposed: The value that the message asks for.
        other: Gives a value that someone may prefer.
        depth: 0 is a plain answer. With more, the decider may think again, and others chime in up to that often.
    """
    chance, agreed = firm.chance, None
    bystanders = [it for it in proposal.channel.members if it not in (decider, firm.me) and not it.left]
    bystanders += filter(None, [firm.namesake(decider)])
    moves = [*chance.weighted(_SIMPLE | (_TANGLED if depth else {})).split(), ""]
    for index, move in enumerate(moves):
        remarks(firm, proposal, bystanders, chance.randint(0, depth))
        if depth and chance.maybe(0.3):
            # A yes that followed another view could be taken as a yes to that.
            opinion = YES if "yes" in moves[index:] else chance.choice((YES, YES, NO, COUNTER))
            firm.chat.reply(proposal, chance.choice(bystanders), opinion, value=other())
        if move:
            value = other()
            firm.chat.reply(proposal, decider, _PHRASES[move], value=value)
            agreed = {"yes": proposed, "revive": proposed, "counter": value, "rethink": value}.get(move)
    return agreed


def remarks(firm: Firm, thread: Message, people: list[Person], count: int) -> None:
    """Add to the `thread` that `count` of replies by those `people`, which settle nothing."""
    for _ in range(count):
        firm.chat.reply(thread, firm.chance.choice(people), REMARK, **trade_words(firm))
