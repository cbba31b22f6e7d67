"""The regular expressions that a request gives. Google's are RE2's, which take time in proportion to the text."""

from functools import lru_cache
from typing import Any

from soundstage_replicas.services.google.common.errors import invalid_argument

MAX_CHARACTERS = 1000


@lru_cache(maxsize=32)
def compiled(pattern: str, *, ignore_case: bool = False) -> Any:
    """It has the methods of Python's own. One that is wrong gets Google's 400."""
    import re2  # few requests need it

    if len(pattern) > MAX_CHARACTERS:
        raise invalid_argument(f"A regular expression can have at most {MAX_CHARACTERS} characters.")
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.max_mem = not ignore_case, False, 2**18
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise invalid_argument(f"Invalid regular expression: {pattern[:100]}") from None
