"""The counts that make a vocabulary."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np

from clesearch.formats.lines import write_list
from clesearch.index.analysis import Analysis
from clesearch.index.documents import Documents
from clesearch.index.numbering import Numberer
from clesearch.index.term_table import TermTable
from clesearch.index.vocabulary import Vocabulary
from clesearch.lucene.query import WORDS
from clesearch.support.arrays import Ints, places_in, save_array

_WORDS_PER_ANALYSIS = 50_000


def _numbering(start: Sequence[str]) -> defaultdict[str, int]:
    return defaultdict(count(len(start)).__next__, zip(start, count()))


def _keys_from(numbering: dict[str, int], first: int) -> list[str]:
    return list(islice(reversed(numbering), len(numbering) - first))[::-1]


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
        self._terms = TermTable()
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
