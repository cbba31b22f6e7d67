"""The batches of Sheets and Docs, whose requests apply in order, and whose errors say which one failed."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import GoogleError, Lacking, invalid_argument

MAX_REQUESTS = 10_000

Apply = Callable[[str, Json], Json | None]  # given a request's kind and its fields, it gives those of its reply


def apply_each(requests: Sequence[Json], known: Collection[str], apply: Apply, *, oneof: str) -> list[Json]:
    """The replies. A kind that is not `known` is a gap. `oneof` is what Google's errors call the choice of kind."""
    if not requests:
        raise invalid_argument("Must specify at least one request.")
    if len(requests) > MAX_REQUESTS:
        raise invalid_argument(f"A batch can hold at most {MAX_REQUESTS:,} requests.")
    replies = []
    for index, request in enumerate(requests):
        if (kind := _kind_of(request, f"requests[{index}]", oneof)) not in known:
            raise Lacking(f"The request {kind}")
        with part(f"requests[{index}].{kind}"):
            reply = apply(kind, request[kind])
        replies.append({} if reply is None else {kind: reply})
    return replies


def _kind_of(request: Json, place: str, oneof: str) -> str:
    if not request:
        raise invalid_argument(f"Invalid {place}: No request set.")
    kind, *others = request
    if others:
        problem = f"oneof field '{oneof}' is already set. Cannot set '{others[0]}'"
        raise invalid_argument(f"Invalid value at '{place}' (oneof), {problem}")
    return kind


@contextmanager
def part(place: str) -> Iterator[None]:
    """A 400 inside it gives its place, such as `data[1]`."""
    try:
        yield
    except GoogleError as error:
        if isinstance(error, Lacking) or error.reply.status != 400:
            raise
        raise invalid_argument(f"Invalid {place}: {error.message}") from None
