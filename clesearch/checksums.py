"""Noticing that files have changed since they were written."""

from pathlib import Path

import xxhash

_BLOCK = 1 << 16
_BLOCKS = 64


def checksum(path: Path) -> str:
    """Of the size and all of a file up to 4 MiB. A larger one is sampled from end to end, so that it opens quickly."""
    size = path.stat().st_size
    digest = xxhash.xxh3_64(seed=size)
    count = min(-(-size // _BLOCK), _BLOCKS)
    with path.open("rb", buffering=0) as stream:
        for block in range(count):
            stream.seek(block * (size - _BLOCK) // (count - 1) if block else 0)
            digest.update(stream.read(_BLOCK))
    return digest.hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    """By relative path. Empty files, such as Lucene's lock, are left out."""
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size]
    return {path.relative_to(folder).as_posix(): checksum(path) for path in paths}


def first_changed(folder: Path, expected: dict[str, str]) -> str | None:
    for name, value in expected.items():
        if not (folder / name).is_file() or checksum(folder / name) != value:
            return name
    return None
