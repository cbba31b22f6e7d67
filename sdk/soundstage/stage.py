"""The SDK's entry point."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from soundstage.backend import Backend
from soundstage.environment import DEFAULT_TTL_SECONDS, Environment, open_fork
from soundstage.rollouts import Agent, Rollout, check_group, roll_out
from soundstage.run import Run, SpecSource
from soundstage.sandbox.access import wants_seal
from soundstage.sandbox.answers import remember_source
from soundstage.sandbox.bots import stop_bots
from soundstage.tasks.loading import Task, TaskSource, find_task, find_tasks
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.common import Nothing
from soundstage_proxy.control.messages.environments import EnvRef, EnvSummary, ForkEnv, InitEnv
from soundstage_proxy.control.messages.runs import RunRef, RunsQuery, RunSummary
from soundstage_proxy.control.messages.suites import SuiteInfo, SuitesQuery
from soundstage_proxy.control.messages.templates import TemplateInfo, TemplateRef
from soundstage_proxy.home import default_home
from soundstage_replicas.documents import validating
from soundstage_replicas.errors import BadInput, unknown_name
from soundstage_replicas.lines import locating

if TYPE_CHECKING:
    from soundstage.embedded import Embedded
    from soundstage.importers.agent_diff import Imported
    from soundstage_replicas.store.pruning import Pruned

DEFAULT_TEMPLATE = "company"


class Soundstage:
    """Embeds a server that keeps its data in `home`, or with `url` joins one that is running."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        home: str | os.PathLike[str] | None = None,
        allow: Sequence[str] = (),
    ) -> None:
        self.home = Path(home or default_home()).absolute()
        self.allow = tuple(allow)
        self._embedded: Embedded | None = None
        self._backend: Backend
        # Imported here, so that `import soundstage` does not load the server.
        if url:
            from soundstage.remote import Remote

            if allow:
                raise BadInput("only the server's operator can allow a host: `soundstage serve --allow HOST`")
            self._backend = Remote(url, key or os.environ.get("SOUNDSTAGE_API_KEY"))
        else:
            from soundstage import embedded

            self._backend = self._embedded = embedded.Embedded(self.home, allow)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        stop_bots(self._backend)
        self._backend.close()

    def environment(
        self,
        *templates: str,
        task: TaskSource | None = None,
        spec: SpecSource | None = None,
        user: str | None = None,
        seed: int = 0,
        now: datetime | str | None = None,
        strict_auth: bool = False,
        ttl_seconds: int = DEFAULT_TTL_SECONDS,
        faults: Sequence[Mapping[str, Any]] = (),
        rate_limits: bool = False,
        gateway: bool = False,
    ) -> Environment:
        """Make an environment from templates, or for a task or a task file, and start a run in it."""
        chosen = self.task(task) if task else None
        with validating():
            ask = InitEnv(
                templates=list(templates) or (None if task else [DEFAULT_TEMPLATE]),
                impersonate_user_id=user,
                seed=seed,
                now=now,
                strict_auth=strict_auth,
                ttl_seconds=ttl_seconds,
                faults=list(faults),
                rate_limits=rate_limits,
                gateway=gateway,
                **(chosen.as_fields() if chosen else {}),
            )
        with locating(chosen.path) if chosen and chosen.path else nullcontext():
            environment = Environment(self._backend, self._backend.call(endpoints.INIT_ENV, ask), self.home, chosen)
        try:
            environment.start_run(spec)
        except BadInput:
            environment.delete()
            raise
        return environment

    def rollouts(
        self,
        task: TaskSource,
        agent: Agent,
        n: int,
        *,
        seed: int = 0,
        jobs: int | None = None,
        ray: str | None = None,
        **options: Any,
    ) -> list[Rollout]:
        """Run an agent `n` times from the same start, side by side. A command takes the options of `env.run`.

        `ray` is the address of a Ray cluster to run them on.
        """
        chosen, at_once = self.task(task), check_group(n, jobs)
        if not callable(agent):
            options["sealed"] = wants_seal(options.get("sealed"))  # decided here, and not on a Ray node
        attempt = partial(_attempt, agent, seed, options)
        if ray is not None:
            from soundstage.cluster.driver import run_on_cluster

            results = dict(run_on_cluster(self, ray, [(chosen, attempt)] * n, jobs))
            return [results[position] for position in range(n)]
        with ThreadPoolExecutor(at_once) as pool:
            return list(pool.map(attempt, [self] * n, [chosen] * n))

    def find_environment(self, environment_id: str) -> Environment:
        """An open environment, perhaps one that another program made. Call `start_run` before `diff` or `grade`."""
        info = self._backend.call(endpoints.GET_ENV, EnvRef(env_id=environment_id))
        return Environment(self._backend, info, self.home)

    def find_run(self, run_id: str) -> Run:
        """A stored run, by its id or the start of it. `last` is the newest."""
        return Run(self._backend, self._backend.call(endpoints.GET_RUN, RunRef(run_id=run_id)).run_id)

    def fork(
        self, run_id: str, at_step: int | None = None, *, carry_on: bool = True, ttl_seconds: int = DEFAULT_TTL_SECONDS
    ) -> Environment:
        """A new environment as a stored run left it, or as it was after that step. It carries on the run if asked."""
        run = self._backend.call(endpoints.GET_RUN, RunRef(run_id=run_id))
        last = run.last_step if at_step is None else at_step
        with validating():
            ask = ForkEnv(
                env_id=run.environment_id,
                at_step=last,
                run_id=run.run_id if carry_on else None,
                ttl_seconds=ttl_seconds,
            )
        return open_fork(self._backend, ask, self.home)

    def environments(self) -> list[EnvSummary]:
        return self._backend.call(endpoints.LIST_ENVS, Nothing()).environments

    def runs(self, limit: int = 20) -> list[RunSummary]:
        return self._backend.call(endpoints.LIST_RUNS, RunsQuery(limit=limit)).runs

    def templates(self) -> list[TemplateInfo]:
        return self._backend.call(endpoints.LIST_TEMPLATES, Nothing()).templates

    def export_template(self, name: str) -> dict[str, Any]:
        """A template as a seed, with its files inside."""
        ids = {it.name: it.id for it in self.templates()}
        if parts := [known for known in ids if known.startswith(f"{name}/")]:
            raise BadInput(f"a seed holds one service, so name one of {', '.join(parts)}")
        if name not in ids:
            raise BadInput(unknown_name("template", name, ids))
        return self._backend.call(endpoints.EXPORT_TEMPLATE, TemplateRef(template_id=ids[name])).seed

    def suites(self) -> list[SuiteInfo]:
        return self._backend.call(endpoints.LIST_SUITES, SuitesQuery()).test_suites

    def tasks(self, suite: str | os.PathLike[str]) -> list[Task]:
        """The tasks of a suite, or of a folder."""
        return find_tasks(self._backend, suite)

    def task(self, name_or_file: TaskSource) -> Task:
        return find_task(self._backend, name_or_file)

    def import_suite(
        self, path: str | os.PathLike[str], *, name: str | None = None, replace: bool = False
    ) -> list[str]:
        """Store a folder of task files, one of them, or a suite file of Agent-Diff's. Gives the tasks' names.

        A different suite of that name is refused, unless `replace` is true.
        """
        from soundstage.importers.suite import import_suite

        server = self._own_server()
        names, sources = server.wait(import_suite(server.platform.store, Path(path), name, replace))
        for source in sources:
            remember_source(self.home, source)
        return names

    def import_seed(
        self,
        path: str | os.PathLike[str],
        *,
        name: str | None = None,
        service: str | None = None,
        replace: bool = False,
    ) -> str:
        """Make a template from a seed file, and return its name. That is the file's, unless `name` is given.

        A different template of that name is refused, unless `replace` is true.
        """
        from soundstage.importers.seed import import_seed

        server = self._own_server()
        template = server.wait(import_seed(server.platform.store, Path(path), name, service, replace))
        remember_source(self.home, Path(path))
        return template

    def import_agent_diff(
        self,
        checkout: str | os.PathLike[str],
        *,
        skip_invalid_tasks: bool = False,
        replace: bool = False,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "Imported":
        """Import the templates and tasks of a checkout of Agent-Diff, all or none.

        Stored ones that differ are refused, unless `replace` is true.
        """
        from soundstage.importers.agent_diff import import_checkout

        server = self._own_server()
        store = server.platform.store
        imported = server.wait(import_checkout(store, Path(checkout), skip_invalid_tasks, replace, progress))
        remember_source(self.home, Path(checkout))
        return imported

    def prune(self, older_than: timedelta, *, keep: int = 0, dry_run: bool = False) -> "Pruned":
        """Remove older runs, apart from the newest `keep` and those of open environments, and then unused content."""
        from soundstage_replicas.store.pruning import prune

        server = self._own_server()
        return server.wait(prune(server.platform.store, older_than, keep, dry_run=dry_run))

    def _own_server(self) -> "Embedded":
        if self._embedded is None:
            raise BadInput("this works on the data folder, so run it on the server's machine, without a URL")
        return self._embedded


def _attempt(agent: Agent, seed: int, options: dict[str, Any], stage: Soundstage, task: Task) -> Rollout:
    with stage.environment(task=task, seed=seed) as env:
        return roll_out(env, agent, options)
