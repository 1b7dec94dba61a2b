"""faiss indexes on disk, and the compressed kind that makes shortlists."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clesearch.support.arrays import Flags, Floats, Ints

COMPRESSED_FROM = 20_000
"""Fewer vectors than this are scanned exactly in a few milliseconds."""
_TRAINING_ROWS = 2_000
_BLOCK_ROWS = 20_000
_QUERIES_PER_THREAD = 256
_SIGNS_AT_ONCE = 4  # queries; with faiss's 32, each takes twice as long
_DEEPEST_COUNTED = 5_000  # counting is twice as fast as a heap, but reserves 4 kB for each hit


class Compressed:
    """Word vectors at two bits a dimension (product quantisation with fast scan), for a tenth of a scan's time."""

    def __init__(self, path: Path) -> None:
        self._index = load_faiss().read_index(_name(path))

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        return cls(folder / "compressed") if (folder / "compressed").exists() else None

    def shortlist(self, queries: Floats, width: int) -> Ints:
        """For each query, in rising order, roughly the rows with the highest inner product."""
        width = min(width, self._index.ntotal)
        with faiss_threads(1 + len(queries) // _QUERIES_PER_THREAD):
            rows: Ints = self._index.search(_padded(queries), width)[1]
        rows[(rows < 0).any(axis=1)] = np.arange(width)  # faiss lists nothing when all scores are equal
        return np.sort(rows, axis=1)

    def only(self, is_kept: Flags) -> Any:
        """The faiss index without some rows. This object is not to be used afterwards."""
        if not is_kept.all():
            self._index.remove_ids(np.flatnonzero(~is_kept))
        return self._index


class Signs:
    """Packed bits, searched by Hamming distance."""

    def __init__(self, path: Path) -> None:
        self._by_heap, self._by_counting = read_flat(path, binary=True), read_flat(path, binary=True)
        self._by_counting.use_heap = False
        self._by_heap.query_batch_size = self._by_counting.query_batch_size = _SIGNS_AT_ONCE

    def nearest(self, queries: NDArray[np.uint8], depth: int, among: Any) -> Ints:
        """For each query, in rising order. `among` is None or from `only`."""
        index = self._by_counting if depth <= _DEEPEST_COUNTED else self._by_heap
        with faiss_threads(1 + len(queries) // _QUERIES_PER_THREAD):
            return np.sort(index.search(queries, depth, params=among)[1], axis=1)


def write_compressed(folder: Path, size: int, read: Callable[[slice], Floats], start: Any = None) -> None:
    """`read` gives vectors, and the index `start` holds the first ones already. Nothing is written for a few."""
    if size < COMPRESSED_FROM:
        return
    if (index := start) is None:
        faiss, sample = load_faiss(), _padded(read(slice(0, size, max(size // _TRAINING_ROWS, 1))))
        index = faiss.IndexPQFastScan(sample.shape[1], sample.shape[1] // 2, 4, faiss.METRIC_INNER_PRODUCT)
        index.train(sample)
    for first in range(index.ntotal, size, _BLOCK_ROWS):
        index.add(_padded(read(slice(first, first + _BLOCK_ROWS))))
    with (folder / "compressed").open("wb") as stream:  # through Python, whose errors name their cause
        load_faiss().write_index(index, load_faiss().PyCallbackIOWriter(stream.write))


def _name(path: Path) -> str:
    """faiss encodes a name as UTF-8, whatever the locale."""
    return os.fsencode(path).decode()


def _padded(vectors: Floats) -> Floats:
    return np.pad(vectors, ((0, 0), (0, vectors.shape[1] % 2))).astype(np.float32, copy=False)


@contextmanager
def faiss_threads(count: int) -> Iterator[None]:
    """For the calling thread alone."""
    faiss = load_faiss()
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(min(count, before))
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


@contextmanager
def flat_writer(path: Path, dimension: int, binary: bool = False) -> Iterator[Callable[[NDArray[Any]], None]]:
    """A function that appends rows to an `IndexFlatIP`, or packed bits to an `IndexBinaryFlat`, new or not.

    faiss would hold them all in memory. Its file is that of an empty index, whose last field counts the values, and
    then the values.
    """
    faiss, rows = load_faiss(), read_flat(path, binary).ntotal if path.exists() else 0
    index = faiss.IndexBinaryFlat(dimension) if binary else faiss.IndexFlatIP(max(dimension, 1))

    def header() -> bytes:
        index.ntotal = rows
        empty = (faiss.serialize_index_binary if binary else faiss.serialize_index)(index)
        return bytes(empty[:-8]) + (rows * (dimension // 8 if binary else dimension)).to_bytes(8, sys.byteorder)

    def append(block: NDArray[Any]) -> None:
        nonlocal rows
        rows += len(block)
        stream.write(np.ascontiguousarray(block, np.uint8 if binary else np.float32).reshape(-1).data)

    with path.open("r+b" if rows else "wb") as stream:
        stream.write(header())
        stream.seek(0, os.SEEK_END)
        yield append
        stream.seek(0)
        stream.write(header())


def read_flat(path: Path, binary: bool = False) -> Any:
    """Memory-mapped."""
    faiss = load_faiss()
    read = faiss.read_index_binary if binary else faiss.read_index
    return read(_name(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)


def only(is_allowed: NDArray[np.bool_]) -> Any:
    """Parameters that keep a search to some rows."""
    faiss = load_faiss()
    return faiss.SearchParameters(sel=faiss.IDSelectorBitmap(np.packbits(is_allowed, bitorder="little")))


def flat_rows(path: Path, rows: int, width: int, dtype: type) -> NDArray[Any]:
    """The rows of a flat index, as an array."""
    values = np.memmap(path, np.uint8, "r")[path.stat().st_size - rows * width * np.dtype(dtype).itemsize :]
    return np.asarray(values).view(dtype).reshape(rows, width)


@cache
def load_faiss() -> Any:
    """faiss's wheels bundle an OpenBLAS that takes newer Xeons for a Pentium 4, and runs at a fifth of its speed."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    hinted = sys.platform == "linux" and features.get("AVX512_SKX") and "OPENBLAS_CORETYPE" not in os.environ
    if hinted:
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    try:
        import faiss
    finally:
        if hinted:
            del os.environ["OPENBLAS_CORETYPE"]
    return faiss
