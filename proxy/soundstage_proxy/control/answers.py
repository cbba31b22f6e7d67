"""A run's answer. It is stored without the agent's tokens, and graded as it was said."""

import re
from collections.abc import Callable

from soundstage_proxy.control.state import Platform
from soundstage_replicas.errors import BadInput
from soundstage_replicas.grading.checks import MAX_ANSWER, kept_answer
from soundstage_replicas.store.records import RunRecord
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.secret_shapes import REDACTED

MIN_SECRET_LENGTH = 6  # a shorter stand-in, such as `x`, would match ordinary text
MAX_REMEMBERED = 200

_PROXY_CREDENTIALS = re.compile(rf"//[0-9a-f]{{32}}:(?:[0-9a-f]{{32}}|{REDACTED})@")
_NO_SECRET = re.compile(r"[A-Za-z ]{1,19}|.*placeholder")


def without_credentials(platform: Platform, run: RunRecord, text: str) -> str:
    """A command line or its output often holds the token that it sent."""
    for credential in sorted(platform.store.environments.credentials_seen(run.environment_id), key=len, reverse=True):
        if len(credential) >= MIN_SECRET_LENGTH and not _NO_SECRET.fullmatch(credential):
            text = text.replace(credential, REDACTED)
    return _PROXY_CREDENTIALS.sub(f"//{REDACTED}@", text)


def note_answer(platform: Platform, run: RunRecord, answer: str) -> None:
    said = kept_answer(_PROXY_CREDENTIALS.sub(f"//{REDACTED}@", answer), was_cut=len(kept_answer(answer)) > MAX_ANSWER)
    if said == platform.answers_as_said.get(run.id, run.answer):
        return
    platform.answers_as_said.pop(run.id, None)
    run.answer, run.redacted_for = (
        kept_answer(without_credentials(platform, run, said), was_cut=len(said) > MAX_ANSWER),
        None,
    )
    if run.answer != said:
        run.redacted_for, platform.answers_as_said[run.id] = [], said
        for oldest in list(platform.answers_as_said)[:-MAX_REMEMBERED]:
            del platform.answers_as_said[oldest]


def settle_answer(platform: Platform, run: RunRecord, spec: Json, holds: Callable[[str], bool]) -> None:
    """Make sure that the stored answer meets a spec just as what was said does.

    Otherwise an agent could hide a banned word by also sending it as a token. `holds` tries an answer on the spec.
    """
    condition = spec.get("answer")
    if run.redacted_for is None or condition is None or condition in run.redacted_for:
        return
    said = platform.answers_as_said.get(run.id)
    if said is None:
        raise BadInput(
            "a token was struck from this run's answer before it was stored, so a new condition on the answer cannot "
            "be checked; give the answer again, as in run.grade(spec, answer=...)"
        )
    if holds(said) == holds(run.answer or ""):
        run.redacted_for.append(condition)
    else:
        run.answer, run.redacted_for = platform.answers_as_said.pop(run.id), None
