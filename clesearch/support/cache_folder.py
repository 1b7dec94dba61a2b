"""Where things are kept that only save time."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("CLESEARCH_CACHE") or platformdirs.user_cache_dir("clesearch"))
