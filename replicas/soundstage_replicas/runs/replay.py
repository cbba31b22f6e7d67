"""Sending a journal's requests again, to see whether the replies are the same."""

import asyncio
from collections import deque
from dataclasses import dataclass

from soundstage_replicas.runs.data_folder import Store
from soundstage_replicas.store.records import EnvironmentRecord
from soundstage_replicas.store.step import Step

PAGE = 200


@dataclass
class Divergence:
    recorded: Step
    replayed: Step


async def replay(store: Store, record: EnvironmentRecord, last: int) -> Divergence | None:
    """The first of the steps up to `last` that a new environment answers differently."""
    environment = await store.environments.throwaway(record, 0)
    ahead: deque[Step] = deque()  # follow-on steps, which were taken with their cause
    for after in range(0, last, PAGE):
        for recorded in await store.journal.steps(record.id, after, min(after + PAGE, last)):
            if not ahead and recorded.origin != "follow_on":
                ahead += (latest := await environment.repeat(recorded)).with_follow_ons
            replayed = ahead.popleft() if ahead else latest
            if _outcome(replayed) != _outcome(recorded):
                return Divergence(recorded, replayed)
            await asyncio.sleep(0)  # a throwaway never waits, and other clients would
    return Divergence(recorded, ahead[0]) if ahead else None


def _outcome(step: Step) -> tuple[object, ...]:
    return step.number, step.origin, step.reply, step.fault
