"""How likely hits are to be matches, on one scale for every query, index and language."""

from collections.abc import Mapping

import numpy as np

from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.scoring.features import WordReader
from clesearch.search.scoring.weights import fitted_weights
from clesearch.support.arrays import Floats

LIKELY = 0.5
EVIDENCE = ("sure_sentence", "sure_frequency", "pair_frequency", "opening", "precision", "sure_density")
"""A score is relative to the best that the collection has. These features are not."""
_SHARE_IF_ALIGNED = 0.25
"""Of the shift to the evidence. Alignment's features compare well as they are, and better than one hit's evidence."""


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
        """Added to the scores of a sorted ranking, it makes them comparable with another collection's."""
        if not len(ranking.rows):
            return 0
        weights, evidence = fitted_weights(), self.evidence(plan, ranking)
        log_odds = sum(weight * evidence[name] for name, weight in weights.evidence.items())
        return _merging_share(ranking) * (log_odds / weights.slope - float(ranking.scores[0]))


def confidences(shifted_scores: Floats, best: Ranking) -> Floats:
    """Of scores with their offsets added. `best` has the first hit, which gets the confidence of its evidence."""
    rest_of_shift = (best.offset or 0) * (1 / _merging_share(best) - 1)
    log_odds = fitted_weights().slope * (shifted_scores.astype(np.float64) + rest_of_shift)
    result: Floats = np.exp(-np.logaddexp(0, -log_odds))
    return result


def _merging_share(ranking: Ranking) -> float:
    return _SHARE_IF_ALIGNED if "alignment" in ranking.parts else 1
