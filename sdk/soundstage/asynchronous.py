"""The SDK for asyncio. Each call is its blocking twin, run on a thread, so the two cannot drift apart."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from soundstage.environment import Environment
from soundstage.rollouts import Attempt, Rollout, check_group, roll_out
from soundstage.run import Run
from soundstage.sandbox.access import Command
from soundstage.sandbox.bots import Bot
from soundstage.stage import Soundstage
from soundstage.tasks.loading import TaskSource

# asyncio's own pool has a few threads, and a running command holds one.
_THREADS = ThreadPoolExecutor(1024, thread_name_prefix="soundstage")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Twin = TypeVar("Twin")


async def in_thread(work: Callable[Arguments, Result], *args: Arguments.args, **options: Arguments.kwargs) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, partial(work, *args, **options))


class _Twinned(Generic[Twin]):
    def __init__(self, sync: Twin) -> None:
        self.sync = sync


def _threaded(
    method: Callable[Concatenate[Twin, Arguments], Result],
) -> Callable[Concatenate[_Twinned[Twin], Arguments], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def call(self: _Twinned[Twin], /, *args: Arguments.args, **options: Arguments.kwargs) -> Result:
        return await in_thread(method, self.sync, *args, **options)

    return call


class Opening:
    """An environment on its way. Await it, or use it in `async with`, which deletes it afterwards."""

    def __init__(self, make: Callable[[], Environment]) -> None:
        self._make = make

    def __await__(self) -> Generator[Any, None, "AsyncEnvironment"]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> "AsyncEnvironment":
        self._opened = AsyncEnvironment(await in_thread(self._make))
        return self._opened

    async def __aexit__(self, *exception: object) -> None:
        await self._opened.delete()


def _opening(
    method: Callable[Concatenate[Twin, Arguments], Environment],
) -> Callable[Concatenate[_Twinned[Twin], Arguments], Opening]:
    @wraps(method)
    def call(self: _Twinned[Twin], /, *args: Arguments.args, **options: Arguments.kwargs) -> Opening:
        return Opening(partial(method, self.sync, *args, **options))

    return call


class AsyncRun(_Twinned[Run]):
    diff = _threaded(Run.diff)
    grade = _threaded(Run.grade)
    end = _threaded(Run.end)
    result = _threaded(Run.result)
    steps = _threaded(Run.steps)
    deliveries = _threaded(Run.deliveries)
    replay = _threaded(Run.replay)

    @property
    def id(self) -> str:
        return self.sync.id


class AsyncBot(_Twinned[Bot]):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()

    wait = _threaded(Bot.wait)
    wait_ready = _threaded(Bot.wait_ready)
    stop = _threaded(Bot.stop)

    def poll(self) -> int | None:
        return self.sync.poll()


class AsyncEnvironment(_Twinned[Environment]):
    """`sync` is the same environment with blocking methods, which the executors take."""

    def __init__(self, sync: Environment) -> None:
        super().__init__(sync)
        self.id, self.info, self.prompt = sync.id, sync.info, sync.prompt
        self.proxy_url, self.ca_certificate = sync.proxy_url, sync.ca_certificate

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.delete()

    run = _threaded(Environment.run)
    solve = _threaded(Environment.solve)
    request = _threaded(Environment.request)
    variables = _threaded(Environment.variables)
    token = _threaded(Environment.token)
    diff = _threaded(Environment.diff)
    grade = _threaded(Environment.grade)
    steps = _threaded(Environment.steps)
    save_template = _threaded(Environment.save_template)
    delete = _threaded(Environment.delete)
    add_receiver = _threaded(Environment.add_receiver)
    deliveries = _threaded(Environment.deliveries)
    settle = _threaded(Environment.settle)
    fork = _opening(Environment.fork)

    async def spawn(self, /, command: Command, **options: Any) -> AsyncBot:
        return AsyncBot(await in_thread(self.sync.spawn, command, **options))

    async def advance_clock(self, by: timedelta | str | float) -> datetime:
        return await in_thread(self.sync.clock.advance, by)

    @property
    def current_run(self) -> AsyncRun:
        return AsyncRun(self.sync.current_run)

    async def start_run(self, spec: Any = None) -> AsyncRun:
        return AsyncRun(await in_thread(self.sync.start_run, spec))


AsyncAgent = Command | Callable[[AsyncEnvironment], Awaitable[object]]


def _run_to_the_end(agent: Callable[[AsyncEnvironment], Awaitable[object]], env: Environment) -> object:
    async def act() -> object:
        return await agent(AsyncEnvironment(env))

    return asyncio.run(act())


class AsyncSoundstage(_Twinned[Soundstage]):
    """As `Soundstage`: it embeds a server, or with `url` joins one."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        home: str | os.PathLike[str] | None = None,
        allow: Sequence[str] = (),
    ) -> None:
        super().__init__(Soundstage(url, key, home=home, allow=allow))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    environment = _opening(Soundstage.environment)
    find_environment = _opening(Soundstage.find_environment)
    fork = _opening(Soundstage.fork)
    environments = _threaded(Soundstage.environments)
    runs = _threaded(Soundstage.runs)
    templates = _threaded(Soundstage.templates)
    export_template = _threaded(Soundstage.export_template)
    suites = _threaded(Soundstage.suites)
    tasks = _threaded(Soundstage.tasks)
    task = _threaded(Soundstage.task)
    import_seed = _threaded(Soundstage.import_seed)
    import_suite = _threaded(Soundstage.import_suite)
    import_agent_diff = _threaded(Soundstage.import_agent_diff)
    prune = _threaded(Soundstage.prune)
    close = _threaded(Soundstage.close)

    async def find_run(self, run_id: str) -> AsyncRun:
        return AsyncRun(await in_thread(self.sync.find_run, run_id))

    async def rollouts(
        self,
        task: TaskSource,
        agent: AsyncAgent,
        n: int,
        *,
        seed: int = 0,
        jobs: int | None = None,
        ray: str | None = None,
        **options: Any,
    ) -> list[Rollout]:
        """As `Soundstage.rollouts`, for a command or an async function."""
        if ray is not None:
            blocking = partial(_run_to_the_end, agent) if callable(agent) else agent
            return await in_thread(self.sync.rollouts, task, blocking, n, seed=seed, jobs=jobs, ray=ray, **options)
        chosen, turns = await self.task(task), asyncio.Semaphore(check_group(n, jobs))

        async def attempt() -> Rollout:
            async with turns, self.environment(task=chosen, seed=seed) as env:
                if not callable(agent):
                    return await in_thread(roll_out, env.sync, agent, options)
                going = Attempt(env.sync)
                with going.calling():
                    going.note_answer(await agent(env))
                return await in_thread(going.finish)

        return list(await asyncio.gather(*(attempt() for _ in range(n))))
