"""The score of `hybrid`: a weighted sum of features."""

from collections.abc import Mapping

import numpy as np

from clesearch.index.engine import DocumentVectors
from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.retrieve import Candidates
from clesearch.search.scoring.features import WordReader
from clesearch.search.scoring.measure import Measurer, most_measured
from clesearch.search.scoring.occurrences import sureness_of
from clesearch.search.scoring.weights import fitted_weights
from clesearch.search.settings import Settings
from clesearch.support.arrays import Floats, Ints

_PARTS = ("sparse", "dense", "alignment")
_PART_OF = {"sparse": "sparse", "dense": "dense", "feedback": "dense"}
"""All other features are `alignment`."""
_FEATURES_OF = {
    "passages": ("phrase", "sentence", "passage", "start", "opening"),
    "order": ("pairs", "pair_frequency", "order"),
}


class HybridScorer:
    def __init__(self, read: WordReader, vectors: DocumentVectors | None, settings: Settings) -> None:
        weights = fitted_weights().score
        off = {name for component in settings.without for name in _FEATURES_OF.get(component, ())}
        is_aligned = "alignment" not in settings.without
        of_words = [name for name in weights if name not in _PART_OF and name not in off] if is_aligned else []
        self._measure, self.read = Measurer(read, vectors, of_words), read
        self._parts = _PARTS if is_aligned else _PARTS[:2]
        # The weights are those of the default λ.
        lambda_, usual = settings.lambda_, Settings.lambda_
        factors = {"sparse": lambda_ / usual, "dense": (1 - lambda_) / (1 - usual), "alignment": 1}
        self._weights = np.zeros((len(self._parts), len(self._measure.names), len(weights["sparse"])), np.float32)
        for place, name in enumerate(self._measure.names):
            part = _PART_OF.get(name, "alignment")
            self._weights[_PARTS.index(part), place] = factors[part] * weights[name]

    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        if not len(candidates.sparse.rows) and not len(candidates.dense.rows):
            return Ranking(candidates.documents, candidates.sparse.rows, {"sparse": candidates.sparse.scores})
        features = self._measure(plan, candidates)
        # Row by row, so that equal features give equal scores to the last bit.
        parts = np.vecdot(features.values, (self._weights @ features.kind)[:, None])
        return Ranking(candidates.documents, features.rows, dict(zip(self._parts, parts, strict=True)))

    def most_read(self, plan: QueryPlan) -> int:
        return most_measured(plan)

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        return {
            word.text: np.maximum(sureness_of(word, words, self.read.vocabulary), related)
            for word, related in zip(plan.words, self.read.nearness.table(plan.words, words).T, strict=True)
        }
