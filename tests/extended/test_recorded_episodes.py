import pytest

from tests.support.episodes import expected_grade, grade_of, read_episodes, replay

pytestmark = pytest.mark.slow


def test_recorded_linear_episodes_get_their_verdicts(benchmark_stage):
    """The rest relied on a write that Linear refuses, such as a second label of one name."""
    episodes = [it for it in read_episodes("recorded") if it["service"] == "linear"]
    differing = [it["id"] for it in episodes if grade_of(replay(benchmark_stage, it).verdict) != expected_grade(it)]
    assert len(differing) <= 0.05 * len(episodes), differing
