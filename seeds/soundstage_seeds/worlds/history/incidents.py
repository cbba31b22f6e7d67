"""Outages: a thread while each lasts, then a write-up, a review and follow-ups."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from soundstage_seeds.worlds.history.meetings import arrange
from soundstage_seeds.worlds.history.work import file_issue, product_team, trade_words
from soundstage_seeds.worlds.model.chat import Channel, Message
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.model.timeline import PAST_DAYS, add_working_days

DECLARED = """{code}: {system} [is down|is failing|is unreachable|stopped answering]. [Impact began at|Errors \
since|Started] {time} UTC.
[Declaring|Opening] {code} for {system}. [First failures at|It began at|Graphs drop at] {time} UTC. I'm leading."""
RESOLVED = """[Resolved|Recovered|All clear|Back to normal] [at|as of] {time} UTC.
[We're back|Traffic is healthy again|Errors have stopped]. [Impact ended at|Calling it over at] {time} UTC."""
_UPDATE = """[Looking at|Checking|Digging into] [the last deploy|the database|the load balancer|the queue][ now|, one \
minute|].
[Restarted|Rolled back|Scaled up|Drained] [two nodes|the workers|the primary][, watching.|. No change yet.|. A bit \
better.]
[Support has|We have] [a handful of|a dozen|lots of] [tickets|calls][ about the {feature}| so far|].
Status page [is updated|says we're investigating]."""
_CAUSE = """[an expired certificate|a full disk|a bad migration|a retry storm|a mistyped flag|a slow query|a lost DNS \
record]"""
_WRITE_UP = """
# {code}: {system}

Lead: {lead}
Date: {day}

## What happened
{system} was unavailable for {minutes} minutes, [because of|after|owing to] {cause}. \
[An alert|A customer|Support] [noticed first|told us].

## Follow-ups
{actions}
"""


@dataclass
class Incident:
    code: str
    system: str
    lead: Person
    began: datetime
    minutes: int
    thread: Message

    @property
    def ended(self) -> datetime:
        return self.began + timedelta(minutes=self.minutes)


def outage(firm: Firm, channel: Channel, system: str, days_ago: tuple[int, int]) -> Incident:
    """The thread in that `channel` of an outage of that `system`, from the most to the least `days_ago`."""
    chance, responders = firm.chance, product_team(firm).members
    lead, minutes = chance.choice(responders), chance.randint(12, 170)
    at = firm.timeline.ago(lead, *days_ago)
    began = at.replace(second=0, microsecond=0) - timedelta(minutes=chance.randint(2, 9))
    code = chance.fresh(lambda: f"INC-{began:%m%d}{chance.randint(10, 99)}")
    thread = firm.chat.post(channel, lead, DECLARED, at, code=code, system=system, time=f"{began:%H:%M}")
    incident = Incident(code, system, lead, began, minutes, thread)
    for share in sorted(chance.random() for _ in range(chance.randint(1, 7))):
        firm.chat.reply_at(
            thread, chance.choice(responders), _UPDATE, at + (incident.ended - at) * share, **trade_words(firm)
        )
    told = incident.ended + timedelta(microseconds=chance.randrange(60 * 10**6, 900 * 10**6))
    firm.chat.reply_at(thread, lead, RESOLVED, told, time=f"{incident.ended:%H:%M}")
    return incident


def suffer_incidents(firm: Firm, count: int) -> None:
    chance = firm.chance
    for _ in range(count):
        incident = outage(firm, firm.chat.channels["incidents"], chance.choice(firm.industry.systems), (PAST_DAYS, 12))
        day, days_ago = incident.began.date(), (firm.timeline.today - incident.began.date()).days
        actions = [
            file_issue(firm, product_team(firm), chance.choice(("Done", "")), days_ago=(days_ago - 2, days_ago - 6))
            for _ in range(chance.randint(1, 3))
        ]
        for issue in actions:
            issue.labels.append("Follow-up")
            issue.description += f" From {incident.code}."
        listed = "\n".join(f"- {it}: {it.title}" for it in actions)
        text = chance.write(_WRITE_UP, **vars(incident), day=day, cause=chance.say(_CAUSE), actions=listed)
        written = firm.timeline.after(max(it.created for it in actions), incident.lead)
        firm.drive.file(
            firm.drive.folder("Engineering/Postmortems"),
            f"{incident.code} {incident.system}.md",
            text,
            incident.lead,
            written,
        )
        guests = list(dict.fromkeys([incident.lead, *(it.author for it in incident.thread.replies)]))
        arrange(firm, f"Review of {incident.code}", guests[:4], add_working_days(day, 6, firm.timeline.holidays))
