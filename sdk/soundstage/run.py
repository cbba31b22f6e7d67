"""A run: a range of an environment's steps."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from soundstage.backend import Backend
from soundstage.events import read_deliveries
from soundstage.sandbox.redaction import Redaction
from soundstage.sandbox.view import Exposure
from soundstage.tasks.loading import TaskSource, find_task
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.common import MAX_PAGE, MAX_STEP
from soundstage_proxy.control.messages.runs import (
    DiffRun,
    EndRun,
    EvaluateRun,
    ReplayResult,
    RunAudit,
    RunRef,
    RunResult,
    RunSummary,
)
from soundstage_proxy.control.messages.steps import JournalQuery, RequestInfo, StepInfo, TryRequest
from soundstage_replicas.documents import read_document, validating
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.verdict import Verdict
from soundstage_replicas.lines import locating
from soundstage_replicas.store.deliveries import Delivery
from soundstage_replicas.store.diff import Diff

SpecSource = Mapping[str, Any] | str | os.PathLike[str]


class Run:
    def __init__(
        self, backend: Backend, run_id: str, *, wants_answer: bool = False, redaction: Redaction | None = None
    ) -> None:
        self.id = run_id
        self.redaction = redaction or Redaction()
        self.exposures: list[Exposure] = []  # what its commands could read
        self.wants_answer = wants_answer
        self.answer: str | None = None  # what the last command printed, if its spec wants an answer
        self.sealed: bool | None = None  # whether all the commands that this object has seen run were sealed
        self._backend = backend
        self._range: RunSummary | None = None

    def note_command(self, sealed: bool, exposure: Exposure | None) -> None:
        self.sealed = sealed and self.sealed is not False
        self.exposures += filter(None, [exposure])

    def diff(self) -> Diff:
        return self._backend.call(endpoints.DIFF_RUN, DiffRun(run_id=self.id)).diff

    def grade(
        self, spec: SpecSource | None = None, *, task: TaskSource | None = None, answer: str | None = None
    ) -> Verdict:
        """Grade against a spec, a spec file or a task, or else against what the run started with.

        A file that one of the run's sealed commands could read is refused.
        """
        found = find_task(self._backend, task) if task else None
        self._check_unseen(spec, "spec")
        self._check_unseen(found and found.path, "task")
        with reading_spec(spec) as document:
            graded, said = self.redaction.as_graded([document, self.answer if answer is None else answer])
            ask = EvaluateRun(run_id=self.id, expected_output=graded, answer=said, **found.as_fields() if found else {})
            result = self._backend.call(endpoints.EVALUATE_RUN, ask)
        return Verdict.model_validate(result, from_attributes=True)

    def _check_unseen(self, source: object, argument: str) -> None:
        if isinstance(source, str | os.PathLike) and any(it.covers(os.fspath(source)) for it in self.exposures):
            raise BadInput(
                f"this run's command could read {os.fspath(source)}, so a grade by it would prove nothing; "
                f"give it as {argument}= to stage.environment, which hides it"
            )

    def end(self, command: Sequence[str] | None = None, exit_code: int | None = None) -> None:
        """Close the run, so that later steps are no part of it."""
        ask = EndRun(
            run_id=self.id,
            command=self.redaction.command(command) if command else None,
            exit_code=exit_code,
            answer=self.redaction.as_graded(self.answer),
            sealed=bool(self.sealed),
        )
        self._backend.call(endpoints.END_RUN, ask)

    def summary(self) -> RunSummary:
        return self._backend.call(endpoints.GET_RUN, RunRef(run_id=self.id))

    def result(self) -> RunResult:
        return self._backend.call(endpoints.GET_RESULT, RunRef(run_id=self.id))

    def steps(self, *, bodies: bool = True) -> list[StepInfo]:
        """Without their bodies, a long run's steps are much quicker to read."""
        run = self.summary()
        return read_steps(self._backend, run.environment_id, run.after_step, run.last_step, bodies=bodies)

    def step(self, number: int) -> StepInfo:
        if self._range is None or number > (self._range.last_step or 0):
            self._range = self.summary()  # kept, since a long run's is slower to read than a step
        run = self._range
        is_within = run.after_step < number <= (MAX_STEP if run.last_step is None else run.last_step)
        if is_within and (found := read_steps(self._backend, run.environment_id, number - 1, number)):
            return found[0]
        steps = self.steps(bodies=False)
        known = f"its steps are {steps[0].number} to {steps[-1].number}" if steps else "it has no steps"
        raise BadInput(f"run {self.id} has no step {number}; {known}")

    def deliveries(self) -> list[Delivery]:
        """Each attempt to deliver an event of its steps."""
        run = self.summary()
        last = MAX_STEP if run.last_step is None else run.last_step
        return [it for it in read_deliveries(self._backend, run.environment_id) if run.after_step < it.step <= last]

    def replay(self) -> ReplayResult:
        """Send the requests to a new environment, and find the first reply that differs."""
        return self._backend.call(endpoints.REPLAY_RUN, RunRef(run_id=self.id))

    def audit(self) -> RunAudit:
        """Mutate a run that earned the full reward, and find the mutants that earn it too."""
        return self._backend.call(endpoints.AUDIT_RUN, RunRef(run_id=self.id))

    def try_request(self, request: RequestInfo, at_step: int) -> StepInfo:
        """What a request would have done right after that step. Nothing is kept."""
        with validating():
            ask = TryRequest(env_id=self.summary().environment_id, at_step=at_step, request=request)
        return self._backend.call(endpoints.TRY_REQUEST, ask)


def read_steps(
    backend: Backend, environment_id: str, start: int, last: int | None, *, bodies: bool = True
) -> list[StepInfo]:
    steps: list[StepInfo] = []
    after: int | None = start
    while after is not None and (last is None or after < last):
        limit = MAX_PAGE if last is None else min(MAX_PAGE, last - after)
        ask = JournalQuery(env_id=environment_id, after=after, limit=limit, bodies=bodies)
        page = backend.call(endpoints.READ_JOURNAL, ask)
        steps += page.steps
        after = page.next_after
    return steps


@contextmanager
def reading_spec(spec: SpecSource | None) -> Iterator[dict[str, Any] | None]:
    """Gives the spec as a mapping. If it came from a file, a refusal inside the block names that file."""
    path = Path(spec) if isinstance(spec, str | os.PathLike) else None
    document = read_document(path) if path else spec
    with locating(path) if path else nullcontext():
        if spec is not None and not isinstance(document, Mapping):
            raise BadInput("a spec is a mapping with the key `assertions`")
        yield dict(document) if isinstance(document, Mapping) else None
