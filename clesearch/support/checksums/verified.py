"""Which files have passed a check, so that a large one is read whole only after it has changed or been copied.

The record is in the cache folder, a tiny file for each inode. An entry that is lost or damaged only costs a reading.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import xxhash

from clesearch.support.cache_folder import cache_folder

T = TypeVar("T")

MAX_ENTRIES = 4_000
_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND + _FINE_TICK

_unsaved: dict[Path, bytes] = {}
"""Entries that a read-only cache did not take."""


class Stamp(NamedTuple):
    device: int
    inode: int
    size: int
    modified: int
    changed: int


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def passes(paths: Sequence[Path], expected: object, compute: Callable[[], object], reread: bool = False) -> bool:
    """Whether `compute`, which reads the files, gives `expected`: now, or when they were last as they are now."""
    stamps = list(map(stamp, paths))
    if not reread and _recall(_place(stamps)) == _entry(stamps, expected):
        return True
    return noted(paths, compute) == expected


def noted(paths: Sequence[Path], compute: Callable[[], T]) -> T:
    """What `compute` gives. It goes on record, unless the files changed while it read them."""
    stamps = list(map(stamp, paths))
    _wait_for_next_tick(stamps)
    value = compute()
    if stamps == list(map(stamp, paths)):
        _save(_place(stamps), _entry(stamps, value))
    return value


def _wait_for_next_tick(stamps: Sequence[Stamp]) -> None:
    """A second write within one tick of the file system's clock would leave the stamp as it is."""
    latest = max(max(one.modified, one.changed) for one in stamps)
    tick = _FINE_TICK if latest % _SECOND else _COARSE_TICK
    if (remaining := latest + tick - time.time_ns()) > 0:
        time.sleep(min(remaining, tick) / _SECOND)


def _place(stamps: Sequence[Stamp]) -> Path:
    inodes = [(one.device, one.inode) for one in stamps]
    return cache_folder() / "verified" / xxhash.xxh3_64_hexdigest(repr(inodes).encode())


def _entry(stamps: Sequence[Stamp], value: object) -> bytes:
    return xxhash.xxh3_128_digest(repr((stamps, value)).encode())


def _recall(place: Path) -> bytes | None:
    try:
        return _unsaved.get(place) or place.read_bytes()
    except OSError:
        return None


def _save(place: Path, entry: bytes) -> None:
    _unsaved.pop(place, None)
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(entry)
    except OSError:
        if len(_unsaved) >= MAX_ENTRIES:
            _unsaved.clear()
        _unsaved[place] = entry
        return
    with suppress(OSError):  # another process is pruning too
        _prune(place.parent)


def _prune(folder: Path) -> None:
    entries = list(folder.iterdir())
    if len(entries) > MAX_ENTRIES:
        entries.sort(key=lambda entry: entry.stat().st_mtime_ns)
        for entry in entries[: -MAX_ENTRIES // 2]:
            entry.unlink()
