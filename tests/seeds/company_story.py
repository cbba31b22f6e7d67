"""The company's seeds as they are written, for the tests that hold them to one story."""

import json

from soundstage_seeds import BUNDLED_TEMPLATES

PATHS = {it.stem: it for it in BUNDLED_TEMPLATES}
SEEDS = {service: json.loads(path.read_bytes()) for service, path in PATHS.items()}
ROWS = {
    table: rows
    for service in ("box", "calendar", "drive", "gmail", "linear")
    for table, rows in SEEDS[service]["tables"].items()
}
STAFF = {it["email"]: it for it in SEEDS["slack"]["tables"]["users"]}

# Both sides of the README's stale facts, and what the tasks ask for.
ANSWERS = (
    r"February 2[147]|March (?:5|6|7|17|19|23|26|30)\b|April (?:15|22)|0\.[23]%|(?:90|180) days|Pinecrest|sandbox key",
    r"\b(?:412|371|480|740|900|1,284|1,906|58 orders|63 orders|23 merchants)\b|"
    r"\$(?:60|75|88k|96k|[134],[05]00|48,|52,)",
)
