"""What grading a run gives."""

from typing import Literal

from pydantic import BaseModel

from soundstage_replicas.store.diff import DiffType
from soundstage_replicas.wire.http import Json

Mutation = Literal["dropped", "misaimed", "stray", "repeated"]


class Score(BaseModel):
    passed: int
    total: int
    percent: float


class Nearest(BaseModel):
    """The row that came closest to satisfying an assertion."""

    row: Json
    steps: list[int]
    differences: list[str]


class Check(BaseModel):
    number: int
    name: str | None
    description: str
    held: bool
    count: int
    steps: list[int]
    failure: str | None = None
    nearest: Nearest | None = None


class Collateral(BaseModel):
    """A change that the agent asked for and the spec does not account for."""

    service: str
    entity: str
    diff_type: DiffType
    key: Json
    row: Json
    columns: list[str]  # of a changed row, those that nothing accounts for
    step: int  # the first of `steps`
    steps: list[int]

    def __str__(self) -> str:
        columns = f" ({', '.join(self.columns)})" if self.columns else ""
        row = " ".join(map(str, self.key.values()))
        return f"{self.diff_type} {self.service}.{self.entity} {row}{columns} at step {self.step}"


class Gap(BaseModel):
    """A step that Soundstage could not answer as the vendor would have."""

    step: int
    service: str
    operation: str
    reason: str


class Verdict(BaseModel):
    """What grading a run gives.

    Attributes:
        passed: Every assertion held, nothing forbidden changed, and the agent neither crashed nor ran out of time.
        score: The assertions that held, as Agent-Diff counts them.
        failures: A message for each reason why it has not passed.
        checks: Each assertion's result.
        collateral: The changes that no assertion accounts for.
        reward: From 0 to 1.
        gaps: The steps that Soundstage could not answer as the vendor would have.
    """

    passed: bool
    score: Score
    failures: list[str]
    checks: list[Check]
    collateral: list[Collateral]
    reward: float
    gaps: list[Gap]


class Survivor(BaseModel):
    """A mutant that changes the outcome, beyond what `allow` covers, and keeps the full reward."""

    kind: Mutation
    description: str
