"""Proc-B: Procrustes, bootstrapped once from a small dictionary."""

from dataclasses import dataclass

import numpy as np

from clesearch.align.method import Mapped, Method
from clesearch.align.proc import Proc
from clesearch.space.neighbours import nearest
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, unit

_STEP = 10_000


@dataclass(frozen=True)
class ProcB(Method):
    """Proc, then Proc again with mutual cosine neighbours added (Glavaš et al. 2019, the variant of their results).

    The neighbours come from both whole vocabularies, most frequent pairs first, until there are `size` pairs.
    """

    size: int = 10_000

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = map(unit, Proc().fit(source, target, pairs))
        return Proc().fit(
            source, target, np.vstack([pairs, _frequent_mutual_pairs(x, y, max(self.size - len(pairs), 0))])
        )


def _frequent_mutual_pairs(x: Floats, y: Floats, count: int) -> Ints:
    """The `count` mutual neighbours with the lowest sum of ranks. A sum below n needs only the first n sources."""
    found = np.empty((0, 2), np.int64)
    backward = np.full(len(y), -1)
    for start in range(0, len(x), _STEP):
        if np.count_nonzero(found.sum(axis=1) < start) >= count:
            break
        sources = np.arange(start, min(start + _STEP, len(x)))
        targets = nearest(x[start : start + _STEP], y, 1, coarse=True)[0][:, 0]
        worst = np.sort(found.sum(axis=1))[count - 1] if len(found) >= count else len(x) + len(y)
        sources, targets = sources[sources + targets <= worst], targets[sources + targets <= worst]
        unasked = np.unique(targets[backward[targets] < 0])
        backward[unasked] = nearest(y[unasked], x, 1, coarse=True)[0][:, 0]
        found = np.vstack([found, np.column_stack([sources, targets])[backward[targets] == sources]])
    return found[np.argsort(found.sum(axis=1), kind="stable")[:count]]
