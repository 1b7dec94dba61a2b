"""Where an index keeps each language.

An index of one language is a single folder. One of several has an ordinary index, a shard, in `shards/CODE` for each,
and one manifest over them all.
"""

import copy
import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from clesearch.index.ledger import LEDGER, SKIPPED_LIST
from clesearch.index.shard import DETECTS
from clesearch.index.store import MANIFEST
from clesearch.support.errors import AnyPath
from clesearch.support.staging import link_or_copy, staged_folder

SHARDS = "shards"

_FORMAT_1_LOCK = "update.lock"
_SHARD_PARTS = ("lucene", "corpus", "forms", "dense")


def shard_folders(folder: AnyPath) -> list[Path]:
    """The largest first. Each is an index that `LocalIndex` opens."""
    return list(shards_by_language(Path(folder), MANIFEST.read(Path(folder))).values())


def shards_by_language(folder: Path, manifest: Mapping[str, Any]) -> dict[str, Path]:
    if SHARDS not in manifest:
        return {manifest["language"]: folder}
    return {code: folder / SHARDS / code for code in manifest[SHARDS]}


def language_summary(folder: AnyPath) -> str:
    """Such as ` (de: 120, ja: 8)`. Empty if the language was given."""
    manifest = MANIFEST.read(Path(folder))
    if SHARDS not in manifest and DETECTS not in manifest:
        return ""
    sizes = manifest.get(SHARDS) or {manifest["language"]: manifest["documents"]}
    return " (" + ", ".join(f"{code}: {size:,}" for code, size in sizes.items()) + ")"


def staged_index(index: AnyPath, overwrite: bool) -> AbstractContextManager[Path]:
    return staged_folder(index, is_ours=MANIFEST.marks, own_names=_own_names, overwrite=overwrite)


def _own_names(folder: Path) -> list[str]:
    """Told without the manifest, which may be damaged."""
    is_mixed = any(map(MANIFEST.marks, folder.glob(f"{SHARDS}/*"))) or not (folder / "corpus").exists()
    return [MANIFEST.name, _FORMAT_1_LOCK, LEDGER, SKIPPED_LIST, *([SHARDS] if is_mixed else _SHARD_PARTS)]


def lay_out(staging: Path, sizes: Mapping[str, int]) -> dict[str, Path]:
    """An empty folder for each language, by its path within the index, and the manifest over them if they are several.

    That manifest comes first, so it lists no files: each shard answers for its own.
    """
    if len(sizes) == 1:
        return dict.fromkeys(sizes, Path())
    largest_first = {code: sizes[code] for code in sorted(sizes, key=lambda code: (-sizes[code], code))}
    MANIFEST.write(staging, {"build": uuid.uuid4().hex, "documents": sum(sizes.values()), SHARDS: largest_first})
    places = {code: Path(SHARDS, code) for code in largest_first}
    for place in places.values():
        (staging / place).mkdir(parents=True)
    return places


def moved(manifest: dict[str, Any], old_place: Path, new_place: Path) -> dict[str, Any]:
    """A shard's manifest for another place within the index, from where the way to its space differs."""
    manifest = copy.deepcopy(manifest)
    if space := manifest["space"]:
        for part in space.get("parts", [space]):
            if "relative_path" in part:
                way_up = Path(*[os.pardir] * len(new_place.parts))
                part["relative_path"] = os.path.normpath(way_up / old_place / part["relative_path"])
    return manifest


def link_shard(old: Path, new: Path) -> None:
    """All of an unchanged shard but its manifest, without what a searcher is still deriving."""
    for name in _SHARD_PARTS:
        if (old / name).exists():
            shutil.copytree(old / name, new / name, copy_function=link_or_copy, ignore=shutil.ignore_patterns(".*"))
