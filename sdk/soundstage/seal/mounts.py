"""The files as a sealed command sees them."""

import os

from . import Plan
from .kernel import BIND, INERT, PRIVATE, READ_ONLY, RECURSIVE, REMOUNT, mount

# Root may write to these without any capability.
_KERNEL_CONTROLS = ("/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus")


def arrange(plan: Plan) -> None:
    working_folder = os.getcwd()
    for path in plan["pinned"]:
        mount(path, path, BIND | RECURSIVE)
    for path in plan["read_only"]:
        _bind_read_only(path, path)
    for name in ("hosts", "resolv.conf"):
        if os.path.exists(f"/etc/{name}"):
            _bind_read_only(os.path.join(os.path.dirname(__file__), name), f"/etc/{name}")
    kept = {path: os.open(path, os.O_PATH) for path in (plan["client_files"], plan["workspace"]) if path}
    _hide(plan["hidden"])
    for path, handle in kept.items():
        os.makedirs(path, exist_ok=True)
        mount(f"/proc/self/fd/{handle}", path, BIND | RECURSIVE)
        os.close(handle)
    _bind_read_only(plan["client_files"], plan["client_files"])
    os.chdir(working_folder)  # the old one would still lead under the new mounts


def _hide(paths: list[str]) -> None:
    for path in paths:
        try:
            if os.path.isdir(path):
                mount("tmpfs", path, INERT, "tmpfs")
            elif os.path.exists(path):
                mount(os.devnull, path, BIND)
        except FileNotFoundError:
            continue  # sockets come and go


def replace_kernel_folders() -> None:
    mount("", "/", PRIVATE | RECURSIVE)
    mount("proc", "/proc", INERT, "proc")
    for path in filter(os.path.exists, _KERNEL_CONTROLS):
        _bind_read_only(path, path)
    mount("sysfs", "/sys", INERT | READ_ONLY, "sysfs")


def _bind_read_only(source: str, target: str) -> None:
    mount(source, target, BIND | RECURSIVE)
    # The kernel refuses a remount that would drop one of the flags that the mount came with.
    mount("", target, REMOUNT | BIND | READ_ONLY | (os.statvfs(target).f_flag & INERT))
