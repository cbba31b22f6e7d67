"""Our searches give the answers of `re`, with a bound on their work."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from soundstage_replicas.grading import patterns
from soundstage_replicas.grading.patterns import backtracking, scanning
from soundstage_replicas.grading.patterns.budget import MAX_WORK, Budget

ATOMS = [
    "a",
    "b",
    "A",
    ".",
    "[ab]",
    "[^a]",
    r"\w",
    r"\s",
    r"\b",
    r"\B",
    "^",
    "$",
    r"\Z",
    "",
    r"\1",
    "(?<=a)",
    "(?<!ab|b )",
]
WRAPS = [
    "({})",
    "(?:{})*",
    "(?:{})+",
    "(?:{})?",
    "(?:{})*?",
    "(?:{}){{2}}",
    "(?:{}){{1,3}}",
    "(?={})",
    "(?!{})",
    "(?i:{})",
]
WRAPS += ["(?s:{})", "(?m:{})", "(?>{})", "(?<=(?={}).)"]
JOINS = ["{}{}", "{}{}", "(?:{}|{})", "({}){}"]
regexes = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds(str.format, st.sampled_from(WRAPS), inner)
        | st.builds(str.format, st.sampled_from(JOINS), inner, inner)
    ),
    max_leaves=8,
)
LOG = "".join(f"step {it}: read the reply for order {it}\n" for it in range(10_000))


@settings(max_examples=600)
@given(regexes, st.lists(st.text("aAb \né", min_size=1, max_size=7), min_size=3, max_size=3))
def test_both_ways_agree_with_re(pattern, texts):
    try:
        compiled = re.compile(pattern)
    except re.error:
        assume(False)
    parsed = patterns.compile_pattern(pattern)
    for text in texts:
        starts, expected = scanning.starts(parsed, text, Budget(MAX_WORK)), bool(compiled.search(text))
        assert backtracking.matches(parsed, text, starts, Budget(MAX_WORK)) == expected
        assert bool(starts) == expected or not parsed.is_regular


@pytest.mark.parametrize(
    ("pattern", "ending", "matches"),
    [
        ("(?is)(?=.*february)(?=.*launch)", "March 17", False),
        ("(?is)(?=.*february)(?=.*launch)", "Launch in February", True),
        (r"(?s)\A(?:(?!secret).)*\Z", "no secret", False),
        (r"(a|aa)+$", "a" * 500 + "b", False),
        (r"\b(\w+) \1 again", "once once again", True),
        (r"(?<![\d.])17(?!\d) euros", "117 euros", False),
    ],
)
def test_a_long_text_gets_its_true_answer(pattern, ending, matches):
    with patterns.sharing_work():
        assert patterns.search(pattern, LOG + ending) == matches
