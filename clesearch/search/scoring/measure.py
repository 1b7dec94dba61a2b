"""From a query's candidates to the named matrix of their features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.engine import DocumentVectors, Listed
from clesearch.search.copies import originals
from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import union
from clesearch.search.retrieve import Candidates
from clesearch.search.scoring.features import WordReader
from clesearch.search.scoring.weights import kind_of_search
from clesearch.support.arrays import Floats, Ints, lengths

_FEWEST_MEASURED = 100
_MOST_MEASURED = 300
_FEW_WORDS = 5  # with more, the first ranking is good enough to read only the fewest
_MEASURED_WORDS = 1_000_000
_DENSE_IN_CHOICE = 0.25  # beside the sparse side's 1
_WEAKEST_BEST_COSINE = 0.1  # in a tiny collection the best may be near or below zero
_UNLISTED_SPARSE, _UNLISTED_DENSE = 0.5, 0.7  # of the last score of a list that is cut
_FEEDBACK_HITS, _FEEDBACK_SHARPNESS = 30, 5


class Features(NamedTuple):
    rows: Ints
    names: Sequence[str]
    values: Floats
    """Candidates × names. Only the best candidates are read, and the others have 0 but for `sparse` and `dense`."""
    kind: Floats
    """The share of each kind of search."""


class Measurer:
    def __init__(self, read: WordReader, vectors: DocumentVectors | None, of_words: Sequence[str]) -> None:
        """`of_words` are the features of `WordFeatures` that are wanted."""
        self._read, self._vectors = read, vectors
        self.names = ["sparse", "dense", "feedback", *of_words]

    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Features:
        """There is at least one candidate."""
        documents, rows = candidates.documents, union(candidates.sparse.rows, candidates.dense.rows)
        sparse = _at_rows(candidates.sparse, rows, candidates.depth, _UNLISTED_SPARSE)
        sparse /= max(sparse.max(), 1e-9)
        cosines = _at_rows(candidates.dense, rows, candidates.depth, _UNLISTED_DENSE)
        first = sparse + _DENSE_IN_CHOICE * _as_share_of_best(cosines)
        order = np.argsort(-first, kind="stable")
        rows, sparse, cosines, first = rows[order], sparse[order], cosines[order], first[order]

        original = originals(documents, rows, first)
        different = np.flatnonzero(original == np.arange(len(rows)))
        read = different[: _affordable(documents, rows[different[: most_measured(plan)]])]
        values = np.zeros((len(self.names), len(rows)), np.float32)
        if self._vectors is not None and plan.vector is not None:
            vectors = self._vectors.of(documents, rows[read])
            cosines[read] = np.vecdot(vectors, plan.vector)
            values[2, read] = _feedback(vectors, first[read])
        values[0], values[1] = sparse, _as_share_of_best(cosines)
        words = self._read(plan, documents, rows[read])
        for line, name in enumerate(self.names[3:], 3):
            values[line, read] = getattr(words, name)()
        typical = max(float(np.median(words.sizes[:_FEWEST_MEASURED])), 1)
        return Features(rows, self.names, values.T[original], kind_of_search(plan, typical))


def most_measured(plan: QueryPlan) -> int:
    return _MOST_MEASURED if len(plan.words) <= _FEW_WORDS else _FEWEST_MEASURED


def _at_rows(listed: Listed, rows: Ints, depth: int, share_if_cut: float) -> Floats:
    """A document below a list that is cut scores between 0 and the last one."""
    scores = np.full(len(rows), share_if_cut * listed.scores.min() if len(listed.rows) >= depth else 0, np.float32)
    scores[np.searchsorted(rows, listed.rows)] = listed.scores
    return scores


def _as_share_of_best(cosines: Floats) -> Floats:
    # Where copies make up most of a collection, all else lies opposite their centre.
    result: Floats = np.maximum(cosines / max(cosines.max(), _WEAKEST_BEST_COSINE), -1)
    return result


def _affordable(documents: Documents, rows: Ints) -> int:
    return max(int(np.searchsorted(np.cumsum(documents.sizes(rows)), _MEASURED_WORDS)), _FEWEST_MEASURED)


def _feedback(vectors: Floats, scores: Floats) -> Floats:
    """How like the other best hits each document is."""
    shares = np.exp(_FEEDBACK_SHARPNESS * (scores[:_FEEDBACK_HITS] - scores[0]))
    total = shares @ vectors[:_FEEDBACK_HITS]
    products = np.vecdot(vectors, total)
    products[:_FEEDBACK_HITS] -= shares
    result: Floats = np.maximum(products, 0) / max(lengths(total), 1e-9)
    return result
