"""The default method: the best space that the user's material allows."""

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clesearch.align.check import agreement, has_failed
from clesearch.align.contrast import refine
from clesearch.align.induce import Matcher, mutual
from clesearch.align.maps import normalise, procrustes, reweighted
from clesearch.align.method import Mapped, Method
from clesearch.align.vecmap import VecMap
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.support.progress import progress
from clesearch.text.spelling import likeness, romanised

log = logging.getLogger(__name__)

Spellings = tuple[NDArray[np.object_], NDArray[np.object_]]

_FEWEST_IDENTICAL = 20
_UNSUPERVISED_WORDS = 4_000
_PAIRS_PER_DIMENSION = 5  # with fewer, a map that is more than a rotation learns the pairs by heart
_CANDIDATES = 24


@dataclass(frozen=True)
class Auto(Method):
    """Starts from the dictionary; without one, from identically spelled words and numerals; failing that, from VecMap.

    On normalised vectors it then self-learns, from mutual neighbours by CSLS plus spelling; re-weights as VecMap does;
    refines both maps contrastively; and last moves each pair of mutual neighbours a little toward one another.
    """

    words: int = 20_000
    """How many words of each language the maps learn from."""
    rounds: int = 8
    """At most this many rounds of self-learning with a rotation; two with re-weighting follow."""
    spelling: float = 0.2
    """What an identical spelling adds to a cosine when pairs are induced."""
    contrast_steps: int = 10
    contrast_rate: float = 15
    temperature: float = 0.05
    pull: float = 0.2
    """The share of its partner's vector that a word gains in the last step."""
    pull_words: int = 50_000
    seed: int = 0

    dictionary = "optional"
    positive = ("words", "temperature", "pull_words")
    fractions = ("pull",)

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = normalise(source.matrix), normalise(target.matrix)
        spelled = max(self.words, self.pull_words)
        spellings = romanised(source.words[:spelled]), romanised(target.words[:spelled])
        learned = (
            self._self_learn(x, y, pairs, pairs, spellings)
            if len(pairs)
            else self._bootstrap(source, target, x, y, spellings)
        )
        maps = self._maps(x, y, learned)
        frequent = learned[(learned < self.words).all(axis=1)]
        if _are_plenty(frequent, x):
            steps, rate = self.contrast_steps, self.contrast_rate * min(x.shape[1] / 300, 1)  # gradients grow as 1/d
            maps = refine(x[: self.words], y[: self.words], maps, frequent, steps, rate, self.temperature)
        x, y = unit(x @ maps[0]), unit(y @ maps[1])
        if self.pull:
            induced = self._induce(x[: self.pull_words], y[: self.pull_words], spellings)
            sources, targets = np.unique(np.vstack([pairs, induced]), axis=0).T
            toward_x, toward_y = _mean_by(targets, x[sources]), _mean_by(sources, y[targets])
            for vectors, (rows, partners) in ((x, toward_y), (y, toward_x)):
                vectors[rows] = unit(vectors[rows] + self.pull * partners)
        return x, y

    def _bootstrap(self, source: WordVectors, target: WordVectors, x: Floats, y: Floats, spellings: Spellings) -> Ints:
        none = np.empty((0, 2), np.int64)
        identical = np.array(
            [(row, target.row_of[word]) for row, word in enumerate(source.words) if word in target.row_of]
        )
        if len(identical) >= _FEWEST_IDENTICAL:
            log.info("auto: starting from %s identically spelled words", f"{len(identical):,}")
            learned = self._self_learn(x, y, identical, none, spellings)
            rotation = procrustes(x[learned[:, 0]], y[learned[:, 1]])
            if not has_failed(agreement(x[: self.words] @ rotation, y)):
                return learned
        log.info("auto: identical spellings give no alignment, so starting without supervision")
        return self._self_learn(x, y, VecMap(words=_UNSUPERVISED_WORDS, seed=self.seed).induce(x, y), none, spellings)

    def _self_learn(self, x: Floats, y: Floats, pairs: Ints, trusted: Ints, spellings: Spellings) -> Ints:
        """The last dictionary. `trusted` pairs stay in it throughout."""
        few_x, few_y, found = x[: self.words], y[: self.words], 0
        with progress("self-learning", "rounds") as bar:
            for _ in range(self.rounds):
                induced = self._induce(few_x @ procrustes(x[pairs[:, 0]], y[pairs[:, 1]]), few_y, spellings)
                pairs = np.vstack([trusted, induced])
                bar.update()
                if len(induced) < 1.03 * found:
                    break
                found = len(induced)
            for _ in range(2):
                maps = self._maps(x, y, pairs)
                pairs = np.vstack([trusted, self._induce(unit(few_x @ maps[0]), unit(few_y @ maps[1]), spellings)])
                bar.update()
        return pairs

    def _maps(self, x: Floats, y: Floats, pairs: Ints) -> Mapped:
        if _are_plenty(pairs, x):
            return reweighted(x[pairs[:, 0]], y[pairs[:, 1]])
        return procrustes(x[pairs[:, 0]], y[pairs[:, 1]]), np.eye(y.shape[1], dtype=np.float32)

    def _induce(self, x: Floats, y: Floats, spellings: Spellings) -> Ints:
        best = [
            side._replace(scores=side.scores + self.spelling * likeness(own, other, side.rows)).best()
            for side, (own, other) in zip(Matcher(_CANDIDATES)(x, y), (spellings, spellings[::-1]), strict=True)
        ]
        return mutual(*best)


def _are_plenty(pairs: Ints, vectors: Floats) -> bool:
    return len(pairs) >= _PAIRS_PER_DIMENSION * int(vectors.shape[1])


def _mean_by(keys: Ints, vectors: Floats) -> tuple[Ints, Floats]:
    """The distinct keys, and the mean of each one's vectors."""
    from scipy.sparse import csr_array

    distinct, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return distinct, csr_array(((1 / sizes[group]).astype(np.float32), (group, np.arange(len(keys))))) @ vectors
