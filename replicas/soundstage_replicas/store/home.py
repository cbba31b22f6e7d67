"""Where Soundstage keeps its data."""

import os
from pathlib import Path

from platformdirs import user_data_path


def default_home() -> Path:
    return Path(os.environ.get("SOUNDSTAGE_HOME") or user_data_path("soundstage"))
