"""The collection's stems in order of their starts and of their ends, to find those that hold a shorter one."""

from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path

import numpy as np

from clesearch.index.vocabulary import Vocabulary
from clesearch.support.arrays import Ints, load_mapped, save_array

_AFTER_ALL = chr(0x10FFFF)


class Affixes:
    def __init__(self, folder: Path, vocabulary: Vocabulary) -> None:
        self._by_start: Ints = load_mapped(folder / "by-start.npy")
        self._by_end: Ints = load_mapped(folder / "by-end.npy")
        self._stems = vocabulary.stems

    def starting_with(self, text: str) -> Ints:
        """The numbers of such stems, most frequent first."""
        return _within(self._by_start, text, self._stems.__getitem__)

    def ending_with(self, text: str) -> Ints:
        return _within(self._by_end, text[::-1], lambda stem: self._stems[stem][::-1])


def _within(order: Ints, start: str, key: Callable[[int], str]) -> Ints:
    first = bisect_left(order, start, key=key)
    return np.sort(order[first : bisect_left(order, start + _AFTER_ALL, first, key=key)])


def write_affixes(folder: Path, vocabulary: Vocabulary) -> None:
    for name, texts in (("by-start", vocabulary.stems), ("by-end", [stem[::-1] for stem in vocabulary.stems])):
        save_array(folder / f"{name}.npy", np.array(sorted(range(len(texts)), key=texts.__getitem__), np.int32))
