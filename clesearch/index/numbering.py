"""From texts to word numbers."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clesearch.index.analysis import Analysis
from clesearch.index.documents import Documents
from clesearch.index.vocabulary import Vocabulary
from clesearch.support.arrays import Ints, spans

_REMEMBERED_CHUNKS = 1 << 22
_LONGEST_TITLE = 30  # words


class Numberer:
    """Most chunks between spaces recur, and looking up their word numbers is far cheaper than splitting them."""

    def __init__(self, analysis: Analysis, numbers_of: Callable[[Sequence[str]], Iterable[int]]) -> None:
        """A word whose number is -1 is left out."""
        self._analysis, self._numbers_of = analysis, numbers_of
        self.capitals: defaultdict[str, int] | None = None
        """If set: for each word, the votes of distinct chunks on whether it has a capital."""
        self._lock = threading.Lock()
        self._forget()

    def documents(self, docids: Sequence[str], texts: Sequence[str]) -> Documents:
        """The texts are normalised already."""
        from clesearch.index.kernels import hash_chunks

        encoded = [text.encode(errors="replace") for text in self._analysis.spaced(texts)]
        joined = b"".join(encoded)
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        ends = np.cumsum(lengths)
        title_ends = ends - lengths + np.fromiter(map(_title_length, encoded), np.int64, len(encoded))
        hashes, places, before = hash_chunks(
            np.frombuffer(joined, np.uint8), np.column_stack([title_ends, ends]).ravel()
        )
        with self._lock:
            chunks, new = self._number(hashes)
            self._learn([joined[start:stop].decode() for start, stop in places[new].tolist()])
            starts = np.frombuffer(self._bounds, np.int64)[chunks]
            sizes = np.frombuffer(self._bounds, np.int64)[chunks + 1] - starts
            tokens = np.frombuffer(self._words, np.int32)[spans(starts, sizes)]
        lengths = np.fromiter(map(len, texts), np.int32, len(texts))
        bounds = np.append(0, np.cumsum(sizes))[before]
        if (is_unknown := tokens < 0).any():
            tokens, bounds = tokens[~is_unknown], bounds - np.append(0, np.cumsum(is_unknown))[bounds]
        title_sizes = bounds[1::2] - bounds[:-1:2]
        title_sizes = np.where(title_sizes <= _LONGEST_TITLE, title_sizes, 0).astype(np.uint8)
        return Documents(docids, tokens, np.ascontiguousarray(bounds[::2]), lengths, title_sizes, texts.__getitem__)

    def _forget(self) -> None:
        self._table, self._hashes = np.zeros((1, 2), np.uint64), array("Q")
        self._words, self._bounds = array("i"), array("q", [0])  # chunk n is _words[_bounds[n] : _bounds[n + 1]]

    def _number(self, hashes: NDArray[Any]) -> tuple[Ints, Ints]:
        from clesearch.index.kernels import number_hashes

        if len(self._hashes) > _REMEMBERED_CHUNKS:
            self._forget()
        if len(self._table) <= (needed := 3 * (len(self._hashes) + len(hashes)) // 2):
            self._table = np.zeros((1 << needed.bit_length(), 2), np.uint64)
            number_hashes(np.array(self._hashes, np.uint64), self._table, 0)
        chunks, new = number_hashes(hashes, self._table, len(self._hashes))
        self._hashes.frombytes(hashes[new].tobytes())
        return chunks, new

    def _learn(self, chunks: list[str]) -> None:
        words, counts = self._analysis.split(chunks, self.capitals)
        self._bounds.frombytes((len(self._words) + np.cumsum(counts, dtype=np.int64)).tobytes())
        self._words.extend(self._numbers_of(words))


def _title_length(text: bytes) -> int:
    end = text.find(b"\n", 0, 20 * _LONGEST_TITLE)
    return end if 0 < end < len(text) - 2 else 0


def known_words_numberer(analysis: Analysis, vocabulary: Vocabulary) -> Numberer:
    """For texts of a collection that has been counted."""
    numbers = vocabulary.numbers
    return Numberer(analysis, lambda words: [numbers.get(word, -1) for word in words])
