"""Carries signals and the terminal between the caller's process group and the command's.

The command needs a group of its own, because `kill(0)` reaches a whole group, whatever its namespaces. That puts it in
the terminal's background, so it is given the terminal when it first reaches for it.
"""

import fcntl
import os
import signal
import socket
import struct
from contextlib import suppress
from signal import SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGIO, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU

from .tap import answer_requests

PASSED_ON = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH}
WATCHED = {*PASSED_ON, SIGCHLD, SIGIO, SIGTTIN, SIGTTOU}
TERMINAL_RETRY_SECONDS = 0.2

_SENT_BY_KERNEL = 0x80
_NEWS = struct.Struct("ii")  # a signal that the command's group got; or SIGCHLD and the command's return code


def watch_command(command: int, news: int) -> None:
    """Init's work: reap, and tell the launcher what happens, until the command ends."""
    while True:
        got = signal.sigwaitinfo(WATCHED)
        is_keystroke = got.si_signo in (SIGINT, SIGQUIT) and got.si_code == _SENT_BY_KERNEL
        if is_keystroke or got.si_signo in (SIGTTIN, SIGTTOU):
            os.write(news, _NEWS.pack(got.si_signo, 0))
        while (child := os.waitpid(-1, os.WNOHANG | os.WUNTRACED))[0]:
            pid, status = child
            if pid == command and os.WIFSTOPPED(status):
                os.write(news, _NEWS.pack(os.WSTOPSIG(status), 0))
            elif pid == command:
                os.write(news, _NEWS.pack(SIGCHLD, os.waitstatus_to_exitcode(status)))
                return


class Supervisor:
    """The launcher's work."""

    def __init__(self, init: int, news: int, tap: socket.socket) -> None:
        self._init = init
        self._tap = tap
        self._news = news
        self._return_code = -int(signal.SIGKILL)
        self._wants_terminal = self._has_terminal = False
        for descriptor in news, tap.fileno():
            fcntl.fcntl(descriptor, fcntl.F_SETOWN, os.getpid())
            fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)

    def wait(self) -> int:
        """The command's return code, once nothing is left inside."""
        while not os.waitpid(self._init, os.WNOHANG)[0]:
            self._read_news()
            answer_requests(self._tap)
            if self._wants_terminal:
                self._offer_terminal()
            got = signal.sigtimedwait(WATCHED, TERMINAL_RETRY_SECONDS if self._wants_terminal else 3600)
            if got and got.si_signo in PASSED_ON and got.si_pid != os.getpid():
                os.killpg(self._init, got.si_signo)
        self._read_news()
        return self._return_code

    def _read_news(self) -> None:
        with suppress(BlockingIOError):
            while data := os.read(self._news, _NEWS.size):
                number, return_code = _NEWS.unpack(data)
                if number == SIGCHLD:
                    self._return_code = return_code
                elif number in (SIGTTIN, SIGTTOU):
                    self._wants_terminal = True
                elif number in (SIGINT, SIGQUIT, SIGTSTP) and self._has_terminal:
                    os.killpg(0, number)  # the caller would have got this keystroke too

    def _offer_terminal(self) -> None:
        with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
            if os.tcgetpgrp(terminal.fileno()) == os.getpgrp():
                os.tcsetpgrp(terminal.fileno(), self._init)
            if os.tcgetpgrp(terminal.fileno()) == self._init:
                self._wants_terminal, self._has_terminal = False, True
                os.killpg(self._init, SIGCONT)
