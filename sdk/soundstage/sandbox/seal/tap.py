"""Hands out sockets of the sealed network. A socket stays in the network where it was made, whoever holds it."""

import socket
from contextlib import suppress


def answer_requests(tap: socket.socket) -> None:
    """A request is one byte, an address family. The answer is one byte, with a socket unless none can be made."""
    with suppress(OSError):  # no more requests for now, or the caller has gone
        while request := tap.recv(1):
            try:
                made = socket.socket(request[0])
            except OSError:
                tap.send(b".")
            else:
                with made:
                    socket.send_fds(tap, [b"."], [made.fileno()])
