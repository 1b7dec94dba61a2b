"""Inducing a dictionary from a space, again and again as the map improves."""

from typing import NamedTuple

import numpy as np

from clesearch.space.neighbours import CSLS_NEIGHBOURS, nearest, pair_scores
from clesearch.support.arrays import Floats, Ints

_MAX_DRIFT = 0.3
"""How far vectors may move, as a share of their length, before the lists are made anew."""
_WATCHED = 512


class Candidates(NamedTuple):
    """For each word, its likeliest translations in no order, their cosines, and `cos − r/2`, which ranks as CSLS."""

    rows: Ints
    cosines: Floats
    scores: Floats

    def best(self) -> Ints:
        return np.take_along_axis(self.rows, self.scores.argmax(axis=1)[:, None], axis=1)[:, 0]


class Matcher:
    """CSLS in both directions, among each word's `width` nearest by cosine.

    Finding these lists is nearly all the work, so they are kept, and only scored again, while the vectors move little.
    """

    def __init__(self, width: int = 32, neighbours: int = CSLS_NEIGHBOURS, coarse: bool = True) -> None:
        self._width, self._neighbours, self._coarse = max(width, neighbours), neighbours, coarse
        self._watched: Floats | None = None

    def __call__(self, x: Floats, y: Floats) -> tuple[Candidates, Candidates]:
        """Forward and backward candidates for unit vectors."""
        watched = np.vstack([x[:: len(x) // _WATCHED + 1], y[:: len(y) // _WATCHED + 1]])
        if self._watched is None or np.linalg.norm(watched - self._watched) > _MAX_DRIFT * np.linalg.norm(
            self._watched
        ):
            self._watched = watched
            self._forward, forward = nearest(x, y, self._width, coarse=self._coarse)
            self._backward, backward = nearest(y, x, self._width, coarse=self._coarse)
        else:
            forward = pair_scores(x, y, self._forward, coarse=self._coarse)
            backward = pair_scores(y, x, self._backward, coarse=self._coarse)
        r_x, r_y = (np.sort(cosines, axis=1)[:, -self._neighbours :].mean(axis=1) for cosines in (forward, backward))
        return (
            Candidates(self._forward, forward, forward - r_y[self._forward] / 2),
            Candidates(self._backward, backward, backward - r_x[self._backward] / 2),
        )


def mutual(forward: Ints, backward: Ints) -> Ints:
    """n×2 pairs of words that are each other's best match."""
    sources = np.flatnonzero(backward[forward] == np.arange(len(forward)))
    return np.column_stack([sources, forward[sources]])


def both_ways(forward: Ints, backward: Ints) -> Ints:
    """n×2 pairs: every word with its best match. Mutual pairs count twice."""
    return np.column_stack([np.append(np.arange(len(forward)), backward), np.append(forward, np.arange(len(backward)))])
