"""Who is calling the control API, and which environments are theirs."""

from contextvars import ContextVar
from dataclasses import dataclass

from soundstage_proxy.control.ids import environment_id
from soundstage_proxy.control.state import Platform
from soundstage_replicas.errors import NotFound
from soundstage_replicas.runtime.environment import LiveEnvironment
from soundstage_replicas.store.records import EnvironmentRecord


@dataclass(frozen=True)
class Caller:
    host: str  # the name by which they reached us, which also reaches a proxy that listens on every address
    key_name: str | None  # None for the operator, who may see everything


OPERATOR = Caller("127.0.0.1", None)
caller: ContextVar[Caller] = ContextVar("caller", default=OPERATOR)


def key_name() -> str | None:
    return caller.get().key_name


async def own_record(platform: Platform, env_id: str) -> EnvironmentRecord:
    """The record of one of the caller's environments, open or not. Another's looks like one that does not exist."""
    record = await platform.store.environments.record(environment_id(env_id))
    if not record.belongs_to(key_name()):
        raise NotFound("environment not found")
    return record


async def own_environment(platform: Platform, env_id: str) -> LiveEnvironment:
    return await platform.store.environments.get((await own_record(platform, env_id)).id)
