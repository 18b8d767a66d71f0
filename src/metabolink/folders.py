"""Where metabolink keeps things on this computer."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Holds the named local databases and the default download folder."""
    return Path(os.environ.get("METABOLINK_HOME") or platformdirs.user_data_path("metabolink"))


def cache_folder() -> Path:
    """Holds Neo4j's jars, which can always be fetched again."""
    return Path(os.environ.get("METABOLINK_CACHE") or platformdirs.user_cache_path("metabolink"))
