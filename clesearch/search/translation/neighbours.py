"""The words and phrases of the collection that lie near some vectors, and what each is worth as a translation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.store import Index
from clesearch.search.nearness import Nearness
from clesearch.search.targets import NO_STEM, Targets
from clesearch.search.translation.spelled import Spelled
from clesearch.space.base import Space
from clesearch.space.neighbours import nearest
from clesearch.support.arrays import Flags, Floats, Ints
from clesearch.text.languages import Language
from clesearch.text.words import digits_of

_NEIGHBOURS = 64
_FLOOR_RANK = 48
_PHRASE_NEIGHBOURS = 6
_PHRASE_MARGIN = 0.05
_TRANSLATIONS = 16
_SHARPNESS = 2
_LOWEST_WEIGHT = 0.05
_STOPWORD_FROM = 0.9  # of the best weight; a lesser one would only make the word seem common
_UNRELATED, _RELATED = 0.55, 0.8  # cosines, as shares of the collection word's hubness


class Near(NamedTuple):
    targets: Targets
    """Best first, apart from the word's own spelling."""
    rows: Ints
    """Those of the first targets, which have a weight, among the vectors of the words or of the phrases."""
    best: float
    """The score of the first."""
    own: float
    """That of its nearest word with its own stem; 0 if there is none."""
    floor: float
    """That at which weights reach 0."""
    ceiling: float = 1
    """By which the sureness was divided, so that none is over 1."""


class _Table(NamedTuple):
    """A line of neighbours for each vector."""

    rows: Ints
    words: Ints
    stems: Ints
    seconds: Ints
    scores: Floats
    cosines: Floats


