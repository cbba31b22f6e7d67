"""A group of episodes from the same start, as a trainer wants them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from soundstage.client.connection import Connection
from soundstage.client.environment import Environment
from soundstage.client.tasks import Task
from soundstage.episodes.episode import open_episode
from soundstage.episodes.programs import run_command
from soundstage.episodes.result import Rollout
from soundstage.sandbox.access import Command
from soundstage.sandbox.cancelling import Cancellation, Cancelled, cancellable
from soundstage_replicas.errors import BadInput

MAX_DEFAULT_JOBS = 32

CommandOrFunction = Command | Callable[[Environment], object]


def roll_out(
    agent: CommandOrFunction, opening: dict[str, Any], options: dict[str, Any], server: Connection, task: Task
) -> Rollout:
    """`opening` is for `open_episode`, and `options` are for a command."""
    with open_episode(server, task, **opening) as episode:
        returned = None
        if callable(agent):
            with episode._acting():
                returned = agent(episode.env)
        else:
            run_command(episode, agent, **options)
        return episode.finish(returned if isinstance(returned, str) else None)


def side_by_side(work: Callable[[], Rollout], n: int, at_once: int) -> list[Rollout]:
    """The first error stops the commands that are under way, and no other starts after it."""
    group = Cancellation()

    def one() -> Rollout:
        try:
            return group.run(work)
        except BaseException:
            group.cancel()
            raise

    with cancellable(group.cancel), ThreadPoolExecutor(at_once) as pool:
        futures = [pool.submit(one) for _ in range(n)]
        try:
            for future in as_completed(futures):
                if not isinstance(future.exception(), Cancelled):
                    future.result()
        except BaseException:
            group.cancel()
            raise
    return [it.result() for it in futures]


def check_group(n: int, jobs: int | None) -> int:
    """Gives how many run at a time."""
    if n < 1 or (jobs is not None and jobs < 1):
        raise BadInput("n and jobs must be at least 1")
    return jobs or min(n, MAX_DEFAULT_JOBS)
