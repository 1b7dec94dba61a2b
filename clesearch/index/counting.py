"""From texts to word numbers, and the counts that make a vocabulary."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clesearch.formats.lines import write_list
from clesearch.index.analysis import Analysis
from clesearch.index.documents import Documents
from clesearch.index.vocabulary import Vocabulary
from clesearch.lucene.query import WORDS
from clesearch.support.arrays import Ints, places_in, save_array, spans

_REMEMBERED_CHUNKS = 1 << 22
_WORDS_PER_ANALYSIS = 50_000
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


def _numbering(start: Sequence[str]) -> defaultdict[str, int]:
    return defaultdict(count(len(start)).__next__, zip(start, count()))


def _keys_from(numbering: dict[str, int], first: int) -> list[str]:
    return list(islice(reversed(numbering), len(numbering) - first))[::-1]


class _TermTable:
    """Terms by number, as bytes with a space after each, so that NumPy can string them together."""

    def __init__(self) -> None:
        self._bytes, self._bounds = bytearray(), array("q", [0])

    def extend(self, terms: Sequence[str]) -> None:
        added = "\n".join([*terms, ""]).encode()
        ends = np.flatnonzero(np.frombuffer(added, np.uint8) == ord("\n")) + len(self._bytes) + 1
        self._bounds.frombytes(ends.tobytes())
        self._bytes += added.replace(b"\n", b" ")

    def joined(self, numbers: Ints, offsets: Ints) -> list[str]:
        """For each range of `numbers` between two `offsets`."""
        from clesearch.index.kernels import gathered

        bounds = np.frombuffer(self._bounds, np.int64)
        starts = bounds[numbers]
        sizes = bounds[numbers + 1] - starts
        text = gathered(np.frombuffer(self._bytes, np.uint8), starts, sizes).tobytes()
        cuts = np.append(0, np.cumsum(sizes))[offsets]
        return [text[start:stop].decode() for start, stop in pairwise(cuts.tolist())]


class WordCounter:
    """Until `write`, words are numbered as they appear, after those of the vocabulary that it starts from."""

    def __init__(self, analysis: Analysis, start: Vocabulary | None = None) -> None:
        self._analysis = analysis
        self._number_of, self._stem_number_of = (
            _numbering(start.words if start else ()),
            _numbering(start.stems if start else ()),
        )
        self.numberer = Numberer(analysis, partial(map, self._number_of.__getitem__))
        self.numberer.capitals = defaultdict(int)
        none = np.empty(0, np.int32)
        self._is_capitalised = start.is_capitalised if start else none.astype(bool)
        self._stem_of = array("i", start.stem_of.tobytes() if start else b"")
        self._terms = _TermTable()
        self._terms.extend(start.stems if start else [])
        self._counts: list[Ints] = (
            [start.frequency, start.document_frequency, start.stem_frequency] if start else [none] * 3
        )

    def terms(self, block: Documents) -> list[str] | None:
        """Of each document that `numberer` has made, with spaces between; None if the engine makes its own."""
        if self._analysis.field != WORDS:
            return None
        self._stem_new_words()
        return self._terms.joined(np.frombuffer(self._stem_of, np.int32)[block.tokens], block.offsets)

    def add(self, block: Documents) -> Documents:
        """Counts documents that `numberer` has made, and returns them."""
        self._stem_new_words()
        self._count(block, 1)
        return block

    def _stem_new_words(self) -> None:
        new = _keys_from(self._number_of, len(self._stem_of))
        for start in range(0, len(new), _WORDS_PER_ANALYSIS):
            stems = self._analysis.stems(new[start : start + _WORDS_PER_ANALYSIS])
            known = len(self._stem_number_of)
            self._stem_of.extend(map(self._stem_number_of.__getitem__, stems))
            self._terms.extend(_keys_from(self._stem_number_of, known))

    def remove(self, block: Documents) -> None:
        self._count(block, -1)

    def _count(self, block: Documents, sign: int) -> None:
        from clesearch.index.kernels import document_frequencies

        words, stems = len(self._number_of), len(self._stem_number_of)
        found = (
            np.bincount(block.tokens, minlength=words),
            document_frequencies(block.tokens, block.offsets, words),
            document_frequencies(np.array(self._stem_of)[block.tokens], block.offsets, stems),
        )
        for place, counts in enumerate(found):
            counts *= sign
            counts[: len(self._counts[place])] += self._counts[place]
            self._counts[place] = counts

    def write(self, folder: Path) -> Ints:
        """Returns each word's final number, or -1 if it no longer occurs."""
        frequency, document_frequency, stem_frequency = self._counts
        # Equally frequent words stay in order of appearance, which favours no letter.
        order = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
        stem_of = np.array(self._stem_of, np.int32)
        present, firsts = np.unique(stem_of[order], return_index=True)
        stem_order = present[np.argsort(firsts)]
        words, stems = list(self._number_of), list(self._stem_number_of)
        capitals: dict[str, int] = self.numberer.capitals or {}
        new = [capitals.get(word, 0) > 0 for word in words[len(self._is_capitalised) :]]
        write_list(folder / "words", list(map(words.__getitem__, order.tolist())))
        write_list(folder / "stems", list(map(stems.__getitem__, stem_order.tolist())))
        save_array(folder / "frequency.npy", frequency[order])
        save_array(folder / "df.npy", document_frequency[order].astype(np.int32))
        save_array(folder / "capitalised.npy", np.append(self._is_capitalised, np.array(new, bool))[order])
        save_array(folder / "stem-of.npy", places_in(stem_order, len(stems))[stem_of[order]])
        save_array(folder / "stem-df.npy", stem_frequency[stem_order].astype(np.int32))
        return places_in(order, len(words))
