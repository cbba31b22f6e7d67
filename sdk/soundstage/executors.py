"""Running the code that a model writes, against one environment."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar, Self

from soundstage.environment import Environment
from soundstage.sandbox.access import Access, Paths, Role, wants_seal
from soundstage.sandbox.capture import Capture
from soundstage.sandbox.processes import TIMED_OUT, as_shell_code
from soundstage.sandbox.scratch import Scratch
from soundstage.sandbox.sealing import check_machine
from soundstage_replicas.errors import BadInput, SoundstageError

COMMAND_SECONDS = 30
MAX_OUTPUT = 100_000  # bytes of each stream


@dataclass(frozen=True)
class Execution:
    stdout: str
    stderr: str
    exit_code: int
    timed_out: bool = False
    truncated: bool = False

    @property
    def text(self) -> str:
        """For a model: the output, and after a failure also standard error and the exit code."""
        parts = [self.stdout.rstrip("\n")]
        if self.exit_code:
            parts.append(self.stderr and f"[stderr]\n{self.stderr.rstrip()}")
            parts.append("[killed: out of time]" if self.timed_out else f"[exit code {self.exit_code}]")
        return "\n".join(filter(None, parts)) or "[no output]"

    def __str__(self) -> str:
        return self.text


class Executor:
    """Each call is a new process, one at a time. Files in the workspace last; variables and background jobs do not.

    The code can read the system and its tools, and write to its workspace and its own home and /tmp.

    Args:
        timeout: Seconds for a call.
        max_output: Bytes to keep of each stream.
        workspace: The working folder. The default is hidden from other sealed commands, and removed on `close`.
        variables: More variables. Of ours it inherits only a few, such as PATH.
        allow, share, hide, sealed: As for `Environment.run`.
    """

    interpreter: ClassVar[Sequence[str]]  # reads the code from standard input, where no size or character is special

    def __init__(
        self,
        env: Environment,
        *,
        timeout: float = COMMAND_SECONDS,
        max_output: int = MAX_OUTPUT,
        workspace: str | os.PathLike[str] | None = None,
        allow: Sequence[str] = (),
        sealed: bool | None = None,
        share: Paths = (),
        hide: Paths = (),
        variables: Mapping[str, str] | None = None,
    ) -> None:
        if not (timeout > 0 and max_output > 0):
            raise BadInput("timeout and max_output must be more than 0")
        self.env, self.timeout, self.max_output = env, timeout, max_output
        self._access = Access(
            Role.EXECUTOR, allow, list(map(str, Access(share=share).shares)), hide, variables or {}, sealed
        )
        if wants_seal(sealed):
            check_machine()  # or a framework would hand the refusal to the model, as a tool's failure
        self._scratch = Scratch(env.home)
        self.workspace = Path(workspace or self._scratch.workspace).absolute()
        self._make_workspace()
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._scratch.close()

    def written_files(self) -> dict[str, bytes]:
        """What the code left in its /tmp and in the default workspace, without secrets."""
        with self._lock:
            return self.env.redaction.files(self._scratch.written())

    def execute(self, code: str, *, timeout: float | None = None) -> Execution:
        with self._lock, tempfile.TemporaryFile() as source:
            if self._closed:
                raise SoundstageError("this executor is closed")
            self._make_workspace()  # earlier code may have removed it
            source.write(code.encode(errors="replace"))
            source.seek(0)
            with Capture(self.max_output) as out, Capture(self.max_output) as err:
                exit_code = self._run(source, out, err, self.timeout if timeout is None else timeout)
        return Execution(
            out.text,
            err.text,
            TIMED_OUT if exit_code is None else exit_code,
            timed_out=exit_code is None,
            truncated=out.truncated or err.truncated,
        )

    def _run(self, source: IO[bytes], out: Capture, err: Capture, timeout: float) -> int | None:
        launch = self.env.prepare(self.interpreter, self._access, {"cwd": self.workspace}, self._scratch)
        try:
            # In a session of its own, it is away from the user's terminal.
            code = launch.run(stdin=source, stdout=out, stderr=err, timeout=timeout, start_new_session=True).returncode
        except subprocess.TimeoutExpired:
            return None
        return as_shell_code(code)

    def _make_workspace(self) -> None:
        try:
            self.workspace.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"cannot make the workspace {self.workspace}: {error.strerror}") from None


class BashExecutor(Executor):
    # It reads all of the code first, so that a command which reads its input does not swallow the rest.
    interpreter = ("bash", "-c", 'eval "$(cat)"')


class PythonExecutor(Executor):
    """Its Python is the one that runs Soundstage."""

    interpreter = (sys.executable, "-u", "-X", "utf8", "-")
