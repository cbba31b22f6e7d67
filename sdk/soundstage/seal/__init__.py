"""The program that seals a command. `soundstage.sealing` starts it.

It runs in an interpreter of its own, as the top-level package `seal`, so that it starts quickly. That is why it imports
only the standard library and its own modules.

    launcher    makes the namespaces and their listening sockets, and stays in the caller's process group
    - init      process 1: mounts, and reaps. When it ends, the kernel ends all that is left
      - command in a second user namespace, from which the mounts cannot be undone
"""

from typing import Literal, TypedDict

Culprit = Literal["machine", "files", "command"]


class Plan(TypedDict):
    command: list[str]
    variables: dict[str, str]
    hidden: list[str]
    read_only: list[str]
    pinned: list[str]  # folders that cannot be renamed, parents first
    client_files: str  # a folder that stays readable although it is inside a hidden one
    workspace: str | None  # the same, but it can be written to
    name_server: tuple[str, int]
    listeners: list[tuple[str, int]]
    # A socket on which the caller gets a pidfd of init, a pipe that closes once the command has started or cannot,
    # the tap, the name server's socket and the listeners.
    link: int
    report: int  # a file in which it gets a Failure


class Failure(TypedDict):
    culprit: Culprit
    errno: int | None
    message: str
