"""RCSLS: a linear map trained on the retrieval criterion itself."""

from dataclasses import dataclass

import numpy as np

from clesearch.align.maps import normalise, procrustes
from clesearch.align.method import Mapped, Method
from clesearch.space.neighbours import nearest
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.support.progress import progress

_LOWEST_RATE = 1e-4


@dataclass(frozen=True)
class Rcsls(Method):
    """Full-batch descent on `loss_and_gradient` from Proc, on unit vectors (Joulin et al. 2018).

    A step that raises the loss halves the rate. It is also undone, which the authors' script intends but does not do.
    """

    rate: float = 25
    iterations: int = 10
    neighbours: int = 10
    words: int = 200_000
    """How many words of each language the neighbours come from."""
    centre: bool = False
    spectral: bool = False
    """Clip the map's singular values to 1 after each step."""

    positive = ("rate", "neighbours", "words")

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        sources, targets = map(normalise if self.centre else unit, (source.matrix, target.matrix))
        x, y = sources[pairs[:, 0]], targets[pairs[:, 1]]
        trial, rate, lowest = procrustes(x, y), self.rate, np.inf
        for _ in progress("rcsls", "steps", range(self.iterations + 1)):
            loss, slope = loss_and_gradient(trial, x, y, sources[: self.words], targets[: self.words], self.neighbours)
            if loss <= lowest:
                accepted, gradient, lowest = trial, slope, loss
            elif (rate := rate / 2) < _LOWEST_RATE:
                trial = accepted
                break
            trial = accepted - np.float32(rate) * gradient
            if self.spectral:
                u, values, vt = np.linalg.svd(trial)
                trial = (u * np.minimum(values, 1)) @ vt
        return unit(sources @ trial), targets


def loss_and_gradient(
    w: Floats, x: Floats, y: Floats, sources: Floats, targets: Floats, k: int
) -> tuple[float, Floats]:
    """L = −(1/n) Σ [2·xW·y − xW·ȳ − x̄W·y] and ∇L = −(2XᵀY − XᵀȲ − X̄ᵀY)/n, over the n×d pairs X, Y.

    ȳ is the mean of the k targets that score highest with xW, and x̄ that of the k sources whose images do so with y.
    """
    near_targets = _mean_rows(targets, nearest(x @ w, targets, k, coarse=True)[0])
    near_sources = _mean_rows(sources, nearest(y @ w.T, sources, k, coarse=True)[0])
    gradient = -(x.T @ (2 * y - near_targets) - near_sources.T @ y) / len(x)
    return float(np.sum(gradient * w, dtype=np.float64)), gradient  # with the neighbours fixed, L is linear in W


def _mean_rows(vectors: Floats, rows: Ints) -> Floats:
    total = vectors[rows[:, 0]]
    for column in rows.T[1:]:
        total += vectors[column]
    mean: Floats = total / rows.shape[1]
    return mean
