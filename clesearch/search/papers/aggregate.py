"""The papers' dense side: a query is the sum of its words' vectors."""

from collections.abc import Mapping

import numpy as np

from clesearch.index.dense import Weighting
from clesearch.index.lexicon import Lexicon
from clesearch.index.store import Index
from clesearch.search.papers.queries import Queries
from clesearch.search.papers.translate import nearest_rows
from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.retrieve import Candidates
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints, unit


class Summed:
    """Agg-Add and Agg-IDF (Litschko et al. 2018). The authors' code weights documents only, and that is the default.

    With `query_idf`, a query word has the IDF of its nearest word in the collection.
    """

    def __init__(self, index: Index, space: Space, weighting: Weighting, query_idf: bool) -> None:
        self.documents, self.lexicon = index.dense(space, weighting), index.lexicon(space)
        self._stored_lengths = weighting.stored_lengths
        self._idf = index.vocabulary.plain_idf[self.lexicon.numbers] if query_idf else None

    def __call__(self, queries: Queries) -> Floats:
        """A unit vector for each query; zeros if none of its words has a vector."""
        weighted = queries.vectors if self._stored_lengths else unit(queries.vectors)
        if self._idf is not None and len(self._idf):
            weighted = weighted * self._idf[nearest_rows(queries.vectors, self.lexicon.vectors), None]
        sums = [weighted[[queries.row_of[word] for word in words]].sum(axis=0) for words in queries.words]
        return unit(np.array(sums))


class Cosines:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        return Ranking(candidates.documents, candidates.dense.rows, {"dense": candidates.dense.scores})

    def most_read(self, plan: QueryPlan) -> int:
        return 0

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        if not plan.word_vectors:
            return {}
        is_known = np.isin(words, self._lexicon.numbers)
        known = self._lexicon.vectors[np.searchsorted(self._lexicon.numbers, words[is_known])]
        table = np.zeros((len(plan.word_vectors), len(words)))
        table[:, is_known] = unit(np.array(list(plan.word_vectors.values()))) @ known.T
        return dict(zip(plan.word_vectors, table, strict=True))
