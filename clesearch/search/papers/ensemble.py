"""Joining the sparse and the dense ranking by their ranks."""

from collections.abc import Mapping

import numpy as np

from clesearch.index.engine import Listed
from clesearch.search.pipeline import Scorer
from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking, union
from clesearch.search.retrieve import Candidates
from clesearch.support.arrays import Floats, Ints


class RankFusion:
    """−(λ·sparse rank + (1−λ)·dense rank), the ensemble of Litschko et al. (2018).

    Tied documents share their mean rank, where the authors break ties at random. So do all those among the
    collection's `size` that a side did not list.
    """

    def __init__(self, lambda_: float, size: int, dense: Scorer) -> None:
        self._lambda, self._size, self._dense = lambda_, size, dense

    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        rows = union(candidates.sparse.rows, candidates.dense.rows)
        sparse, dense = self._mean_ranks(candidates.sparse, rows), self._mean_ranks(candidates.dense, rows)
        parts = {"sparse": -self._lambda * sparse, "dense": -(1 - self._lambda) * dense}
        return Ranking(candidates.documents, rows, parts)

    def most_read(self, plan: QueryPlan) -> int:
        return 0

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        return self._dense.similarities(plan, words)

    def _mean_ranks(self, listed: Listed, rows: Ints) -> Floats:
        _, level, tied = np.unique(-listed.scores, return_inverse=True, return_counts=True)
        ranks = np.full(len(rows), (len(listed.rows) + 1 + self._size) / 2)
        ranks[np.searchsorted(rows, listed.rows)] = (np.cumsum(tied) - (tied - 1) / 2)[level]
        return ranks
