"""The empty root that a sealed command starts from, with the kernel's folders."""

import os

from . import kernel
from .kernel import INERT, NO_DEVICES, NO_PROGRAMS, NO_SETUID, READ_ONLY

# Root may write to these without any capability.
_KERNEL_CONTROLS = ("proc/sys", "proc/sysrq-trigger", "proc/irq", "proc/bus")
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "ptmx": "pts/ptmx",
}


def take_own_mounts() -> None:
    """Not the launcher's as well, whose root would move with ours."""
    kernel.unshare(kernel.NEW_MOUNTS)
    kernel.mount("", "/", kernel.PRIVATE | kernel.RECURSIVE)
    os.close(kernel.clone_tree(os.devnull))  # an old kernel must fail here


def enter() -> None:
    place = os.path.dirname(__file__)  # any folder would do
    kernel.mount("tmpfs", place, NO_SETUID | NO_DEVICES, "mode=755")
    os.chdir(place)
    for folder in "proc", "sys", "dev", "dev/pts", "dev/shm":
        os.mkdir(folder)
    kernel.mount("proc", "proc", INERT)
    for path in filter(os.path.exists, _KERNEL_CONTROLS):
        kernel.attach(kernel.clone_tree(path, READ_ONLY), path)
    kernel.mount("sysfs", "sys", INERT | READ_ONLY)
    _make_devices()
    kernel.make_working_folder_the_root()


def _make_devices() -> None:
    sources = {name: f"/dev/{name}" for name in _DEVICES}
    for stream in filter(os.isatty, (0, 1, 2)):
        sources["console"] = os.readlink(f"proc/self/fd/{stream}")  # for programs that ask for their terminal's name
    for name, source in sources.items():
        if os.path.exists(source):
            os.mknod(f"dev/{name}")
            kernel.attach(kernel.clone_tree(source, READ_ONLY), f"dev/{name}")
    for name, target in _LINKS.items():
        os.symlink(target, f"dev/{name}")
    kernel.mount("devpts", "dev/pts", NO_SETUID | NO_PROGRAMS, "newinstance,ptmxmode=0666,mode=620")
    kernel.mount("tmpfs", "dev/shm", NO_SETUID | NO_DEVICES)
