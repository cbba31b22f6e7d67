"""Whether a person can read a piece of text as it is drawn."""

from soundstage_replicas.plugin import Json

HIDDEN = "[hidden]"  # stands for what cannot be read, so that it neither states a fact nor goes unnoticed
BLACK: Json = {}
WHITE = {"red": 1, "green": 1, "blue": 1}

_MIN_POINTS = 5
_MIN_CONTRAST = 1.3  # as WCAG measures it. Light grey on white has 1.6
_WEIGHTS = {"red": 0.2126, "green": 0.7152, "blue": 0.0722}


def is_legible(ink: Json, paper: Json, points: float | None, *, is_struck: bool) -> bool:
    """The colours are RGB from 0 to 1, and no size is the usual one."""
    darker, lighter = sorted(map(_luminance, (ink, paper)))
    is_faint = (lighter + 0.05) / (darker + 0.05) < _MIN_CONTRAST
    return not (is_struck or is_faint or (points and points < _MIN_POINTS))


def _luminance(color: Json) -> float:
    return float(sum(weight * min(max(color.get(name, 0), 0), 1) ** 2.2 for name, weight in _WEIGHTS.items()))
