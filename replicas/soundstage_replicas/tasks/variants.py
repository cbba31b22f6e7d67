"""Choosing a task's `vars`, and filling them in."""

import math
import re
import shlex
from collections.abc import Mapping
from typing import Any

from soundstage_replicas.documents import as_list
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.references import REFERENCE, as_text, fill, look_up
from soundstage_replicas.wire.http import Json

MAX_COMBINATIONS = 16

_SHELL_TOKEN = re.compile(rf"{REFERENCE.pattern}|\\.|['\"]", re.DOTALL)


def variant(document: Json, seed: int) -> Json:
    """The task with the values that the seed picks. Seeds from 0 upwards go through every combination."""
    chosen = {}
    for name, values in _options(document).items():
        seed, index = divmod(seed, len(values))
        chosen[name] = values[index]
    return filled(document, chosen) if chosen else document


def covering_seeds(document: Json) -> list[int]:
    """Seeds for every combination, or if those are many, for every value at least once."""
    sizes = list(map(len, _options(document).values()))
    if math.prod(sizes) <= MAX_COMBINATIONS:
        return list(range(math.prod(sizes)))
    strides = [math.prod(sizes[:index]) for index in range(len(sizes))]
    return [
        sum(turn % size * stride for size, stride in zip(sizes, strides, strict=True)) for turn in range(max(sizes))
    ]


def filled(document: Json, known: Mapping[str, Any]) -> Json:
    result: Json = {key: value if key == "vars" else fill(value, known, key) for key, value in document.items()}
    if isinstance(solution := document.get("solution"), str):
        result["solution"] = _fill_shell(solution, known)
    elif isinstance(solution, list):
        result["solution"] = fill(solution, known, "text")
    return result


def _options(document: Json) -> dict[str, list[Any]]:
    variables = document.get("vars", {})
    if not isinstance(variables, dict):
        raise BadInput("give a mapping of names to lists of values").at("vars")
    options = {name: as_list(values) for name, values in variables.items()}
    if empty := [name for name, values in options.items() if not values]:
        raise BadInput("give at least one value").at(empty[0]).at("vars")
    if math.prod(map(len, options.values())) >= 2**63:
        raise BadInput("there are more combinations than seeds").at("vars")
    return options


def _fill_shell(command: str, known: Mapping[str, Any]) -> str:
    """Each value is quoted to suit the quotes that it stands in, so that it stays text."""
    open_quote = ""

    def replace(token: re.Match[str]) -> str:
        nonlocal open_quote
        if token[1] in known:
            return open_quote + shlex.quote(as_text(look_up(token, known))) + open_quote
        if token[0] in ("'", '"') and open_quote in ("", token[0]):
            open_quote = "" if open_quote else token[0]
        return token[0]

    return _SHELL_TOKEN.sub(replace, command)
