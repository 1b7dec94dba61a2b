"""The words and phrases of the collection that a query word may stand for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.support.arrays import Flags, Floats, Ints

NO_STEM = NO_WORD = -1


class Targets(NamedTuple):
    """Columns of one length. Where a stem occurs twice, the better of each figure counts."""

    stem: Ints
    second: Ints
    """The stem that follows in a phrase, or `NO_STEM`."""
    word: Ints
    """The form that fits best, or `NO_WORD`."""
    weight: Floats
    """What one occurrence counts; 0 for a word that is only related."""
    sureness: Floats
    """How near it is in itself, where the weight is a share of the best translation's."""

    @classmethod
    def of_stems(cls, stems: Ints, weight: Floats, sureness: Floats, word: int = NO_WORD) -> "Targets":
        return cls(stems, np.full(len(stems), NO_STEM), np.full(len(stems), word), weight, sureness)

    @classmethod
    def certain(cls, weights: Mapping[int, float], word: int = NO_WORD) -> "Targets":
        if not weights:
            return NO_TARGETS
        figures = np.array(list(weights.values()), np.float32)
        return cls.of_stems(np.array(list(weights)), figures, figures, word)

    @classmethod
    def joined(cls, parts: Sequence["Targets"]) -> "Targets":
        filled = [part for part in parts if len(part.stem)] or [NO_TARGETS]
        return filled[0] if len(filled) == 1 else cls(*map(np.concatenate, zip(*filled, strict=True)))

    def scaled(self, weight: float | Floats, sureness: float | Floats) -> "Targets":
        return Targets(self.stem, self.second, self.word, self.weight * weight, self.sureness * sureness)

    def at(self, places: Ints | Flags | slice) -> "Targets":
        return Targets._make(column[places] for column in self)


NO_TARGETS = Targets.of_stems(np.empty(0, int), np.empty(0, np.float32), np.empty(0, np.float32))
