"""Ranked lists of documents, and the one rule for ties."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from clesearch.index.documents import Documents
from clesearch.support.arrays import Floats, Ints

ROUNDING = 1e-6
"""Of scores near 1. The last bits of a matrix product depend on the row's place and the processor."""
_TIMES_AS_MANY_TIED = 10


@dataclass(frozen=True, eq=False)
class Ranking:
    documents: Documents
    """What the rows refer to."""
    rows: Ints
    parts: Mapping[str, Floats]
    """What each stage contributed to the scores."""
    offset: float | None = None
    """Added to the scores, it makes them comparable with those of any other collection."""

    @cached_property
    def scores(self) -> Floats:
        """In single precision, as trec_eval compares them."""
        total: Floats = reduce(np.add, self.parts.values()).astype(np.float32)
        return total + np.float32(0)  # adding zero turns -0 into 0

    def at(self, places: Ints) -> "Ranking":
        parts = {name: part[places] for name, part in self.parts.items()}
        return Ranking(self.documents, self.rows[places], parts, self.offset)

    def best(self, k: int | None = None) -> "Ranking":
        """The first k, or all, in trec_eval's order: by falling score, then by falling id."""
        scores = self.scores
        near = np.arange(len(scores))
        if k is not None and k < len(scores):
            near = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
        return self.at(near[np.lexsort((self.documents.tie_order[self.rows[near]], -scores[near]))[:k]])

    def with_bonus(self, name: str, bonus: Floats) -> "Ranking":
        """A further part for the first few documents. It is never negative, so that they stay ahead of the rest."""
        part = np.zeros(len(self.rows), np.float32)
        part[: len(bonus)] = bonus
        return replace(self, parts={**self.parts, name: part})

    def docids(self) -> list[str]:
        return list(map(self.documents.docids.__getitem__, self.rows.tolist()))


def with_ties(scores: Floats, count: int) -> int:
    """How many of these falling scores are the first `count`, or tie with the last of them."""
    is_tied = -np.diff(scores[count - 1 : _TIMES_AS_MANY_TIED * count]) <= ROUNDING
    return min(count + int(np.logical_and.accumulate(is_tied).sum()), len(scores))


def union(first: Ints, second: Ints) -> Ints:
    rows = np.sort(np.concatenate([first, second]))  # np.union1d hashes, which is several times slower
    return rows[np.diff(rows, prepend=-1) > 0]
