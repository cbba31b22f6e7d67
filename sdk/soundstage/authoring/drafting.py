"""Drafting a task from a run that did it well."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

from pydantic_core import to_json
from ruamel.yaml import YAML

from soundstage.client.run import Run
from soundstage.client.seeds import remembered_path
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.services import ServiceRef
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.facts import Vocabulary, values_in
from soundstage_replicas.store.diff import Change
from soundstage_replicas.store.entry_points import installed_services
from soundstage_replicas.store.registry import STUBS
from soundstage_replicas.store.semantics import Semantics
from soundstage_replicas.wire.http import Json

MIN_ID_LENGTH = 5
MAX_TIMES_LISTED = 20
MAX_PROSE = 300  # characters of an answer's last line

_HEADING = """\
# A draft from a run. It asks for exactly what that run did. Where a correct agent might word a text differently,
# replace `reads` with `mentions` and the facts that matter. Then run `soundstage task check` on this file.
"""
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")


def draft(run: Run, folder: Path = Path()) -> str:
    """The text of a task file that is to lie in `folder`."""
    result, drafter = run.result(), _Drafter(run)
    drafter.note_results(result.trigger_results)
    task = {"prompt": _escaped(result.prompt or "Say here what the agent must do."), **result.setting}
    paths = {it: remembered_path(run._home, it) for it in result.setting["templates"]}
    task["templates"] = [
        os.path.relpath(it.parent.resolve() / it.name, folder.resolve()) if it else name for name, it in paths.items()
    ]
    if assertions := drafter.assertions([change for change in result.changes if not change.automatic]):
        task["assertions"] = assertions
    if lines := (result.answer or "").strip().splitlines():
        task["answer"] = drafter.answer(lines)
    if not assertions and not lines:
        raise BadInput("that run changed nothing, so there is nothing to assert; if that is right, use `do_nothing`")
    if result.command:
        task["solution"] = shlex.join(_seen_from(folder, word) for word in result.command)
    text, yaml = StringIO(), YAML()
    yaml.width = 120
    yaml.dump(task, text)
    return _HEADING + text.getvalue()


def _seen_from(folder: Path, word: str) -> str:
    """A solution runs in its task's folder."""
    if word.startswith("/") or not os.path.isfile(word) or folder.resolve() == Path.cwd().resolve():  # noqa: PTH113
        return word
    path = os.path.relpath(word, folder)
    return path if "/" in path or "/" not in word else f"./{path}"


class _NoRows:
    """A client has only the rows that a run changed."""

    user_id = ""

    def get(self, table: str, *key: object) -> None:
        return None

    def find(self, table: str, /, **equal: object) -> list[Json]:
        return []

    def file_text(self, digest: str) -> str:
        return ""


