"""Sending a journal's requests again, to see whether the replies are the same."""

import asyncio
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
    for after in range(0, last, PAGE):
        for recorded in await store.journal.steps(record.id, after, min(after + PAGE, last)):
            replayed = await environment.repeat(recorded)
            if (replayed.reply, replayed.fault) != (recorded.reply, recorded.fault):
                return Divergence(recorded, replayed)
            await asyncio.sleep(0)  # a throwaway never waits, and other clients would
    return None
