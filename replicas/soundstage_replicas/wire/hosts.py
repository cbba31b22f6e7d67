"""The hosts that a service answers for. Each is a shell pattern, with a path if it is only part of a shared host."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

HOST = re.compile(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*(/[\w.$~/-]{0,200})?", re.ASCII)


def plain_host(host: str) -> str:
    return host.lower().rstrip(".")


def without_paths(hosts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(it.partition("/")[0] for it in hosts))


def has_host(hosts: Iterable[str], host: str) -> bool:
    """Whether any path of that host is among them."""
    return any(fnmatchcase(plain_host(host), it.partition("/")[0]) for it in hosts)


def closeness(hosts: Iterable[str], host: str, path: str) -> int:
    """How closely the best of them fits a request: 0 if none does, 1 or 2 for a whole host, and more for a path."""
    best = 0
    for pattern, _, start in (it.rstrip("/").partition("/") for it in hosts):
        if fnmatchcase(plain_host(host), pattern) and (not start or f"{path}/".startswith(f"/{start}/")):
            best = max(best, 2 * len(start) + 1 + ("*" not in pattern))
    return best
