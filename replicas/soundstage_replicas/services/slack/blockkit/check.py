"""What is wrong with some blocks, in the words of Slack's `invalid_blocks`."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from soundstage_replicas.services.slack.api import describe_problem
from soundstage_replicas.services.slack.blockkit.blocks import AnyBlock

MAX_BLOCKS = 50
MAX_PROBLEMS = 10

Place = tuple[str | int, ...]

_BLOCKS: TypeAdapter[list[AnyBlock]] = TypeAdapter(Annotated[list[AnyBlock], Field(max_length=MAX_BLOCKS)])


def problems(blocks: Any, place: Place) -> list[str]:
    try:
        _BLOCKS.validate_python(blocks)
    except ValidationError as failure:
        return [
            describe_problem({**error, "loc": (*place, *_without_tags(blocks, error["loc"]))})
            for error in failure.errors()[:MAX_PROBLEMS]
        ]
    ids = [block.get("block_id") for block in blocks]
    return [
        f'`block_id` "{block_id}" already exists [json-pointer:/{"/".join(map(str, place))}/{index}/block_id]'
        for index, block_id in enumerate(ids)
        if block_id and block_id in ids[:index]
    ]


def _without_tags(node: Any, location: Place) -> Iterator[str | int]:
    """Pydantic's path names the member of each union that it passes through. A JSON pointer does not."""
    tagged = None
    for step in location:
        if isinstance(node, dict) and node is not tagged and step == node.get("type"):
            tagged = node
            continue
        yield step
        if isinstance(node, dict):
            node = node.get(step)
        elif isinstance(node, list) and isinstance(step, int):
            node = node[step]
