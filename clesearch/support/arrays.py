"""Array types and the row operations that every layer uses."""

import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_PARSING = threading.Lock()  # NumPy reads a header with `ast`, which some releases of Python 3.11 share between threads


def lengths(rows: Floats) -> Floats:
    result: Floats = np.sqrt(np.vecdot(rows, rows))
    return result


def unit(rows: Floats) -> Floats:
    """Each row scaled to length 1. A zero row stays zero."""
    norms = lengths(rows)[..., None]
    result: Floats = rows / np.where(norms > 0, norms, 1)
    return result


def load_mapped(path: Path) -> NDArray[Any]:
    """A `.npy` file, memory-mapped, as a plain array: `np.memmap` is slow to index."""
    with _PARSING:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def save_array(path: Path, array: NDArray[Any]) -> None:
    """As `np.save`, which on a full disk can lose the end of the file without an error."""
    save_blocks(path, [array], array.shape, array.dtype.type)


def save_blocks(path: Path, blocks: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: type) -> None:
    """A `.npy` file from consecutive rows, which need not fit in memory together."""
    with path.open("wb") as stream:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        for block in blocks:
            stream.write(np.ascontiguousarray(block, dtype).reshape(-1).data)


def spans(starts: Ints, sizes: Ints) -> Ints:
    """The ranges from each start, of each size, one after another."""
    result: Ints = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return result


def kept_rows(rows: NDArray[Any], is_kept: Flags, step: int = 20_000) -> Iterator[NDArray[Any]]:
    """`rows[is_kept]` in blocks, without a copy where nothing is left out."""
    for start in range(0, len(rows), step):
        block, flags = rows[start : start + step], is_kept[start : start + step]
        yield block if flags.all() else block[flags]


def places_in(numbers: Ints, size: int) -> Ints:
    """For each number below `size`, its place in `numbers`, or -1."""
    places = np.full(size, -1, np.int32)
    places[numbers] = np.arange(len(numbers))
    return places
