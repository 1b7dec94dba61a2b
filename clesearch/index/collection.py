"""Where an index keeps each language.

An index of one language is a single folder. One of several has an ordinary index, a shard, in `shards/CODE` for each,
and one manifest over them all.
"""

from pathlib import Path
from typing import Any

from clesearch.index.store import MANIFEST
from clesearch.support.errors import AnyPath

SHARDS = "shards"


def shard_folders(folder: AnyPath) -> list[Path]:
    """The largest first. Each is an index that `LocalIndex` opens."""
    return shards_in(Path(folder), MANIFEST.read(Path(folder)))


def shards_in(folder: Path, manifest: dict[str, Any]) -> list[Path]:
    if SHARDS not in manifest:
        return [folder]
    return [folder / SHARDS / code for code in manifest[SHARDS]]
