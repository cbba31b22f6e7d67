"""How the rows of Drive's own tables are shown to people."""

from soundstage_replicas.plugin import Display

DISPLAYS: dict[str, Display] = {}
