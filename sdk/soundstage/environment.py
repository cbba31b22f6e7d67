"""One agent's private copy of some services."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import httpx

from soundstage import events
from soundstage.backend import Backend
from soundstage.run import Run, SpecSource, read_steps, reading_spec
from soundstage.sandbox.access import Access, Command, Paths, Role, wants_seal
from soundstage.sandbox.answers import Answers
from soundstage.sandbox.bots import Bot, stop_bots
from soundstage.sandbox.launching import Launch
from soundstage.sandbox.overhearing import run_overheard
from soundstage.sandbox.processes import Completed
from soundstage.sandbox.redaction import Redaction, secrets_within_reach
from soundstage.sandbox.scratch import Scratch
from soundstage.sandbox.variables import client_files, for_own_sandbox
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
        self.home = home
        self.redaction = run.redaction if run else Redaction()
        self.throwaway = False  # whether what its commands change in their working folder stays within the run
        self._backend = backend
        self._run = run
        self._spec_files: list[str] = []
        self._scratch: Scratch | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.delete()

    def delete(self) -> None:
        stop_bots(self._backend, self.id)
        if self._scratch:
            self._scratch.close()
        self._backend.call(endpoints.DELETE_ENV, EnvRef(env_id=self.id))

    def fork(self, at_step: int | None = None, *, ttl_seconds: int = DEFAULT_TTL_SECONDS) -> "Environment":
        """A new environment as this one was after that step, or as it is. It carries on the current run."""
        with validating():
            ask = ForkEnv(
                env_id=self.id, at_step=at_step, run_id=self._run.id if self._run else None, ttl_seconds=ttl_seconds
            )
        fork = open_fork(self._backend, ask, self.home, self.task)
        fork._spec_files, fork.throwaway, fork.redaction = list(self._spec_files), self.throwaway, self.redaction.copy()
        if self._run:
            fork.current_run.exposures, fork.current_run.redaction = list(self._run.exposures), fork.redaction
        return fork

    def save_template(
        self, name: str, *, description: str = "", public: bool = False, replace: bool = False
    ) -> list[str]:
        """Save it as it stands. Gives the templates' names: `name`, or `name/service` for each of several.

        With `public`, a shared server's other keys can use it. A different one of that name needs `replace`.
        """
        ask = SaveTemplate(
            environment_id=self.id,
            name=name,
            description=description,
            visibility="public" if public else "private",
            replace=replace,
        )
        return [it.name for it in self._backend.call(endpoints.SAVE_TEMPLATE, ask).templates]

    def run(
        self,
        /,
        command: Command,
        *,
        allow: Sequence[str] = (),
        share: Paths = (),
        hide: Paths = (),
        variables: Mapping[str, str] | None = None,
        sealed: bool | None = None,
        answers: bool = True,
        **options: Any,
    ) -> Completed:
        """Run a command in the seal, where its calls to the vendors come here.

        Args:
            allow: Real hosts that it may reach, such as its model's.
            share: Paths that it may read besides its working folder and tools. With `:rw` it may change one.
            hide: Paths that it must not read, besides the answers.
            variables: More variables. It inherits ours, apart from credentials.
            sealed: False runs it with proxy variables alone. So does None if SOUNDSTAGE_UNSEALED is set.
            answers: Whether what it prints is the run's answer.
            options: Those of `subprocess.run`.
        """
        launch = self.prepare(command, Access(Role.COMMAND, allow, share, hide, variables or {}, sealed), options)
        return self._complete(launch, command, answers, options)

    def spawn(
        self,
        /,
        command: Command,
        *,
        allow: Sequence[str] = (),
        share: Paths = (),
        hide: Paths = (),
        variables: Mapping[str, str] | None = None,
        sealed: bool | None = None,
        answers: bool = False,
        **options: Any,
    ) -> Bot:
        """As `run`, but return once the command has started. It is stopped when the environment is deleted."""
        launch = self.prepare(command, Access(Role.COMMAND, allow, share, hide, variables or {}, sealed), options)
        # Another process signs its webhooks, and with the real time.
        launch.keeps_real_time = not (self._backend.is_embedded or wants_seal(sealed))
        stdin = None if "input" in options else subprocess.DEVNULL
        options = {"stdin": stdin, **options, "start_new_session": True}  # its process group is what gets stopped
        return Bot(self._backend, launch, partial(self._complete, launch, command, answers, options))

    def solve(self, /, *, sealed: bool | None = None, **options: Any) -> Completed:
        """Run the task's solution in its folder. It is sealed as an agent is, but no answer is hidden from it."""
        folder = self.task.folder if self.task else None
        if not self.info.solution or not folder:
            raise BadInput("this environment has no task with a solution")
        if not folder.is_dir():
            raise BadInput(f"the task's folder, {folder}, is not on this machine")
        # `python` is the one that runs Soundstage, even if its virtual environment is not active.
        variables = {"PATH": os.pathsep.join((str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)))}
        command = ["sh", "-c", self.info.solution]
        launch = self.prepare(command, Access(Role.SOLUTION, variables=variables, sealed=sealed), {"cwd": folder})
        return self._complete(launch, command, True, options)

    def prepare(
        self, command: Command, access: Access, options: Mapping[str, Any], scratch: Scratch | None = None
    ) -> Launch:
        """A command that is ready to start, as a part of the current run. An executor brings its own `scratch`."""
        words = [os.fsdecode(it) for it in ([command] if isinstance(command, str | os.PathLike) else command)]
        if not words:
            raise BadInput("the command is empty")
        words = ["/bin/sh", "-c", *words] if options.get("shell") else words
        folder = os.path.realpath(options.get("cwd") or ".", strict=True)
        info = self.info.model_copy(update={"now": self.clock.now})
        launch = Launch(
            self._backend, info, words, folder, access, self._answers(words, folder), scratch or self.scratch
        )
        within_reach = secrets_within_reach(access.variables, words, folder)
        if access.role is Role.COMMAND or not launch.sealed:
            within_reach |= secrets_within_reach(os.environ, [], None)
        self.redaction.add(within_reach, self._backend, self.id, self._run.id if self._run else None)
        if self._run:
            self._run.note_command(launch.sealed, launch.exposure if access.role is not Role.SOLUTION else None)
        return launch

    def _answers(self, words: list[str], folder: str) -> Answers:
        task = self.task
        graded_by = (*self._spec_files, *([os.path.realpath(task.path)] if task and task.path else []))
        solutions = task.hidden_from(words, folder) if task else ()
        return Answers(self.home, self.info.data_folder, graded_by, solutions, bool(task and task.is_bundled))

    def _complete(self, launch: Launch, command: Command, answers: bool, options: dict[str, Any]) -> Completed:
        run = self._run
        passed_on = {name: it for name, it in options.items() if name not in ("cwd", "shell", "check")}
        if answers and run and run.wants_answer:
            done = run_overheard(launch.run, "stdout", partial(setattr, run, "answer"), **passed_on)
        else:
            done = launch.run(**passed_on)
        done.args = command
        if options.get("check"):
            done.check_returncode()
        return done

    @property
    def scratch(self) -> Scratch:
        """The home and /tmp of its commands, which last until it is deleted."""
        with self._lock:
            self._scratch = self._scratch or Scratch(self.home, throwaway=self.throwaway)
            return self._scratch

    def written_files(self) -> dict[str, bytes]:
        """What its commands left in /tmp and in a throwaway working folder, without secrets. Bots are stopped first."""
        stop_bots(self._backend, self.id)
        return self.redaction.files(self._scratch.written()) if self._scratch else {}

    def variables(self, inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
        """The variables that point a client at this environment, to be set on top of `inherited`."""
        info = self.info.model_copy(update={"now": self.clock.now})
        return for_own_sandbox(info, client_files(info, self.home, inherited), inherited)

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
            ask = StartRun(env_id=self.id, expected_output=self.redaction.as_graded(document))
            started = self._backend.call(endpoints.START_RUN, ask)
        if isinstance(spec, str | os.PathLike):
            self._spec_files.append(os.path.realpath(spec))
        self._run = Run(self._backend, started.run_id, wants_answer=started.wants_answer, redaction=self.redaction)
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


def open_fork(backend: Backend, ask: ForkEnv, home: Path, task: Task | None = None) -> Environment:
    info = backend.call(endpoints.FORK_ENV, ask)
    return Environment(
        backend, info, home, task, Run(backend, info.run_id, wants_answer=info.wants_answer) if info.run_id else None
    )
