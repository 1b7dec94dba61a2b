"""The fitted weights, from `scripts/fit_scorer.py` and `scripts/fit_confidence.py`."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from clesearch.search.plan import QueryPlan
from clesearch.support.arrays import Floats
from clesearch.text.words import word_count

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

KINDS = ("keywords", "question", "keywords in long texts", "question in long texts", "translation")
"""Of search. Each has its own weights, and a query mixes them by its length and that of its candidates."""


class Weights(NamedTuple):
    score: Mapping[str, Floats]
    """By feature, one for each kind of search. None is negative."""
    evidence: Mapping[str, float]
    """Of the logistic model of whether a query's best hit is a likely match."""
    slope: float
    """What one point of score is in log odds."""


@cache
def fitted_weights() -> Weights:
    stored = orjson.loads(WEIGHTS_FILE.read_bytes())
    score = {name: np.array(weights, np.float32) for name, weights in stored["score"].items()}
    return Weights(score, stored["evidence"], stored["slope"])


def kind_of_search(plan: QueryPlan, document_words: float) -> Floats:
    """The share of each of `KINDS`."""
    query_words = sum(word.times for word in plan.words)
    typed_words = max(word_count(plan.text), len(plan.words))  # with stopwords
    # A sentence among documents of its own size is looking for its translation.
    translation = _rising(query_words / document_words, 0.2, 0.5) * _rising(typed_words, 3, 6)
    question, long = _rising(typed_words, 4, 8), _rising(math.log(document_words), math.log(300), math.log(2400))
    others = (1 - translation) * np.outer([1 - long, long], [1 - question, question]).ravel()
    return np.append(others, translation).astype(np.float32)


def _rising(value: float, start: float, end: float) -> float:
    return min(max((value - start) / (end - start), 0), 1)