class _Drafter:
    def __init__(self, run: Run) -> None:
        self._services = installed_services().services
        self._requests = {
            it.number: f"{it.request.url} {it.request.body}" for it in run._step_reader() if it.statements
        }
        self._tables = cache(
            lambda service: run._backend.call(endpoints.GET_TABLES, ServiceRef(service=service)).tables
        )
        self._made: dict[str, str] = {}  # ids that the run was given, each with the reference that stands for it

    def note_results(self, results: Json) -> None:
        """What a trigger makes can differ from bot to bot."""
        for path, value in (leaf for name, it in results.items() for leaf in _leaves(name, it)):
            if path.count(".") == 1 and _is_id(value):
                self._made.setdefault(value, f"${{{path}}}")

    def assertions(self, changes: list[Change]) -> list[Json]:
        drafted: list[Json] = []
        for change in changes:
            entity = {"diff_type": change.diff_type, "entity": f"{change.service}.{change.table}"}
            shape = {**entity, **(self._added(change) if change.diff_type == "added" else self._existing(change))}
            if same := next((it for it in drafted if shape.items() <= it.items()), None):
                same["expected_count"] += 1
            else:
                name = f"{change.table}_{len(drafted) + 1}"
                drafted.append({"name": name, **shape, "expected_count": 1})
                self._note_ids(name, change)
        return drafted

    def answer(self, lines: list[str]) -> Json:
        """The facts of its last line if that is prose, or else all of it."""
        whole, last = "\n".join(lines), lines[-1]
        stated, others = ([it.text for it in values_in(text, Vocabulary())] for text in (last, whole))
        if not stated or len(last) > MAX_PROSE or last.startswith(("{", "[")):
            return {"reads": self.with_references(whole)}
        facts = {"mentions": stated, "may_mention": [it for it in others if it not in stated]}
        return {key: list(map(self.with_references, dict.fromkeys(it))) for key, it in facts.items() if it}

    def with_references(self, text: str) -> str:
        ids = "|".join(map(re.escape, sorted(self._made, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?<!\w)({ids})(?!\w)", lambda it: self._made[it[0]], _escaped(text))

    def _added(self, change: Change) -> Json:
        place, stored = self._place(change), self._tables(change.service)[change.table].columns
        columns = [it for it in stored if it in change.row and not (place and it in change.key)]
        leaves = (leaf for column in columns for leaf in _leaves(column, change.row[column]))
        chosen = {path: it for path, it in leaves if self._is_chosen(change, path, it)}
        return {"where": place | self._predicates(change, chosen)}

    def _place(self, change: Change) -> Json:
        """Where a piece of a file is, in the words of its diff, since its key means nothing to a reader."""
        if not ((semantics := self._semantics(change)) and semantics.is_part):
            return {}
        row, containers = change.before or change.row, {column for column, _ in semantics.inside}
        names = (name for name, it in semantics.derived.items() if it.is_in_diff and containers >= set(it.sources))
        return {name: _escaped(row[name]) for name in names if isinstance(row.get(name), str)}

    def _identity(self, change: Change) -> Json:
        """Its place stands in for the parts of its key that only the service sets, as a cell's address does."""
        place = self._place(change)
        stamps = self._services[change.service].schema.stamps if place else ()
        return place | {column: it for column, it in change.key.items() if column not in stamps}

    def _semantics(self, change: Change) -> Semantics | None:
        """A server's plug-in may not be installed here."""
        service = self._services.get(change.service)
        return service.schema.semantics.get(change.table) if service else None

    def _existing(self, change: Change) -> Json:
        if change.diff_type == "removed":
            return {"where": self._identity(change)}
        edits: Json = {}
        for column in (it for it in change.edited_columns if it in change.asked_columns):
            old, new = (dict(_leaves(column, (row or {})[column])) for row in (change.before, change.after))
            chosen = {path: it for path, it in new.items() if it != old.get(path) and self._is_chosen(change, path, it)}
            edits |= {path: {"to": it} for path, it in self._predicates(change, chosen).items()} or {column: {}}
        return {"where": self._identity(change), "expected_changes": edits}

    def _is_chosen(self, change: Change, path: str, value: Any) -> bool:
        """Whether the agent chose this value, or the service did."""
        table = self._tables(change.service)[change.table]
        if value is None or value == "" or isinstance(value, list):
            return isinstance(value, list) and bool(value) and all(self._was_sent(change, it) for it in value)
        semantics = self._semantics(change)
        if semantics and semantics.is_part and path in semantics.text:
            return True
        if path in table.references or (change.service == STUBS and [path] != table.key):
            return True
        if isinstance(value, str):
            return [path] != table.key and (bool(_INSTANT.fullmatch(value)) or self._was_sent(change, value))
        return (isinstance(value, bool) and change.diff_type == "changed") or self._was_sent(change, path)

    def _was_sent(self, change: Change, value: Any) -> bool:
        sent = " ".join(self._requests.get(step, "") for step in change.asked_steps)
        spellings = {str(value), *(to_json(value, ensure_ascii=it).decode().strip('"') for it in (True, False))}
        found = (
            re.search(rf"(?<![^\W_]){re.escape(it)}(?![^\W_])", text)
            for it in spellings
            for text in (sent, unquote_plus(sent))
        )
        return any(found)

    def _predicates(self, change: Change, chosen: Json) -> Json:
        """On what people see, and on the times that a list of rules gives, where the service works those out."""
        predicates = {path: self._predicate(it) for path, it in chosen.items()}
        for name, sources, value in self._derived(change):
            lists = [it for it in sources if isinstance(chosen.get(it), list)]
            if name in chosen and isinstance(value, str):
                predicates[name] = self._predicate(value)
            elif lists and isinstance(value, list) and value and all(_INSTANT.fullmatch(str(it)) for it in value):
                predicates = {path: it for path, it in predicates.items() if path not in lists}
                ends = {f"{name}.{index}": {"at": value[index]} for index in (0, len(value) - 1)}
                predicates |= {name: {"at": value}} if len(value) <= MAX_TIMES_LISTED else ends
        return predicates

    def _derived(self, change: Change) -> Iterator[tuple[str, tuple[str, ...], Any]]:
        semantics = self._semantics(change)
        for name, derived in semantics.derived.items() if semantics else ():
            with suppress(LookupError, TypeError):  # it needs another row
                yield name, derived.sources, derived.read(_NoRows(), change.row)

    def _predicate(self, value: Any) -> Any:
        if not isinstance(value, str):
            return {"has_only": value} if isinstance(value, list) else value
        if _INSTANT.fullmatch(value):
            return {"at": value}
        return {"reads": self.with_references(value)} if " " in value else self.with_references(value)

    def _note_ids(self, name: str, change: Change) -> None:
        columns = self._tables(change.service)[change.table].columns
        for column, value in change.row.items() if change.diff_type == "added" else ():
            if columns.get(column) == "text" and _is_id(value) and not self._is_chosen(change, column, value):
                self._made.setdefault(value, f"${{{name}.{column}}}")


def _is_id(value: object) -> bool:
    return isinstance(value, str) and len(value) >= MIN_ID_LENGTH and bool(re.search(r"\d", value))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from (leaf for key, item in value.items() if "." not in key for leaf in _leaves(f"{path}.{key}", item))
    else:
        yield path, value


def _escaped(text: str) -> str:
    return text.replace("${", "$${")
