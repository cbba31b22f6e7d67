"""One agent's private copy of some services."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import httpx

from soundstage import events, sandbox
from soundstage.answers import run_overheard
from soundstage.backend import Backend
from soundstage.bots import Bot, stop_bots
from soundstage.launching import Command, Launch
from soundstage.run import Run, SpecSource, read_steps, reading_spec
from soundstage.tasks.loading import Task
from soundstage.world import Clock, Colleague
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.environments import EnvInfo, EnvRef, ForkEnv, IssueToken
from soundstage_proxy.control.messages.events import AddReceiver
from soundstage_proxy.control.messages.runs import StartRun
from soundstage_proxy.control.messages.steps import StepInfo
from soundstage_proxy.control.messages.templates import SaveTemplate
from soundstage_replicas.documents import validating
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.verdict import Verdict
from soundstage_replicas.store.deliveries import Delivery
from soundstage_replicas.store.diff import Diff

DEFAULT_TTL_SECONDS = 86400


class Environment:
    """Leaving its `with` block deletes it. Its runs can still be read and graded."""

    def __init__(
        self, backend: Backend, info: EnvInfo, home: Path, task: Task | None = None, run: Run | None = None
    ) -> None:
        self.info = info
        self.id = info.environment_id
        self.proxy_url = info.proxy_url
        self.ca_certificate = info.ca_certificate
        self.prompt = info.prompt
        self.task = task
        self.clock = Clock(backend, self.id)
        self._backend = backend
        self._home = home
        self._run = run
        self._spec_files: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.delete()

    def delete(self) -> None:
        stop_bots(self._backend, self.id)
        self._backend.call(endpoints.DELETE_ENV, EnvRef(env_id=self.id))

    def fork(self, at_step: int | None = None, *, ttl_seconds: int = DEFAULT_TTL_SECONDS) -> "Environment":
        """A new environment as this one was after that step, or as it is. It carries on the current run."""
        with validating():
            ask = ForkEnv(
                env_id=self.id, at_step=at_step, run_id=self._run.id if self._run else None, ttl_seconds=ttl_seconds
            )
        fork = open_fork(self._backend, ask, self._home, self.task)
        fork._spec_files = list(self._spec_files)
        return fork

    def save_template(self, name: str, *, description: str = "", public: bool = False) -> list[str]:
        """Save it as it stands. Gives the templates' names: `name`, or `name/service` for each of several."""
        ask = SaveTemplate(
            environment_id=self.id, name=name, description=description, visibility="public" if public else "private"
        )
        return [it.name for it in self._backend.call(endpoints.SAVE_TEMPLATE, ask).templates]

    def run(
        self,
        /,
        command: Command,
        *,
        allow: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        sealed: bool | None = None,
        hide: Sequence[str | os.PathLike[str]] = (),
        answers: bool = True,
        **options: Any,
    ) -> "subprocess.CompletedProcess[Any]":
        """Run a command whose calls to the vendors come here. `options` are those of `subprocess.run`.

        It is sealed where the machine allows. `sealed=True` refuses to do without, and `sealed=False` asks to.
        What it prints is the run's answer, unless `answers` is false.
        """
        hidden = self._hidden(command, hide, options)
        launch = Launch(self._backend, self.info, self._home, command, allow, variables or {}, sealed, hidden)
        return self._launch(launch, options, answers=answers)

    def spawn(
        self,
        /,
        command: Command,
        *,
        allow: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        sealed: bool | None = None,
        hide: Sequence[str | os.PathLike[str]] = (),
        answers: bool = False,
        **options: Any,
    ) -> Bot:
        """As `run`, but return once the command has started. It is stopped when the environment is deleted."""
        hidden = self._hidden(command, hide, options)
        launch = Launch(self._backend, self.info, self._home, command, allow, variables or {}, sealed, hidden)
        stdin = None if "input" in options else subprocess.DEVNULL
        options = {"stdin": stdin, **options, "start_new_session": True}  # its process group is what gets stopped
        bot = Bot(self._backend, launch, partial(self._launch, launch, options, answers=answers))
        _note_seal(self._run, launch)
        return bot

    def _hidden(self, command: Command, hide: Sequence[str | os.PathLike[str]], options: dict[str, Any]) -> list[Path]:
        answers = self.task.hidden_from(command, Path(options.get("cwd") or ".")) if self.task else []
        return [*self._spec_files, *map(Path, hide), *answers]

    def solve(self, /, *, sealed: bool | None = None, **options: Any) -> "subprocess.CompletedProcess[Any]":
        """Run the task's solution in its folder. It is kept off the network as an agent is, but nothing is hidden."""
        folder = self.task.folder if self.task else None
        if not self.info.solution or not folder:
            raise BadInput("this environment has no task with a solution")
        if not folder.is_dir():
            raise BadInput(f"the task's folder, {folder}, is not on this machine")
        # `python` is the one that runs Soundstage, even if its virtual environment is not active.
        variables = {"PATH": os.pathsep.join((str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)))}
        command = ["sh", "-c", self.info.solution]
        launch = Launch(self._backend, self.info, self._home, command, (), variables, sealed, hidden=None)
        return self._launch(launch, {**options, "cwd": folder})

    def _launch(
        self, launch: Launch, options: dict[str, Any], *, answers: bool = True
    ) -> "subprocess.CompletedProcess[Any]":
        run = self._run
        try:
            with self._backend.allowing(self.info, launch.allow):
                if answers and run and run.wants_answer:
                    return run_overheard(launch.run, options, partial(setattr, run, "answer"))
                return launch.run(**options)
        finally:
            _note_seal(run, launch)

    def new_workspace(self) -> "TemporaryDirectory[str]":
        """A working folder that sealed commands working elsewhere cannot see."""
        parent = sandbox.workspaces(self._home)
        parent.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)

    def variables(self, inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
        """The variables that point a client at this environment, to be set on top of `inherited`."""
        return sandbox.variables(self.info, self._home, inherited)

    def request(self, /, method: str, url: str, **options: Any) -> httpx.Response:
        """Call a vendor's URL as the agent would. `options` are those of `httpx.Request`."""
        return self._backend.send(self.info, httpx.Request(method, url, **options))

    def as_user(self, user: str) -> Colleague:
        """A colleague to act as, named by id, e-mail address or name."""
        return Colleague(self._backend, self.id, user)

    def add_receiver(self, service: str, url: str, *, address: str | None = None, inside: bool = False) -> None:
        """Send `url` the service's events for the app, and those of webhooks at `address`, which defaults to `url`.

        With `inside`, the URL is on the network of a sealed command.
        """
        with validating():
            ask = AddReceiver(env_id=self.id, service=service, url=url, address=address, inside=inside)
        self._backend.call(endpoints.ADD_RECEIVER, ask)

    def deliveries(self) -> list[Delivery]:
        """Each attempt to deliver an event, oldest first."""
        return list(events.read_deliveries(self._backend, self.id))

    def settle(self, timeout: float = 30, quiet: float = 0.5) -> None:
        """Wait until no delivery is pending and no request has come for `quiet` seconds. Raises TimedOut."""
        events.settle(self._backend, self.id, timeout, quiet)

    def token(self, service: str, user: str) -> str:
        """A token that acts as a user, who is named by id, e-mail address or name."""
        return self._backend.call(endpoints.ISSUE_TOKEN, IssueToken(env_id=self.id, service=service, user=user)).token

    def start_run(self, spec: SpecSource | None = None) -> Run:
        """Start a new run, so that what has happened so far is no part of `diff` and `grade`."""
        with reading_spec(spec) as document:
            started = self._backend.call(endpoints.START_RUN, StartRun(env_id=self.id, expected_output=document))
        if isinstance(spec, str | os.PathLike):
            self._spec_files.append(Path(spec).absolute())
        self._run = Run(self._backend, started.run_id, wants_answer=started.wants_answer)
        return self._run

    @property
    def current_run(self) -> Run:
        if self._run is None:
            raise BadInput("no run has been started here: call start_run")
        return self._run

    def diff(self) -> Diff:
        return self.current_run.diff()

    def grade(self, spec: SpecSource | None = None, *, answer: str | None = None) -> Verdict:
        """The answer is what the last command printed, unless one is given."""
        return self.current_run.grade(spec, answer=answer)

    def steps(self) -> list[StepInfo]:
        """The whole journal, whatever run each step belongs to."""
        return read_steps(self._backend, self.id, 0, None)


def _note_seal(run: Run | None, launch: Launch) -> None:
    if run and run.sealed is not False:
        run.sealed = launch.was_sealed


def open_fork(backend: Backend, ask: ForkEnv, home: Path, task: Task | None = None) -> Environment:
    info = backend.call(endpoints.FORK_ENV, ask)
    return Environment(
        backend, info, home, task, Run(backend, info.run_id, wants_answer=info.wants_answer) if info.run_id else None
    )