class Neighbours:
    """A neighbour's score s is its cosine less its handicap, and its weight ((s − s₄₈) / (s₁ − s₄₈))².

    Spaces differ widely in how cosines fall off, and this needs no temperature.
    """

    def __init__(
        self, index: Index, space: Space, language: Language, nearness: Nearness, has_alternatives: bool
    ) -> None:
        self._words, self._side = index.centred_words(space), index.query_side(space, language)
        self._phrases, self._handicaps = index.phrases(space), index.handicaps(space, language)
        self._vocabulary, self._nearness, self._has_alternatives = index.vocabulary, nearness, has_alternatives

    def of(self, forms: Sequence[str], vectors: Floats, spelled: Sequence[Spelled]) -> list[Near]:
        words = self._near_words(vectors)
        floor, trust = words.scores[:, :_FLOOR_RANK][:, -1:], self._trust(words)
        both = _Table._make(map(np.hstack, zip(words, self._near_phrases(vectors), strict=True)))
        order = np.argsort(-both.scores, axis=1, kind="stable")
        near = _Table._make(np.take_along_axis(column, order, axis=1) for column in both)

        # An encoder puts the same spelling first by far, even a stray foreign word, so that sets no scale.
        is_own = _is_own(near, spelled)
        is_kept = ~is_own & np.isfinite(near.scores) & _is_first_of_its_stems(near) & ~self._other_numbers(near, forms)
        if not self._has_alternatives:
            is_kept &= np.cumsum(is_kept, axis=1) == 1
        first = is_kept.argmax(axis=1)[:, None]
        best = np.take_along_axis(near.scores, first, axis=1)
        shares = np.clip(1 - (best - near.scores) / np.maximum(best - floor, 1e-6), 0, 1) ** _SHARPNESS
        is_kept &= ~self._vocabulary.is_stop_stem[near.stems] | (shares > _STOPWORD_FROM)
        sureness = self._nearness.sureness(near.scores)
        ceiling = np.maximum(np.take_along_axis(sureness, first, axis=1), 1)
        sureness /= ceiling
        weights = trust * shares * is_kept
        weights[(weights < _LOWEST_WEIGHT) | (np.cumsum(is_kept, axis=1) > _TRANSLATIONS)] = 0
        is_kept &= (weights > 0) | (sureness > 0)
        own = np.where(is_own, near.scores, 0).max(axis=1)

        found = []
        for line, kept in enumerate(is_kept):
            columns = near.stems, near.seconds, near.words, weights, sureness
            targets = Targets(*(column[line, kept] for column in columns))
            scores = float(best[line, 0]), float(own[line]), float(floor[line, 0]), float(ceiling[line, 0])
            found.append(Near(targets, near.rows[line, weights[line] > 0], *scores))
        return found

    def vectors_of(self, near: Near) -> Floats:
        """Of those that have a weight."""
        is_word = near.targets.second[: len(near.rows)] == NO_STEM
        vectors = np.empty((len(near.rows), self._words.vectors.shape[1]), np.float32)
        vectors[is_word] = self._words.vectors[near.rows[is_word]]
        vectors[~is_word] = self._phrases.vectors[near.rows[~is_word]]
        return vectors

    def _near_words(self, vectors: Floats) -> _Table:
        rows, scores = self._side.nearest(vectors, _NEIGHBOURS, self._handicaps.words)
        words, cosines = self._words.numbers[rows], scores + self._handicaps.words[rows]
        return _Table(rows, words, self._vocabulary.stem_of[words], np.full(rows.shape, NO_STEM), scores, cosines)

    def _near_phrases(self, vectors: Floats) -> _Table:
        """One that is no nearer than one of its words scores −∞."""
        rows, scores = nearest(vectors, self._phrases.vectors, _PHRASE_NEIGHBOURS, self._handicaps.phrases)
        words, cosines = self._phrases.words[rows][..., ::2], scores + self._handicaps.phrases[rows]
        word_rows, stems = self._words.row_of[words], self._vocabulary.stem_of[words]
        apart = np.where(word_rows >= 0, np.vecdot(self._words.vectors[word_rows], vectors[:, None, None]), 0)
        scores = np.where(cosines > apart.max(axis=2) + _PHRASE_MARGIN, scores, -np.inf)
        return _Table(rows, words[..., 0], stems[..., 0], stems[..., 1], scores, cosines)

    def _trust(self, words: _Table) -> Floats:
        """Any collection has a nearest word. It is a translation only if the query word is among its nearest too."""
        mutual = words.cosines / np.maximum(2 * self._side.penalty[words.rows], 1e-3)
        best = mutual[:, :_TRANSLATIONS].max(axis=1, keepdims=True)
        trust: Floats = np.clip((best - _UNRELATED) / (_RELATED - _UNRELATED), 0, 1)
        return trust

    def _other_numbers(self, near: _Table, forms: Sequence[str]) -> Flags:
        """Spaces put 1943 next to 1944, and E15 next to E24, but one number or code never stands for another."""
        flags, words, stems = np.zeros(near.words.shape, bool), self._vocabulary.words, self._vocabulary.stems
        for line, form in enumerate(forms):
            if digits := digits_of(form):
                for place, (word, second) in enumerate(zip(near.words[line], near.seconds[line], strict=True)):
                    text = words[word] if second == NO_STEM else words[word] + stems[second]
                    flags[line, place] = digits_of(text) not in ("", digits)
        return flags


def _is_own(near: _Table, spelled: Sequence[Spelled]) -> Flags:
    flags = np.zeros(near.stems.shape, bool)
    for line, found in enumerate(spelled):
        for stem in found.own:
            flags[line] |= near.stems[line] == stem
    flags &= near.seconds == NO_STEM
    return flags


def _is_first_of_its_stems(near: _Table) -> Flags:
    keys = near.stems.astype(np.int64) << 32 | (near.seconds + 1)
    order = np.argsort(keys, axis=1, kind="stable")
    flags = np.empty(keys.shape, bool)
    np.put_along_axis(flags, order, np.diff(np.take_along_axis(keys, order, axis=1), axis=1, prepend=-1) > 0, axis=1)
    return flags
