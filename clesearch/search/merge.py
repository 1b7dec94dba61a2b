"""One ranking from those of several collections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.search.ranking import Ranking
from clesearch.search.scoring.confidence import confidences
from clesearch.support.arrays import Floats, Ints


class Merged(NamedTuple):
    docids: list[str]
    scores: Floats
    confidences: Floats | None
    sources: Ints
    """Of each hit, which ranking it is from."""
    places: Ints
    """And its place there."""


def merge(rankings: Sequence[Ranking], prefixes: Sequence[str], k: int) -> Merged:
    """The best k by comparable score, and then by falling id. An id that several have is listed once, at its best."""
    docids: list[str] = []
    for ranking, prefix in zip(rankings, prefixes, strict=True):
        docids += [prefix + docid for docid in ranking.docids()] if prefix else ranking.docids()
    sources = np.repeat(np.arange(len(rankings)), [len(ranking.rows) for ranking in rankings])
    places = np.concatenate([np.arange(len(ranking.rows)) for ranking in rankings])
    scores = np.concatenate([ranking.scores + np.float32(ranking.offset or 0) for ranking in rankings])
    is_judged = rankings[0].offset is not None
    if len(rankings) == 1:
        judged = confidences(scores, rankings[0]) if is_judged else None
        return Merged(docids, rankings[0].scores, judged, sources, places)
    keys = list(zip(scores.tolist(), docids, strict=True))
    best: dict[str, int] = {}
    for hit in sorted(range(len(keys)), key=keys.__getitem__, reverse=True):
        if len(best) < k:
            best.setdefault(docids[hit], hit)
    kept = list(best.values())
    leading = rankings[sources[kept[0]] if kept else 0]
    judged = confidences(scores[kept], leading) if is_judged else None
    return Merged(list(best), scores[kept], judged, sources[kept], places[kept])
