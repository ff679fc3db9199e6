"""Where the cache is."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if folder := os.environ.get("CPSCAN_CACHE_DIR"):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("cpscan")
