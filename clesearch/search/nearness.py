"""How near the collection's words lie to a query word, on one scale for all spaces."""

from collections.abc import Sequence

import numpy as np

from clesearch.index.store import Index
from clesearch.search.plan import QueryWord
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints
from clesearch.text.languages import Language

_UNSURE, _SURE = -0.05, 1.1  # scores, as shares of the hubness that is usual in the space
_USUAL_FROM = 1_000  # of the collection's most frequent words
_IN_COMPOUND = 0.9


class Nearness:
    def __init__(self, index: Index, space: Space, language: Language, has_compounds: bool) -> None:
        self._words, self._handicaps = index.centred_words(space), index.handicaps(space, language).words
        self._parts = index.forms.parts if has_compounds else None
        half_hubness = index.query_side(space, language).penalty[:_USUAL_FROM]
        self._usual_hubness = max(2 * float(np.median(half_hubness)), 1e-3) if len(half_hubness) else 1.0

    def sureness(self, scores: Floats) -> Floats:
        """From 0 to about 1. A score is a cosine less the handicap."""
        result: Floats = np.maximum((scores / self._usual_hubness - _UNSURE) / (_SURE - _UNSURE), 0)
        return result

    def table(self, words: Sequence[QueryWord], numbers: Ints) -> Floats:
        """The sureness of these words of the collection × query words. A compound is nearly as near as its parts."""
        if self._parts is None or not len(compounds := np.flatnonzero(self._parts[numbers, 0] >= 0)):
            return self._plain_table(words, numbers)
        halves = self._parts[numbers[compounds], :2]
        table = self._plain_table(words, np.concatenate([numbers, *halves.T]))
        of_halves = table[len(numbers) :].reshape(2, len(compounds), -1).max(axis=0)
        table[compounds] = np.maximum(table[compounds], _IN_COMPOUND * of_halves)
        return table[: len(numbers)]

    def _plain_table(self, words: Sequence[QueryWord], numbers: Ints) -> Floats:
        rows = self._words.row_of[numbers]
        if not len(self._words.vectors):
            return np.zeros((len(numbers), len(words)), np.float32)
        scores = self._words.vectors.take(rows, axis=0) @ np.array([word.vector for word in words]).T
        scores -= self._handicaps[rows, None]
        shares, ceilings = np.array([word.reach for word in words], np.float32).T
        table: Floats = shares * np.minimum(self.sureness(scores) / ceilings, 1)
        table[rows < 0] = 0
        return table
