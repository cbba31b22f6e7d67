"""Starting an agent's command with what it is given."""

import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from soundstage.backends import Backend
from soundstage.sandbox import relay, sealing, variables
from soundstage.sandbox.access import Access, Role, wants_seal
from soundstage.sandbox.advice import run_with_advice
from soundstage.sandbox.answers import Answers
from soundstage.sandbox.clock import CLOCK, ClockFile
from soundstage.sandbox.files import SPARE_HOME, Files, can_be_home
from soundstage.sandbox.keeping import Keeper, KeptSeal, Spent
from soundstage.sandbox.notices import notify
from soundstage.sandbox.processes import Completed, run_process
from soundstage.sandbox.scratch import Scratch
from soundstage.sandbox.seal.plan import Kind, Mount
from soundstage.sandbox.usage_file import USAGE_FILE, UsageFile
from soundstage.sandbox.view import Exposure, View
from soundstage.sandbox.watchdog import Watch
from soundstage_certs import credentials
from soundstage_certs.trust import CREDENTIALS, DATE_SHIM
from soundstage_proxy.control.messages.environments import EnvInfo
from soundstage_proxy.network.gateway import Gateway
from soundstage_replicas.store.contents import writing_to

_SYSTEM_BUNDLES = "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"
_SEALED_CLOCK, _REAL_DATE = "/run/soundstage/clock", "/run/soundstage/date"  # the `date` shim looks there
_SEALED_USAGE = "/run/soundstage/usage"


