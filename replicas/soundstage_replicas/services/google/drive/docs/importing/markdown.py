"""Markdown, with tables, struck text and task lists. It goes by way of HTML."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from soundstage_replicas.plugin import Ids
from soundstage_replicas.services.google.common.cpu_limit import check_time_left
from soundstage_replicas.services.google.drive.docs.importing import html
from soundstage_replicas.services.google.drive.docs.model import Tab, check_size

_PLACEHOLDER = re.compile(r"\{\{[^{}\n\\]{1,200}\}\}")
_LINE_BREAK = re.compile(r"<br ?/?>")
_CHECKBOX = re.compile(r"(<li>(?:\n<p>)?)\[[ xX]\] ")


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """A link stays as it was written, since it may hold a placeholder."""
        return url


def read(text: str, ids: Ids) -> Tab:
    check_size(len(text) // 2, (text.count("\n") + text.count("|")) // 4)  # what markup could not account for
    return html.read(_CHECKBOX.sub(r'\1<input type="checkbox">', _parser().render(text)), ids)


@cache
def _parser() -> MarkdownIt:
    # It drops what is nested deeper than its limit, so that must be past the one at which the HTML is refused.
    parser = _Parser("commonmark", {"html": False, "maxNesting": html.MAX_DEPTH + 10})
    parser.enable(["table", "strikethrough"])
    parser.inline.ruler.before("text", "literals", _literals)
    return parser


def _literals(state: StateInline, silent: bool) -> bool:
    """A `{{placeholder}}` is text whatever it holds, and `<br>` is the only way to break a line in a cell."""
    check_time_left()
    if found := _PLACEHOLDER.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
    elif (found := _LINE_BREAK.match(state.src, state.pos, state.posMax)) and not silent:
        state.push("hardbreak", "br", 0)
    state.pos = found.end() if found else state.pos
    return bool(found)
