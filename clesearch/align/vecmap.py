"""VecMap without supervision: a seed from similarity distributions, then stochastic self-learning."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clesearch.align.induce import Candidates, Matcher, both_ways
from clesearch.align.maps import normalise, procrustes, reweighted
from clesearch.align.method import Mapped, Method
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints
from clesearch.support.progress import progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VecMap(Method):
    """Artetxe et al. (2018): normalise, match by `similarity_seed`, self-learn, and re-weight both sides.

    The authors drop each CSLS score with probability 1 − p and take the best that is left. That is the j-th best for
    a geometric j, which is how it is drawn here, among each word's nearest by cosine (64 of them at p = 0.1).
    """

    seed_words: int = 4_000
    words: int = 20_000
    """How many words of each language take part in self-learning."""
    keep: float = 0.1
    """p at the start. It doubles after `patience` iterations that gain less than `threshold`, and at 1 that ends."""
    patience: int = 50
    threshold: float = 1e-6
    neighbours: int = 10
    seed: int = 0

    dictionary = "unused"
    positive = ("seed_words", "words", "keep", "threshold", "neighbours")
    fractions = ("keep",)

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = normalise(source.matrix), normalise(target.matrix)
        pairs = self.induce(x, y)
        source_map, target_map = reweighted(x[pairs[:, 0]], y[pairs[:, 1]])
        return x @ source_map, y @ target_map

    def induce(self, x: Floats, y: Floats) -> Ints:
        """The last dictionary, from normalised vectors."""
        pairs = similarity_seed(x, y, self.seed_words, self.neighbours)
        count = 0
        for induced in progress("vecmap", "iterations", self.iterations(x, y, pairs)):
            pairs, count = induced, count + 1
        log.info("vecmap: converged after %d iterations", count)
        return pairs

    def iterations(self, x: Floats, y: Floats, pairs: Ints) -> Iterator[Ints]:
        """The dictionary after each iteration of self-learning."""
        random, keep, best, stalled = np.random.default_rng(self.seed), self.keep, -np.inf, 0
        match = self._matcher(keep)
        while True:
            forward, backward = match(x[: self.words] @ procrustes(x[pairs[:, 0]], y[pairs[:, 1]]), y[: self.words])
            pairs = both_ways(_best_kept(forward, keep, random), _best_kept(backward, keep, random))
            yield pairs
            objective = float(forward.cosines.max(axis=1).mean() + backward.cosines.max(axis=1).mean()) / 2
            best, stalled = (objective, 0) if objective - best >= self.threshold else (best, stalled + 1)
            if stalled >= self.patience:
                if keep >= 1:
                    return
                keep, stalled = min(2 * keep, 1), 0
                match = self._matcher(keep)

    def _matcher(self, keep: float) -> Matcher:
        return Matcher(min(max(32, math.ceil(6.4 / keep)), 256), self.neighbours)


def similarity_seed(x: Floats, y: Floats, words: int, neighbours: int) -> Ints:
    """Matches words whose sorted rows of √(XXᵀ) = USUᵀ are alike, which no rotation changes."""
    size = min(words, len(x), len(y))

    def profiles(vectors: Floats) -> Floats:
        u, values, _ = np.linalg.svd(vectors[:size], full_matrices=False)
        return normalise(np.sort((u * values) @ u.T, axis=1))

    forward, backward = Matcher(64, neighbours, coarse=False)(profiles(x), profiles(y))
    return both_ways(forward.best(), backward.best())


def _best_kept(candidates: Candidates, keep: float, random: np.random.Generator) -> Ints:
    count, width = candidates.rows.shape
    place = (random.geometric(keep, count) - 1) % width  # wrapping around is drawing again when nothing is left
    words = np.arange(count)
    chosen: Ints = candidates.rows[words, np.argsort(-candidates.scores, axis=1)[words, place]]
    return chosen
