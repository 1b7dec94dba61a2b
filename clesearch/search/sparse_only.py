"""The scorer of a model that has no dense side."""

from collections.abc import Mapping

from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.retrieve import Candidates
from clesearch.support.arrays import Floats, Ints


class EngineScores:
    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        return Ranking(candidates.documents, candidates.sparse.rows, {"sparse": candidates.sparse.scores})

    def most_read(self, plan: QueryPlan) -> int:
        return 0

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        return {}
