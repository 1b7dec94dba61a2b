"""The dense side: a query is the sum of its words' vectors."""

from typing import Protocol

import numpy as np

from clesearch.arrays import Floats, unit
from clesearch.index.dense import DenseIndex, Weighting
from clesearch.index.store import Index
from clesearch.search.matching import WordMatcher
from clesearch.search.queries import Queries
from clesearch.search.translate import nearest_rows
from clesearch.space.base import Space


class Aggregator(Protocol):
    @property
    def documents(self) -> DenseIndex | None:
        """None if only the engine's hits get vectors."""

    def __call__(self, queries: Queries) -> Floats:
        """A unit vector for each query; zeros if none of its words has a vector."""


class Whitened:
    """Centred word vectors weighted by the IDF of their translations, then whitened as the documents are."""

    def __init__(self, index: Index, space: Space, matcher: WordMatcher) -> None:
        self.documents, self.whitening = index.whitened(space), index.whitening(space)
        self._whitening = self.whitening.matrix
        self._matcher = matcher

    def __call__(self, queries: Queries) -> Floats:
        vectors = np.zeros((len(queries), len(self._whitening)), np.float32)
        for vector, words in zip(vectors, self._matcher(queries), strict=True):
            for word, count in words:
                vector += np.float32(count * word.idf) * word.vector
        return unit(np.vecdot(vectors[:, None], self._whitening))  # symmetric; pair by pair, so no batch matters


class Summed:
    """Agg-Add and Agg-IDF (Litschko et al. 2018). The authors' code weights documents only, and that is the default.

    With `query_idf`, a query word has the IDF of its nearest word in the collection.
    """

    def __init__(self, index: Index, space: Space, weighting: Weighting, query_idf: bool) -> None:
        self.documents = index.dense(space, weighting)
        self._space = space
        self._stored_lengths = weighting.stored_lengths
        self._lexicon = index.lexicon(space)
        self._idf = index.vocabulary.plain_idf[self._lexicon.numbers] if query_idf else None

    def __call__(self, queries: Queries) -> Floats:
        vectors = queries.vectors(self._space)
        weighted = vectors if self._stored_lengths else unit(vectors)
        if self._idf is not None and len(self._idf):
            weighted = weighted * self._idf[nearest_rows(vectors, self._lexicon.vectors), None]
        return unit(
            np.array([weighted[[queries.row_of[word] for word in words]].sum(axis=0) for words in queries.words])
        )
