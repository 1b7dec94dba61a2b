"""One ranking from those of several collections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.arrays import Floats
from clesearch.search.matching import QueryWord
from clesearch.search.ranking import Ranked, Ranking


def offset_of(words: Sequence[tuple[QueryWord, float]], sparse: Ranking, dense: Ranking, lambda_: float) -> float:
    """Fusion gives each side's best hit full marks, however poor it is. This takes back what it did not earn.

    The best BM25 score counts as a share of the highest that the query could reach, and the best cosine as it is.
    """
    reachable = sum(count * word.idf for word, count in words)
    share = float(sparse.scores.max()) / reachable if len(sparse.rows) and reachable else 1
    cosine = float(dense.scores.max()) if len(dense.rows) else 1
    return lambda_ * (share - 1) + (1 - lambda_) * (cosine - 1)


class Merged(NamedTuple):
    docids: list[str]
    scores: Floats
    origins: Sequence[tuple[int, int]] | None
    """Of each hit, which ranking it is from and its place there; None if there is only one."""


def merge(rankings: Sequence[Ranked], prefixes: Sequence[str], k: int) -> Merged:
    """The best k by comparable score, and then by falling id. An id that several have is listed once, at its best."""
    hits = [
        (score, prefix + docid, number, place)
        for number, (ranked, prefix) in enumerate(zip(rankings, prefixes, strict=True))
        for place, (score, docid) in enumerate(
            zip((ranked.ranking.scores + np.float32(ranked.offset)).tolist(), ranked.docids(), strict=True)
        )
    ]
    best: dict[str, tuple[float, int, int]] = {}
    for score, docid, number, place in sorted(hits, key=lambda hit: hit[:2], reverse=True):
        if len(best) < k:
            best.setdefault(docid, (score, number, place))
    scores = np.array([score for score, _, _ in best.values()], np.float32)
    return Merged(list(best), scores, [(number, place) for _, number, place in best.values()])
