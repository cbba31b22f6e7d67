"""The fenced code samples of the README and the docs."""

from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support.paths import ROOT


@dataclass(frozen=True)
class Sample:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def read_samples(path):
    """A fence that names no language holds output or a diagram, and is no sample."""
    fences = [token for token in MarkdownIt().parse(path.read_text()) if token.type == "fence" and token.info]
    return [Sample(path.name, fence.map[0] + 1, fence.info.split()[0], fence.content) for fence in fences]


def all_samples():
    return [sample for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) for sample in read_samples(path)]
