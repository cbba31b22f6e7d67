"""Opening a port."""

import socket

from soundstage_replicas.errors import SoundstageError

BACKLOG = 1024
CLOSING_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SoundstageError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    # Accepted sockets inherit this. Without it a reply sent in two parts waits 40 ms for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
