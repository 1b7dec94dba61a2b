"""Ranked lists of documents, and the one rule for ties."""

from collections.abc import Mapping
from functools import reduce
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from clesearch.arrays import Floats, Ints
from clesearch.index.documents import Documents

_ROUNDING = 1e-6  # of scores near 1; the last bits of a matrix product depend on the row's place and the processor
_TIMES_AS_MANY_TIED = 10


class Ranking(NamedTuple):
    rows: Ints
    scores: Floats
    parts: Mapping[str, Floats] = MappingProxyType({})
    """What each stage contributed to the scores."""

    @classmethod
    def of_parts(cls, rows: Ints, parts: Mapping[str, Floats]) -> "Ranking":
        return cls(rows, reduce(np.add, parts.values()), parts)

    def first(self, count: int) -> Ints:
        """The first rows of a sorted ranking, and those that tie with the last, so that copies are treated alike."""
        is_tied = -np.diff(self.scores[count - 1 : _TIMES_AS_MANY_TIED * count]) <= _ROUNDING
        return self.rows[: count + np.logical_and.accumulate(is_tied).sum()]

    def with_bonus(self, name: str, bonus: Floats) -> "Ranking":
        """A further part for the first few documents. It is never negative, so that they stay ahead of the rest."""
        part = np.zeros(len(self.rows), np.float32)
        part[: len(bonus)] = bonus
        return Ranking(self.rows, self.scores + part, {**self.parts, name: part})

    def best(self, k: int, tie_order: Ints) -> "Ranking":
        """The first k in trec_eval's order: by falling single-precision score, then by falling id."""
        scores = self.scores.astype(np.float32) + np.float32(0)  # adding zero turns -0 into 0
        near = np.flatnonzero(scores >= (np.partition(scores, -k)[-k] if k < len(scores) else -np.inf))
        order = near[np.lexsort((tie_order[self.rows[near]], -scores[near]))[:k]]
        return Ranking(self.rows[order], scores[order], {name: part[order] for name, part in self.parts.items()})


NOTHING = Ranking(np.empty(0, np.int64), np.empty(0, np.float32))


class Ranked(NamedTuple):
    """A ranking, and the documents that its rows refer to."""

    ranking: Ranking
    documents: Documents
    offset: float = 0
    """Added to the scores, it makes them comparable with those of another collection."""

    def best(self, k: int) -> "Ranked":
        return self._replace(ranking=self.ranking.best(k, self.documents.tie_order))

    def with_bonus(self, name: str, bonus: Floats) -> "Ranked":
        return self._replace(ranking=self.ranking.with_bonus(name, bonus))

    def docids(self) -> list[str]:
        return list(map(self.documents.docids.__getitem__, self.ranking.rows.tolist()))
