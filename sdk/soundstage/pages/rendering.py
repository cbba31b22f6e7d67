"""The Jinja set-up of every page. A page's template extends `base.html`, which holds the style and the policy."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_jinja = Environment(
    loader=PackageLoader("soundstage.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> str:
    """The policy admits the one stylesheet by its hash: no script, no `style` attribute and no request."""
    style = (files("soundstage.pages") / "templates/style.css").read_text(encoding="utf-8")
    digest = b64encode(sha256(style.encode()).digest()).decode()
    page = _jinja.get_template(template).render(values, style=style, style_digest=digest)
    return _UNPRINTABLE.sub(lambda it: ascii(it[0])[1:-1], page)
