"""The system calls that Python 3.11 lacks, and those that a build for old kernels lacks, such as conda's."""

import ctypes
import fcntl
import os
import signal
import socket
import struct

NEW_MOUNTS, NEW_IPC, NEW_USERS, NEW_PIDS, NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
READ_ONLY, INERT, REMOUNT, BIND, RECURSIVE, PRIVATE = 0x1, 0x2 | 0x4 | 0x8, 0x20, 0x1000, 0x4000, 0x40000
_SET_INTERFACE_FLAGS, _INTERFACE_UP = 0x8914, 1
_SET_PARENT_DEATH_SIGNAL = 1
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434

_libc = ctypes.CDLL(None, use_errno=True)


def unshare_user(other_namespaces: int) -> None:
    """Enter a new user namespace and those others, as the same user."""
    user, group = os.geteuid(), os.getegid()
    _check(_libc.unshare(NEW_USERS | other_namespaces), "making namespaces")
    write_setting("/proc/self/setgroups", "deny")
    write_setting("/proc/self/uid_map", f"{user} {user} 1")
    write_setting("/proc/self/gid_map", f"{group} {group} 1")


def write_setting(path: str, value: str) -> None:
    with open(path, "w", encoding="ascii") as setting:
        setting.write(value)


def mount(source: str, target: str, flags: int, kind: str = "") -> None:
    result = _libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), None)
    _check(result, f"mounting {target}")


def bring_up_loopback() -> None:
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _INTERFACE_UP))


def die_with_parent() -> None:
    _check(_libc.prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0), "watching the parent")


def open_pidfd(pid: int) -> int:
    return _check(_libc.syscall(*map(ctypes.c_long, (_PIDFD_OPEN, pid, 0))), "opening a pidfd")


def kill_by_pidfd(pidfd: int) -> None:
    _check(_libc.syscall(*map(ctypes.c_long, (_PIDFD_SEND_SIGNAL, pidfd, signal.SIGKILL, 0, 0))), "killing a process")


def _check(result: int, action: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{action}: {os.strerror(ctypes.get_errno())}")
    return result
