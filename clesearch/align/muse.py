"""MUSE, the poster's CL-UNSUP: adversarial training, then refinement."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clesearch.align.maps import normalise, procrustes
from clesearch.align.method import Mapped, Method
from clesearch.space.neighbours import hubness, nearest
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.support.progress import progress
from clesearch.support.pytorch import require_torch

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Muse(Method):
    """Conneau et al. (2018): W, from I, learns to fool a discriminator; Proc on CSLS matches then refines it.

    The map with the best criterion, over all epochs and rounds, wins. The default schedule is shorter than the
    authors', which takes hours on a CPU: it has a narrower discriminator and shorter epochs.
    """

    epochs: int = 5
    epoch_size: int = 200_000
    """Words an epoch; there are `epoch_size / batch_size` iterations."""
    batch_size: int = 32
    hidden: int = 256
    discriminator_steps: int = 5
    dropout: float = 0.1
    smoothing: float = 0.1
    rate: float = 0.1
    rate_decay: float = 0.98
    beta: float = 0.001
    """After each step, W ← (1 + β)·W − β·WWᵀW keeps the map near a rotation."""
    words: int = 75_000
    """How many words of each language the discriminator sees."""
    refinements: int = 5
    refinement_words: int = 15_000
    criterion_words: int = 10_000
    centre: bool = False
    seed: int = 0
    device: str = "auto"

    dictionary = "unused"
    authors: ClassVar[dict[str, Any]] = {"epoch_size": 1_000_000, "hidden": 2_048}
    positive = ("epochs", "epoch_size", "batch_size", "hidden", "rate", "words", "refinement_words", "criterion_words")
    fractions = ("dropout", "smoothing", "rate_decay", "beta")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_torch("muse")

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = source.matrix, target.matrix
        if self.centre:
            x, y = normalise(x), normalise(y)
        unit_y = unit(y)
        best, w = max(self._adversarial_maps(x, y, unit_y), key=lambda scored: scored[0])
        refined, pairs = w, self._matches(x, unit_y, w)[0]
        for _ in progress("muse, refining", "rounds", range(self.refinements if len(pairs) else 0)):
            refined = procrustes(x[pairs[:, 0]], y[pairs[:, 1]])
            pairs, criterion = self._matches(x, unit_y, refined)
            if criterion > best:
                best, w = criterion, refined
        log.info("muse: the best criterion is %.3f", best)
        return x @ w, y

    def _adversarial_maps(self, x: Floats, y: Floats, unit_y: Floats) -> Iterator[tuple[float, Floats]]:
        """The criterion and the map after each epoch."""
        from clesearch.align.adversary import Adversary

        adversary = Adversary(x[: self.words], y[: self.words], self)
        rate, best, has_fallen = self.rate, -np.inf, False
        iterations = -(-self.epoch_size // self.batch_size)
        with progress("muse", "iterations", total=self.epochs * iterations) as bar:
            for _ in range(self.epochs):
                w = adversary.train(iterations, rate, bar.update)
                criterion = self._matches(x, unit_y, w)[1]
                yield criterion, w
                rate = max(rate * self.rate_decay * (0.5 if criterion < best and has_fallen else 1), 1e-6)
                has_fallen, best = has_fallen or criterion < best, max(best, criterion)

    def _matches(self, x: Floats, unit_y: Floats, w: Floats) -> tuple[Ints, float]:
        """The pairs to refine on, and the criterion: the mean cosine of the CSLS matches among frequent words.

        Words are matched against the whole vocabulary, as the authors do, but CSLS only re-ranks the ten nearest.
        """
        mapped = unit(x @ w)
        rows, cosines = nearest(mapped[: max(self.refinement_words, self.criterion_words)], unit_y, 10, coarse=True)
        targets, places = np.unique(rows, return_inverse=True)
        r = hubness(unit_y[targets], mapped, coarse=True)[places.reshape(rows.shape)]
        sources, best = np.arange(len(rows)), (cosines - r / 2).argmax(axis=1)
        pairs, cosines = np.column_stack([sources, rows[sources, best]]), cosines[sources, best]
        counted = pairs.max(axis=1) < self.criterion_words
        return pairs[pairs.max(axis=1) < self.refinement_words], float(cosines[counted].mean()) if counted.any() else -1
