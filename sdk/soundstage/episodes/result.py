"""What an episode gives back."""

from dataclasses import dataclass, field

from soundstage_replicas.grading.endings import UNSCORED
from soundstage_replicas.grading.verdict import Check, Gap, Verdict
from soundstage_replicas.store.records import Ending


@dataclass(frozen=True)
class Rollout:
    """How an episode came out.

    Attributes:
        run_id: For `stage.find_run` and `soundstage show`.
        verdict: None if it is not scored.
        answer: What the agent said.
        error: Why it did not finish.
        ending: `finished`, `turn_limit`, `crashed`, `timed_out`, or one of the three that are not scored:
            `provider_error`, `platform_error` and `cancelled`.
        files: What its commands wrote, under `work/` and `tmp/`.
    """

    run_id: str
    verdict: Verdict | None
    answer: str | None
    error: str | None
    ending: Ending
    files: dict[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def scored(self) -> bool:
        """False if something that is not the agent's fault cut it short. Leave such a one out of training."""
        return self.ending not in UNSCORED

    @property
    def reward(self) -> float | None:
        """From 0 to 1, or None if it is not scored."""
        return self.verdict.reward if self.verdict else None

    @property
    def passed(self) -> bool:
        """Whether it did all that was asked and nothing forbidden, and neither crashed nor ran out of time."""
        return bool(self.verdict and self.verdict.passed)

    @property
    def checks(self) -> list[Check]:
        """Each assertion, and whether it held."""
        return self.verdict.checks if self.verdict else []

    @property
    def gaps(self) -> list[Gap]:
        """The operations that it called and Soundstage lacks. It is scored all the same."""
        return self.verdict.gaps if self.verdict else []
