"""Google Docs."""

from collections.abc import Mapping
from typing import Any

from soundstage_seeds.families.solving import web


def call(method: str, path: str, body: Any = None, /) -> Any:
    return web.call(method, f"https://docs.googleapis.com/v1/documents/{path}", body)


def replace(document: Any, texts: Mapping[str, str]) -> None:
    """Put each value of `texts` wherever the `document` has its key."""
    requests = [
        {"replaceAllText": {"containsText": {"text": old, "matchCase": True}, "replaceText": new}}
        for old, new in texts.items()
    ]
    call("POST", f"{document['id']}:batchUpdate", {"requests": requests})
