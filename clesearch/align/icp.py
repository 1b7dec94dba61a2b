"""ICP: iterative closest points in a few principal components, restarted many times, then in full."""

from dataclasses import dataclass

import numpy as np

from clesearch.align.induce import Matcher, both_ways, mutual
from clesearch.align.maps import procrustes
from clesearch.align.method import Mapped, Method
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.support.progress import progress
from clesearch.support.pytorch import require_torch

_REFINEMENT_WORDS = 15_000


@dataclass(frozen=True)
class Icp(Method):
    """Hoshen and Wolf (2018). Each epoch matches nearest points both ways, then trains Tx and Ty on the matches.

    Restarts differ in the signs of the principal components and in batch order; the authors get the signs from a
    randomised PCA; here the first restart takes those that make the components skew alike. The full maps start from
    Proc on the winner's matches, where the authors take one epoch from I, which is too few steps for a small
    vocabulary. `refinements` rounds of Proc on mutual CSLS neighbours follow: the paper describes such a step, but
    the authors' code has none.
    """

    words: int = 5_000
    components: int = 25
    restarts: int = 100
    epochs: int = 100
    full_epochs: int = 50
    mutual_words: int = 7_500
    mutual_epochs: int = 50
    batch_size: int = 128
    rate: float = 0.01
    cycle: float = 0.01
    """The weight of the loss that asks Tx and Ty to undo each other."""
    refinements: int = 5
    seed: int = 0
    device: str = "auto"

    dictionary = "unused"
    positive = ("words", "components", "restarts", "epochs", "full_epochs", "mutual_words", "batch_size", "rate")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_torch("icp")

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        from clesearch.align.closest_points import ClosestPoints

        x, y = source.matrix, target.matrix
        random = np.random.default_rng(self.seed)
        solver = ClosestPoints(self.batch_size, self.rate, self.cycle, self.device, random)
        size, mutual_size = min(self.words, len(x), len(y)), min(self.mutual_words, len(x), len(y))
        low_x, low_y = (
            _principal_components(x[:size], self.components),
            _principal_components(y[:size], self.components),
        )
        # A sign for each component is a start from a diagonal map.
        signs = random.choice(np.array([-1, 1], np.float32), (self.restarts, 1, low_x.shape[1]))
        signs[0] = np.where((low_x**3).sum(axis=0) * (low_y**3).sum(axis=0) < 0, -1, 1)
        starts = signs * np.eye(low_x.shape[1], dtype=np.float32)
        maps = solver.run(low_x, low_y, np.stack([starts, starts]), self.epochs, "icp, restarts")
        matches, distances = solver.match(low_x, low_y, maps)
        winner = distances.min(axis=0).argmin()
        pairs = both_ways(matches[0, winner], matches[1, winner])
        start = procrustes(x[pairs[:, 0]], y[pairs[:, 1]])
        maps = solver.run(x[:size], y[:size], np.stack([start, start.T])[:, None], self.full_epochs, "icp, in full")
        maps = solver.run(x[:mutual_size], y[:mutual_size], maps, self.mutual_epochs, "icp, mutual", only_mutual=True)
        w, match = maps[0, 0], Matcher()
        for _ in progress("icp, refining", "rounds", range(self.refinements)):
            forward, backward = match(unit(x[:_REFINEMENT_WORDS] @ w), unit(y[:_REFINEMENT_WORDS]))
            pairs = mutual(forward.best(), backward.best())
            w = procrustes(x[pairs[:, 0]], y[pairs[:, 1]])
        return x @ w, y


def _principal_components(vectors: Floats, count: int) -> Floats:
    """Uncentred PCA of unit vectors, scaled to deviation 1.

    The authors also subtract each vector's own mean. That depends on the axes, and spoils a rotation at small d.
    """
    u, values, _ = np.linalg.svd(unit(vectors), full_matrices=False)
    low: Floats = (u * values)[:, :count]
    return low / max(float(low.std()), 1e-12)
