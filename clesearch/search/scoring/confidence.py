"""How likely hits are to be matches, on one scale for every query, index and language."""

from collections.abc import Mapping

import numpy as np

from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.scoring.features import WordReader
from clesearch.search.scoring.weights import fitted_weights
from clesearch.support.arrays import Floats

LIKELY = 0.5
EVIDENCE = ("sure_sentence", "sure_frequency", "pair_frequency", "opening", "precision")
"""A score is relative to the best that the collection has. These features are not."""


class Judge:
    """The best hit's log odds come from its evidence, and the others' fall with their scores."""

    def __init__(self, read: WordReader) -> None:
        self._read = read

    def evidence(self, plan: QueryPlan, ranking: Ranking) -> Mapping[str, float]:
        """Of the first hit."""
        features = self._read(plan, ranking.documents, ranking.rows[:1])
        found = {name: float(getattr(features, name)()[0]) for name in EVIDENCE}
        # A word or two are easily found by chance.
        return found | {"brevity": 1 / max(sum(word.times for word in plan.words), 1), "constant": 1.0}

    def offset(self, plan: QueryPlan, ranking: Ranking) -> float:
        """Added to the scores of a sorted ranking, it puts them on the scale that `confidences` reads."""
        if not len(ranking.rows):
            return 0
        weights, evidence = fitted_weights(), self.evidence(plan, ranking)
        log_odds = sum(weight * evidence[name] for name, weight in weights.evidence.items())
        return log_odds / weights.slope - float(ranking.scores[0])


def confidences(comparable_scores: Floats) -> Floats:
    result: Floats = np.exp(-np.logaddexp(0, -fitted_weights().slope * comparable_scores.astype(np.float64)))
    return result
