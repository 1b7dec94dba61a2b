"""The checksums of one file."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import xxhash

_BLOCK = 1 << 16
_BLOCKS = 64
_LUCENE_FOOTER = bytes.fromhex("c02893e8 00000000")  # then the CRC-32 of the file up to there
_CRC_SIZE = 8


def is_large(path: Path) -> bool:
    """Whether its sampled checksum leaves bytes out."""
    return path.stat().st_size > _BLOCK * _BLOCKS


def sampled_checksum(path: Path) -> str:
    """Of the size and all of a file up to 4 MiB. A larger one is sampled from end to end."""
    size = path.stat().st_size
    digest = xxhash.xxh3_64(seed=size)
    count = min(-(-size // _BLOCK), _BLOCKS)
    with path.open("rb", buffering=0) as stream:
        for block in range(count):
            stream.seek(block * (size - _BLOCK) // (count - 1) if block else 0)
            digest.update(stream.read(_BLOCK))
    return digest.hexdigest()


def whole_checksum(path: Path) -> str:
    digest = xxhash.xxh3_64()
    for chunk in _chunks(path, path.stat().st_size):
        digest.update(chunk)
    return digest.hexdigest()


def lucene_footer(path: Path) -> int | None:
    """The checksum that Lucene wrote at the end of the file, if it is one of Lucene's."""
    size = len(_LUCENE_FOOTER) + _CRC_SIZE
    with path.open("rb", buffering=0) as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - size, 0))
        footer = stream.read(size)
    return int.from_bytes(footer[-_CRC_SIZE:]) if footer.startswith(_LUCENE_FOOTER) else None


def lucene_checksum(path: Path) -> int:
    crc = 0
    for chunk in _chunks(path, path.stat().st_size - _CRC_SIZE):
        crc = zlib.crc32(chunk, crc)
    return crc


def _chunks(path: Path, size: int) -> Iterator[memoryview]:
    """The first `size` bytes. Each chunk overwrites the one before."""
    buffer = memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as stream:
        while count := stream.readinto(buffer[:size]):
            yield buffer[:count]
            size -= count
