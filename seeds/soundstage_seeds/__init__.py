"""The bundled templates and suites. `company/slack.json` is the template `company/slack`."""

from pathlib import Path

BUNDLED_TEMPLATES = sorted(Path(__file__).parent.glob("*/*.json"))
BUNDLED_SUITES = sorted(Path(__file__).parent.glob("suites/*/"))