@dataclass
class Launch:
    backend: Backend
    info: EnvInfo  # with the time at which it starts
    words: list[str]
    folder: str  # the working folder's real path
    access: Access
    answers: Answers
    scratch: Scratch
    keeps_real_time: bool = False
    keeper: Keeper | None = None  # an executor's
    own_ports: Sequence[int] = ()  # on loopback, where this process serves the command
    exposure: Exposure = field(default_factory=Exposure)
    usage: UsageFile = field(default_factory=UsageFile)
    errors: list[str] = field(default_factory=list)  # the end of a command's standard error, if that was heard
    # For another thread, while it runs.
    started: threading.Event = field(default_factory=threading.Event)
    process: "subprocess.Popen[Any] | None" = None
    network: relay.Network | None = None

    @cached_property
    def sealed(self) -> bool:
        return wants_seal(self.access.sealed)

    def run(self, **options: Any) -> Completed:
        """`options` are those of `subprocess.run`, apart from `cwd`, `shell` and `check`."""
        if self.sealed:
            sealing.check_platform()
        users, withheld = variables.inherited(self.access, self._allowed)
        with ExitStack() as stack:
            stack.enter_context(self.backend.allowing(self.info, self.access.allow))
            clock = self._start_clock(stack, users)
            reporting = self._open_usage_file(stack)
            if self.sealed:
                given = self._sealed_variables(users, clock) | reporting
                files = Files(self.words, given, self.folder, self.access, self.answers, self.scratch)
                run = partial(self._run_kept, self.keeper) if self.keeper else self._run_sealed
                run = partial(run, files, clock)
            else:
                given, files = self._unsealed_variables(stack, users, clock) | reporting, None
                run = partial(self._run_unsealed, given)
            withheld = [name for name in withheld if name not in given]
            if self.access.role is not Role.COMMAND:
                return run(**options)
            if replaced := [it for it in self.access.variables if it in self._info_for_variables.token_variables]:
                notify(f"the command gets stand-ins for {', '.join(replaced)}, and not what --env gives")
            if withheld:
                notify(f"withheld from the command: {', '.join(withheld)}. To give one, pass --env NAME")
            return run_with_advice(run, files, withheld, options, self.errors)

    @property
    def _info_for_variables(self) -> EnvInfo:
        """A webhook can have a secret of its own, which the user must then be able to give."""
        own = {name for name in self.access.variables if name.endswith("_WEBHOOK_SECRET")}
        ours = {name: it for name, it in self.info.token_variables.items() if name not in own}
        return self.info.model_copy(update={"token_variables": ours}) if own else self.info

    @property
    def _allowed(self) -> list[str]:
        return [*self.info.allowed_hosts, *self.access.allow]

    @cached_property
    def _client_files(self) -> Path:
        """In a seal with no allowed host, a client meets only the replicas and the servers that it starts itself."""
        public = bool(self._allowed) or not self.sealed
        users = os.environ if public or self.access.role is not Role.EXECUTOR else {}
        return variables.common_files(self.info, self.answers.home, {**users, **self.access.variables}, public=public)

    @cached_property
    def _credentials(self) -> str:
        """A folder of the run's own, if the environment has any such files."""
        return self.scratch.credentials(self._write_credentials) if self.info.credential_files else ""

    def _write_credentials(self, folder: Path) -> None:
        credentials.write_files(folder, self.info.credential_files, self._client_files / CREDENTIALS)
        credentials.copy_to_home(folder, self.info.home_files, Path(self.scratch.home))

    def _signing_in(self, folder: Path) -> dict[str, str]:
        """What the user has passed by name stays, such as their real key for a model's provider."""
        ours = variables.signing_in(self.info, self._client_files, folder)
        return {name: it for name, it in ours.items() if name not in self.access.variables}

    def _start_clock(self, stack: ExitStack, users: dict[str, str]) -> ClockFile | None:
        if self.keeps_real_time or users.get(CLOCK, os.environ.get(CLOCK)) == "real":
            return None
        with writing_to(self.answers.home):
            clock = stack.enter_context(ClockFile(self.scratch.folder, self.info.now, shared=bool(self.keeper)))
        stack.enter_context(self.backend.keeping_time(self.info, clock))
        return clock

    def _open_usage_file(self, stack: ExitStack) -> dict[str, str]:
        """Gives the variable that names it. A model's code has no say in what that model cost."""
        if self.access.role is Role.EXECUTOR:
            return {}
        with writing_to(self.answers.home):
            stack.enter_context(closing(self.usage.open_in(self.scratch.folder)))
        return {USAGE_FILE: _SEALED_USAGE if self.sealed else self.usage.path}

    def _clock_variables(self, users: dict[str, str], path: str | None) -> dict[str, str]:
        shims = str((self._client_files / DATE_SHIM).parent)
        return {CLOCK: path, "PATH": os.pathsep.join((shims, users.get("PATH", os.defpath)))} if path else {}

    def _unsealed_variables(self, stack: ExitStack, users: dict[str, str], clock: ClockFile | None) -> dict[str, str]:
        port = stack.enter_context(relay.serving_on_loopback(Gateway(self.info.proxy_url).signing_in))
        ours = variables.pointing_at(
            self._info_for_variables, self._client_files, users, own_loopback=True, java_proxy=(relay.LOOPBACK, port)
        )
        own_tmp = {"TMPDIR": self.scratch.tmp} if self.scratch.throwaway or self.access.role is Role.EXECUTOR else {}
        return {
            **users,
            **own_tmp,
            **self.access.variables,
            **ours,
            **self._signing_in(Path(self._credentials)),
            **self._clock_variables(users, clock.path if clock else None),
        }

    def _sealed_variables(self, users: dict[str, str], clock: ClockFile | None) -> dict[str, str]:
        ours = variables.pointing_at(
            self._info_for_variables.model_copy(update={"proxy_url": relay.proxy_url_inside(self.info.proxy_url)}),
            self._client_files,
            users,
            own_loopback=relay.keeps_own_loopback(self._allowed),
            java_proxy=(relay.GATEWAY, relay.port_of(self.info.proxy_url)),
        )
        kept = {name: it for name, it in users.items() if name in self.access.variables or not _names_own_folder(name)}
        home = {} if can_be_home(users.get("HOME", "")) else {"HOME": SPARE_HOME}
        ours |= self._signing_in(self._client_files / CREDENTIALS)
        return {**kept, **home, **ours, **self._clock_variables(users, _SEALED_CLOCK if clock else None)}

    def _choose_mounts(self, files: Files, clock: ClockFile | None) -> list[Mount]:
        files.decide()
        files.view.put(str(self._client_files), "read_only")
        # Either way this covers what other environments have there.
        kind: Kind = "private" if self._credentials else "hidden"
        files.view.put(str(self._client_files / CREDENTIALS), kind, self._credentials)
        for name in "hosts", "resolv.conf":
            files.view.put(f"/etc/{name}", "read_only", str(Path(__file__).with_name("seal") / name))
        for path in filter(os.path.isfile, _SYSTEM_BUNDLES):  # for a child that is started without the variables
            files.view.put(path, "read_only", str(self._client_files / "bundle.pem"))
        if self.usage.path:
            files.view.put(_SEALED_USAGE, "writable", self.usage.path)
        if clock:
            files.view.put(_SEALED_CLOCK, "read_only", clock.path)
            _replace_date(files.view, self._client_files / DATE_SHIM)
        self.exposure.view = files.view
        return files.view.mounts()

    def _run_sealed(self, files: Files, clock: ClockFile | None, **options: Any) -> Completed:
        def attempt(choose_mounts: Callable[[], list[Mount]]) -> Completed:
            routes = relay.plan_routes(self.backend, self.info.proxy_url, self._allowed, self.own_ports)
            place = choose_mounts, self.scratch.path_inside(self.folder)
            return sealing.run_sealed(
                self.words, files.variables, *place, routes, self._note, self._reachable, **options
            )

        try:
            try:
                return attempt(partial(self._choose_mounts, files, clock))
            except sealing.NoOverlay:
                files.use_a_copy()
                return attempt(files.view.mounts)
        finally:
            self.exposure.until = time.time_ns()

    def _run_kept(self, keeper: Keeper, files: Files, clock: ClockFile | None, **options: Any) -> Completed:
        choose_mounts = cache(partial(self._choose_mounts, files, clock))
        streams = options["stdin"], options["stdout"], options["stderr"]

        def call_in(seal: KeptSeal) -> Completed:
            self.exposure.view = seal.files.view
            code = seal.call(files.variables, streams, options["timeout"], self._reachable)
            keeper.put_back(seal)
            return subprocess.CompletedProcess(self.words, code)

        try:
            if seal := keeper.take_for(files, choose_mounts):
                with suppress(Spent):
                    return call_in(seal)
            return call_in(
                KeptSeal(files, choose_mounts, relay.plan_routes(self.backend, self.info.proxy_url, self._allowed))
            )
        finally:
            self.exposure.until = time.time_ns()

    def _run_unsealed(self, given: dict[str, str], **options: Any) -> Completed:
        with Watch() as watch:

            def note(process: "subprocess.Popen[Any]") -> None:
                watch.note(process.pid)
                self._note(process)
                self.started.set()

            return run_process(self.words, note, env={**given, **watch.variables}, cwd=self.folder, **options)

    def _note(self, process: "subprocess.Popen[Any]") -> None:
        self.process = process

    @contextmanager
    def _reachable(self, network: relay.Network) -> Iterator[None]:
        self.network = network
        with self.backend.reaching(self.info, network):
            self.started.set()
            yield


def _names_own_folder(name: str) -> bool:
    """Without these, programs use the command's own home and /tmp."""
    return name in ("TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR") or (name.startswith("XDG_") and name.endswith("_HOME"))


def _replace_date(view: View, shim: Path) -> None:
    """For a script that calls it by its path or sets a PATH of its own. BusyBox's is every other program too."""
    real = os.path.realpath(shutil.which("date", path="/usr/bin:/bin") or "/")
    if os.path.basename(real) == "date":
        view.put(_REAL_DATE, "read_only", real)
        view.put(real, "read_only", str(shim))
