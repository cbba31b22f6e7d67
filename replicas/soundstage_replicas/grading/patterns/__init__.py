"""A spec's regexes, searched with a bound on work and not on time, so that every machine gives the same verdict.

`re` takes a search that it is sure to finish quickly. Any other goes to `scanning`, whose work grows with the text and
not with its square, and from there to `backtracking` if the regex needs that. Each gives the answer that `re` would.
"""

import re
from functools import lru_cache

from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.patterns import backtracking, scanning
from soundstage_replicas.grading.patterns.budget import CostlyRegex, current_budget, sharing_work
from soundstage_replicas.grading.patterns.syntax import Pattern, most_steps, parse

__all__ = ["CostlyRegex", "compile_pattern", "search", "sharing_work"]

MAX_CHARACTERS = 10_000
MAX_QUICK_STEPS = 1_000_000


def search(pattern: str, text: str) -> bool:
    """Whether it matches anywhere. Raises CostlyRegex past the limit on work."""
    parsed = compile_pattern(pattern)
    if _is_quick(pattern, len(text).bit_length()):
        return parsed.compiled.search(text) is not None
    budget = current_budget(pattern)
    starts = scanning.starts(parsed, text, budget)
    return bool(starts) if parsed.is_regular else backtracking.matches(parsed, text, starts, budget)


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> Pattern:
    if len(pattern) > MAX_CHARACTERS:
        raise CostlyRegex(f"the regex {pattern[:100]!r} is longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        return parse(pattern)
    except (re.error, OverflowError, ValueError) as error:
        raise BadInput(f"invalid regex {pattern!r}: {error}", culprit=pattern) from None


@lru_cache(maxsize=4096)
def _is_quick(pattern: str, length_in_bits: int) -> bool:
    return most_steps(compile_pattern(pattern).root, 2**length_in_bits) <= MAX_QUICK_STEPS
