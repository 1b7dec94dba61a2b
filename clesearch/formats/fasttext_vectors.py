"""The word vectors of a fastText model (`.bin`), whose matrix is streamed because it takes gigabytes."""

import struct
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from clesearch.formats.binary_vectors import MAX_DIMENSION, Fields, require_finite
from clesearch.formats.lines import open_bytes
from clesearch.support.arrays import Floats
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.progress import progress

_MAGIC = struct.pack("<i", 793712314)
_NEWEST_VERSION = 12
_SUPERVISED = 3
_BLOCK_BYTES = 1 << 24


def is_fasttext(path: AnyPath) -> bool:
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    with open_bytes(path) as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


def read_fasttext(path: AnyPath, limit: int) -> tuple[list[bytes], Floats]:
    """The first `limit` words, still undecoded. A vector is the mean of the word's own row and its n-grams' rows."""
    damaged = InputError("the fastText model is damaged: its sizes do not fit together", path)
    with open_bytes(path) as stream:
        fields = Fields(stream, path)
        version, dimension, model, buckets, shortest, longest = _unpack(fields, "<4x2i24x4i12x")
        if version > _NEWEST_VERSION:
            raise InputError(f"a fastText model of version {version}; {_NEWEST_VERSION} is the newest known", path)
        if version == 11 and model == _SUPERVISED:
            longest = 0  # as fastText does: these had no n-grams
        entries, word_count, _, _, pruned = _unpack(fields, "<3i2q")
        if not (
            1 <= dimension <= MAX_DIMENSION and 0 <= word_count <= entries and min(buckets, shortest, longest) >= 0
        ):
            raise damaged
        words = []
        for entry in range(entries):  # a classifier's labels follow the words
            word = fields.word(b"\0")
            fields.take(9)  # its count and kind
            if entry < min(word_count, limit):
                words.append(word)
        if pruned >= 0 or fields.take(1) != b"\0":
            raise InputError("a quantised fastText model (.ftz) cannot be read; use its .bin or .vec file", path)
        if _unpack(fields, "<2q") != (word_count + buckets, dimension):
            raise damaged
        # Grown block by block, so that a damaged header cannot ask for more memory than the file holds.
        vectors = np.concatenate([np.empty((0, dimension), np.float32), *_blocks(fields, len(words), dimension)])
        _skip(fields, word_count - len(words), dimension)
        _add_ngrams(vectors, *_ngrams(words, shortest, longest, buckets), _blocks(fields, buckets, dimension))
        output_rows, output_dimension = _unpack(fields, "<x2q")
        if output_dimension != dimension:
            raise damaged
        _skip(fields, output_rows, dimension)  # unused, but a broken download must not pass
    return words, require_finite(words, vectors, path)


def _unpack(fields: Fields, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, fields.take(struct.calcsize(layout)))


def _blocks(fields: Fields, rows: int, dimension: int) -> Iterator[Floats]:
    step = max(1, _BLOCK_BYTES // (4 * dimension))
    with progress("reading the model", "rows", total=rows) as bar:
        for start in range(0, rows, step):
            count = min(step, rows - start)
            yield np.frombuffer(fields.take(4 * count * dimension), "<f4").reshape(count, dimension)
            bar.update(count)


def _skip(fields: Fields, rows: int, dimension: int) -> None:
    for _ in _blocks(fields, rows, dimension):
        pass


def _ngrams(words: list[bytes], shortest: int, longest: int, buckets: int) -> tuple[Any, Any]:
    """For every n-gram of every word: the word's row, and the n-gram's bucket."""
    from gensim.models.fasttext import ft_ngram_hashes

    owners, hashes = array("i"), array("i")
    for row, word in enumerate(words if buckets and longest else []):
        found = ft_ngram_hashes(word.decode(errors="replace"), shortest, longest, buckets)
        owners.extend([row] * len(found))
        hashes.extend(found)
    return np.asarray(owners), np.asarray(hashes)


def _add_ngrams(vectors: Floats, owners: Any, hashes: Any, blocks: Iterator[Floats]) -> None:
    from scipy.sparse import csr_array

    order = np.argsort(hashes, kind="stable")
    owners, hashes, start = owners[order], hashes[order], 0
    with np.errstate(over="ignore", invalid="ignore"):  # reported afterwards, with the word
        for block in blocks:
            part = slice(*np.searchsorted(hashes, np.array([start, start + len(block)], hashes.dtype)))
            rows, places = np.unique(owners[part], return_inverse=True)
            uses = csr_array(
                (np.ones(len(places), np.float32), (places, hashes[part] - start)), (len(rows), len(block))
            )
            vectors[rows] += uses @ block
            start += len(block)
        vectors /= 1 + np.bincount(owners, minlength=len(vectors))[:, None]
