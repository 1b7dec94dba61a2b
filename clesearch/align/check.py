"""Telling a space that works from one that does not, without a dictionary.

A high cosine between matched words proves nothing, since that is what the methods maximise. So the check looks at what
they do not: whether mutual neighbours are about equally frequent, and have the same neighbours in their own languages.
"""

from dataclasses import dataclass, replace

import numpy as np

from clesearch.align.induce import Matcher, mutual
from clesearch.align.maps import normalise
from clesearch.space.neighbours import nearest
from clesearch.support.arrays import Floats, Ints

_FEWEST_WORDS = 50
_WORDS = 4_000
_WORDS_IF_UNSORTED = 50_000
_PAIRS_COMPARED = 1_000
_NEIGHBOURS = 10


@dataclass(frozen=True)
class Agreement:
    """Figures of the pairs of words that are each other's best match by CSLS."""

    frequency: float
    """The correlation of their log ranks."""
    neighbours: float
    """The share of a word's ten nearest in its own language that are matched with its partner's ten nearest."""
    chance: float
    """What `neighbours` is after a random rotation."""
    matched: float
    """The share of words that are in a pair."""
    similarity: float
    """The correlation between the two languages' cosines among these words."""
    order: float
    """How far the files are sorted by frequency: the correlation of a word's log rank with its own neighbours'."""

    @property
    def evidence(self) -> str | None:
        """The first kind that holds. Frequency says nothing of unsorted files, and few spaces are isometric."""
        if self.frequency >= 0.45 and self.neighbours >= min(max(0.1, 4 * self.chance), 0.4):
            return "frequency"
        # On few words self-learning finds shared neighbours anyway, so frequency must not speak against them.
        if self.neighbours >= max(0.25, 5 * self.chance) and (self.order < 0.2 or self.frequency >= 0.35):
            return "neighbours"
        return "shape" if self.matched >= 0.85 and self.similarity >= 0.65 else None

    def __str__(self) -> str:
        return (
            f"matched words correlate {self.frequency:.2f} in frequency, where 0.45 or more is usual, "
            f"and share {self.neighbours:.0%} of their neighbours against {self.chance:.0%} by chance"
        )


def agreement(x: Floats, y: Floats) -> Agreement | None:
    """None if there are too few words to tell."""
    if min(len(x), len(y)) < _FEWEST_WORDS:
        return None
    size = min(len(x), len(y), _WORDS)
    result = _measure(x[:size], y[:size])
    if not result.evidence and max(len(x), len(y)) > size:  # the first words of one file may be late in the other
        wider = _measure(x[:_WORDS_IF_UNSORTED], y[:_WORDS_IF_UNSORTED])
        # Frequency is no evidence here: rare words have a region of their own, which even a failed map can match.
        return wider if replace(wider, frequency=0, order=result.order).evidence else result
    return result


def has_failed(found: Agreement | None) -> bool:
    return found is not None and not found.evidence


def _measure(x: Floats, y: Floats) -> Agreement:
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        return Agreement(0, 0, 0, 0, 0, 0)
    x, y = normalise(x), normalise(y)
    pairs = _mutual_pairs(x, y)
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((x.shape[1],) * 2, np.float32))[0]
    few_x, few_y = x[:_WORDS], y[:_WORDS]
    sources, targets = x[pairs[:_PAIRS_COMPARED, 0]], y[pairs[:_PAIRS_COMPARED, 1]]
    others = np.triu_indices(len(sources), 1)
    return Agreement(
        frequency=_correlation(np.log1p(pairs[:, 0]), np.log1p(pairs[:, 1])),
        neighbours=_shared_neighbours(x, y, pairs),
        chance=_shared_neighbours(few_x, few_y, _mutual_pairs(few_x @ rotation, few_y)),
        matched=len(pairs) / (len(x) * len(y)) ** 0.5,
        similarity=_correlation((sources @ sources.T)[others], (targets @ targets.T)[others]),
        order=min(_order(few_x), _order(few_y)),
    )


def _mutual_pairs(x: Floats, y: Floats) -> Ints:
    forward, backward = Matcher(_NEIGHBOURS, coarse=len(x) > _WORDS)(x, y)
    return mutual(forward.best(), backward.best())


def _shared_neighbours(x: Floats, y: Floats, pairs: Ints) -> float:
    if len(pairs) <= 2 * _NEIGHBOURS:
        return 0
    sides = x[pairs[:_WORDS, 0]], y[pairs[:_WORDS, 1]]
    left, right = (nearest(side, side, _NEIGHBOURS + 1)[0][:, 1:] for side in sides)
    return float((left[:, :, None] == right[:, None, :]).any(axis=2).mean())


def _order(vectors: Floats) -> float:
    neighbours = nearest(vectors, vectors, _NEIGHBOURS + 1)[0][:, 1:]
    return _correlation(np.log1p(np.arange(len(vectors))), np.log1p(neighbours).mean(axis=1))


def _correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if len(first) > 2 and first.std() > 0 and second.std() > 0 else 0
