"""The word of one language that lies nearest to a word of another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.centred import centre_of
from clesearch.index.store import Index
from clesearch.space.base import Space
from clesearch.space.neighbours import hubness
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.text.frequencies import frequencies
from clesearch.text.languages import Language

_CANDIDATES = 25_000
_SAMPLE = 3_000  # frequent words, for a language's centre and for hubness
_SHORTLIST = 16
_WORDS_AT_ONCE = 256
_HUBNESS, _RARITY = 0.3, 0.05
_COMMON_RANK = 100  # up to about here, a word gains nothing by being more frequent
_FOREIGN = 20  # times as frequent in the source language
_OWN_COSINE, _LONGEST_FALSE_FRIEND = 0.7, 6


class Nearest(NamedTuple):
    word: str
    cosine: float


NOTHING = Nearest("", 0)


class NearestWords:
    """Among the target's frequent words y, the best by `cos(x, y) − a·hubness(y) − b·ln rank(y)`.

    Each language's vectors are centred. Hubness is CSLS's r (Conneau et al. 2018). Likeness of spelling is left
    out, since it brings more false friends than cognates.
    """

    def __init__(self, space: Space, index: Index, target: Language) -> None:
        """`index` is one in the source language."""
        source = index.language
        self._space, self._source = space, source
        sample = unit(space.embed(source, space.vocabulary(source, _SAMPLE).words or index.vocabulary.words[:_SAMPLE]))
        self._centre = centre_of(sample)
        self._sample = unit(sample - self._centre)

        listed = space.vocabulary(target, _CANDIDATES)
        ranks = np.array(_usable(listed.words, source, target), np.int64)
        vectors = unit(listed.matrix[ranks])
        self._words = np.array(listed.words, object)[ranks]
        self._row_of = {word: row for row, word in enumerate(self._words)}
        self._vectors = unit(vectors - centre_of(vectors[:_SAMPLE]))
        self._rarity = (_RARITY * np.log(ranks + _COMMON_RANK)).astype(np.float32)
        self._hubness = np.full(len(ranks), np.nan, np.float32)  # filled in on first need

    def __call__(self, words: Sequence[str]) -> list[Nearest]:
        """`NOTHING` for a word without a vector."""
        if not len(self._words) or not len(self._sample):
            return [NOTHING] * len(words)
        found = []
        for start in range(0, len(words), _WORDS_AT_ONCE):
            found += self._nearest(words[start : start + _WORDS_AT_ONCE])
        return found

    def _nearest(self, words: Sequence[str]) -> list[Nearest]:
        vectors = self._space.embed(self._source, words)
        cosines = unit(unit(vectors) - self._centre) @ self._vectors.T
        if self._space.costly:  # an encoder cannot tell the German `Gift` from the English one
            for place, word in enumerate(words):
                if (row := self._row_of.get(word.lower())) is not None:
                    cosines[place, row] = _OWN_COSINE if len(word) <= _LONGEST_FALSE_FRIEND else 1
        size = min(_SHORTLIST, len(self._words))
        rows = np.sort(np.argpartition(self._rarity - cosines, size - 1)[:, :size])
        cosines = np.take_along_axis(cosines, rows, axis=1)
        scores = cosines - self._rarity[rows] - _HUBNESS * self._hubness_of(rows)
        return [
            Nearest(self._words[rows[place, best]], float(cosines[place, best])) if vectors[place].any() else NOTHING
            for place, best in enumerate(scores.argmax(axis=1))
        ]

    def _hubness_of(self, rows: Ints) -> Floats:
        new = np.unique(rows[np.isnan(self._hubness[rows])])
        self._hubness[new] = hubness(self._vectors[new], self._sample)
        return self._hubness[rows]


def _usable(words: Sequence[str], source: Language, target: Language) -> list[int]:
    """The places of those that are no numbers, and have not strayed into the target's list from the source language."""
    in_source, in_target = frequencies(source), frequencies(target)
    places = []
    for place, word in enumerate(words):
        is_foreign = word in in_target and in_source.get(word, 0) > _FOREIGN * in_target[word]
        if word[0].isalpha() and not any(map(str.isdigit, word)) and not is_foreign:
            places.append(place)
    return places
