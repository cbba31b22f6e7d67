"""Runs a command in a network namespace that has only loopback, where no real vendor can be reached."""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from functools import cache

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
UNSHARE = ["unshare", "--map-root-user", "--net"]
# A user namespace in which no further one can be made, as in many containers.
WITHOUT_NAMESPACES = ["unshare", "-r", "sh", "-c", 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"', "sh"]


def can_go_offline():
    return _can_unshare()


def can_seal():
    return _can_unshare("--pid", "--fork", "--mount-proc")


@cache
def _can_unshare(*flags):
    try:
        return subprocess.run([*UNSHARE, *flags, "true"], capture_output=True).returncode == 0
    except OSError:
        return False


def run_offline(*command, **options):
    wrapped = [*UNSHARE, sys.executable, __file__, *map(str, command)]
    return subprocess.run(wrapped, capture_output=True, text=True, timeout=240, **options)


if __name__ == "__main__":
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", IFF_UP))
    os.execvp(sys.argv[1], sys.argv[1:])
