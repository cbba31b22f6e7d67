"""The bundled templates and suites. `company/slack.json` is the template `company/slack`."""

from pathlib import Path

# A task that names a group gets all of its members, so adding one changes that task.
GROUPS = {"company": ("box", "calendar", "drive", "gmail", "linear", "slack")}

BUNDLED_TEMPLATES = [
    Path(__file__).with_name(group) / f"{it}.json" for group, members in GROUPS.items() for it in members
]
BUNDLED_SUITES = sorted(Path(__file__).parent.glob("suites/*/"))
