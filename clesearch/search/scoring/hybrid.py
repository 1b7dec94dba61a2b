"""The score of `hybrid`: both sides fused, and the best documents aligned word by word."""

from collections.abc import Mapping

import numpy as np

from clesearch.index.engine import DocumentVectors, Listed
from clesearch.index.store import Index
from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking, union
from clesearch.search.retrieve import Candidates
from clesearch.search.scoring.rescore import RESCORED, Rescorer
from clesearch.search.settings import Settings
from clesearch.search.translation.matching import WordMatcher
from clesearch.support.arrays import Floats, Ints

_WEAKEST_BEST_COSINE = 0.1  # in a tiny collection the best may be near or below zero


class HybridScorer:
    def __init__(self, index: Index, matcher: WordMatcher, vectors: DocumentVectors | None, settings: Settings) -> None:
        self._vectors, self._lambda = vectors, settings.lambda_
        self._rescorer = None if "alignment" in settings.without else Rescorer(index, matcher, settings.without)
        self.different = RESCORED if self._rescorer else 0

    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        fused = self._fused(plan, candidates)
        return self._rescorer(plan, fused.best(), min(candidates.depth, RESCORED)) if self._rescorer else fused

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        if not self._rescorer or not plan.words:
            return {}
        table = self._rescorer.similarities(plan.words, words)[0]
        return {word.text: column for word, column in zip(plan.words, table.T, strict=True)}

    def _fused(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        """λ·sparse/best + (1−λ)·known·dense/best, where `known` is the share of the query that has vectors.

        If the sparse list is cut, a document below it scores between 0 and the last one, and is given the middle.
        """
        documents, sparse, dense, depth = candidates
        rows = union(sparse.rows, dense.rows)
        sparse_part, dense_part = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
        total = sum(word.times * word.idf for word in plan.words)
        if len(sparse.rows) and sparse.scores.max() > 0:
            sparse_part[:] = sparse.scores.min() / 2 if len(sparse.rows) >= depth else 0
            sparse_part[np.searchsorted(rows, sparse.rows)] = sparse.scores
            sparse_part *= self._lambda / sparse.scores.max()
        if self._vectors and plan.vector is not None and len(rows):
            dense_part[:] = self._vectors.cosines(plan.vector, documents, rows)
            dense = dense if len(dense.rows) else Listed(rows, dense_part.copy())
            best = max(dense.scores.max(), _WEAKEST_BEST_COSINE)
            # Where copies make up most of a collection, all else lies opposite their centre.
            np.maximum(dense_part, -best, out=dense_part)
            known = sum(word.times * word.idf for word in plan.words if word.best) / total
            dense_part *= (1 - self._lambda) * known / best
        # Fusion gives each side's best hit full marks, however poor it is. The offset takes back what it did not earn.
        share = float(sparse.scores.max()) / total if len(sparse.rows) and total else 1
        cosine = float(dense.scores.max()) if len(dense.rows) else 1
        offset = self._lambda * (share - 1) + (1 - self._lambda) * (cosine - 1)
        return Ranking(documents, rows, {"sparse": sparse_part, "dense": dense_part}, offset)
