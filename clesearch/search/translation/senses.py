"""What a word or phrase may stand for in the collection, whatever the rest of the query says."""

import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.store import Index
from clesearch.search.translation.spelled import Spelled, Spellings
from clesearch.space.base import Space
from clesearch.space.neighbours import nearest
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.text.languages import Language
from clesearch.text.words import is_number

_NEIGHBOURS = 48
_PHRASE_NEIGHBOURS = 6
_PHRASE_MARGIN = 0.05
_TRANSLATIONS = 16
_SHARPNESS = 1.5
_STOPWORD_FROM = 0.9  # of the best weight; a lesser one would only make the word seem common
_LOWEST_WEIGHT = 0.05
_UNRELATED, _RELATED = 0.55, 0.8  # cosines, as shares of the collection word's hubness
_REMEMBERED_WORDS = 20_000


class Near(NamedTuple):
    """A word or a phrase of the collection, near in the space."""

    stems: tuple[int, ...]
    weight: float
    cosine: float
    row: int
    """Among the vectors of the words, or of the phrases."""


class Sense(NamedTuple):
    vector: Floats
    """Centred and of length 1; zeros if the space has none."""
    best: float
    """The CSLS score of its nearest word or phrase with another stem; 0 without a vector."""
    trust: float
    """Whether that is near enough to be a translation at all, from 0 to 1."""
    near: list[Near]
    """Best first."""
    spelled: Spelled
    own_score: float
    """The CSLS score of its nearest word with its own stem; 0 if there is none."""
    floor: float


class Senses:
    """A neighbour's weight is ((s − s₄₈) / (s₁ − s₄₈))^1.5, where s₁ and s₄₈ are the best and the 48th CSLS score.

    Spaces differ widely in how cosines fall off, and this needs no temperature.
    """

    def __init__(self, index: Index, space: Space, language: Language, without: Iterable[str]) -> None:
        self.words, self.side = index.centred_words(space), index.query_side(space, language)
        self.phrases, self.handicaps = index.phrases(space), index.handicaps(space, language)
        self._vocabulary, self._space, self._language = index.vocabulary, space, language
        self._spellings = Spellings(index, "spelling" not in without)
        self._limit = 1 if "alternatives" in without else _TRANSLATIONS
        self._remembered: dict[str, Sense] = {}
        self._lock = threading.Lock()

    def look_up(self, forms: Iterable[str]) -> dict[str, Sense]:
        wanted = dict.fromkeys(forms)
        with self._lock:
            found = {form: self._remembered[form] for form in wanted if form in self._remembered}
        if new := [form for form in wanted if form not in found]:
            found.update(zip(new, self._senses(new), strict=True))
            with self._lock:
                if len(self._remembered) > _REMEMBERED_WORDS:
                    self._remembered.clear()
                self._remembered.update(found)
        return found

    def vector_of(self, near: Near) -> Floats:
        vector: Floats = (self.words if len(near.stems) == 1 else self.phrases).vectors[near.row]
        return vector

    def _senses(self, forms: Sequence[str]) -> list[Sense]:
        vectors = np.zeros((len(forms), self.words.vectors.shape[1]), np.float32)
        if len(self.words.vectors):
            embedded = self._space.embed_query_words(self._language, forms)
            known = embedded.any(axis=1)
            vectors[known] = unit(unit(embedded[known]) - self.side.centre)
        known = vectors.any(axis=1)
        word_rows, word_scores = self.side.nearest(vectors[known], _NEIGHBOURS, self.handicaps.words)
        phrase_rows, phrase_scores = nearest(
            vectors[known], self.phrases.vectors, _PHRASE_NEIGHBOURS, self.handicaps.phrases
        )
        senses, at = [], 0
        for form, vector, is_known, spelled in zip(forms, vectors, known, self._spellings.look_up(forms), strict=True):
            if is_known:
                phrases = self._whole_phrases(vector, phrase_rows[at], phrase_scores[at])
                senses.append(self._sense(form, vector, spelled, word_rows[at], word_scores[at], phrases))
                at += 1
            else:
                senses.append(Sense(vector, 0, 0, [], spelled, 0, 0))
        return senses

    def _whole_phrases(self, vector: Floats, rows: Ints, scores: Floats) -> list[Near]:
        """Those that are nearer than either of their words, with their scores for weights."""
        if not len(rows):
            return []
        words = self.phrases.words[rows][:, ::2]
        word_rows = self.words.row_of[words]
        apart = np.where(word_rows >= 0, np.vecdot(self.words.vectors[word_rows], vector), 0).max(axis=1)
        cosines = scores + self.handicaps.phrases[rows]
        return [
            Near(
                tuple(self._vocabulary.stem_of[words[at]].tolist()),
                float(scores[at]),
                float(cosines[at]),
                int(rows[at]),
            )
            for at in np.flatnonzero(cosines > apart + _PHRASE_MARGIN)
        ]

    def _sense(
        self, form: str, vector: Floats, spelled: Spelled, rows: Ints, scores: Floats, phrases: list[Near]
    ) -> Sense:
        vocabulary, numbers = self._vocabulary, self.words.numbers[rows]
        half_hubness, floor = self.side.penalty[rows], float(scores[-1])
        cosines = scores + self.handicaps.words[rows]
        # Any collection has a nearest word. It is a translation only if the query word is among its nearest too.
        mutual = (cosines / np.maximum(2 * half_hubness, 1e-3))[:_TRANSLATIONS].max()
        trust = float(np.clip((mutual - _UNRELATED) / (_RELATED - _UNRELATED), 0, 1))

        listed = zip(
            vocabulary.stem_of[numbers].tolist(), scores.tolist(), cosines.tolist(), rows.tolist(), strict=True
        )
        found = [Near((stem,), score, cosine, row) for stem, score, cosine, row in listed]
        if is_number(form):  # spaces put 1943 next to 1944, but one number never stands for another
            found = [near for near in found if not is_number(vocabulary.words[self.words.numbers[near.row]])]
        own_score = max((near.weight for near in found if near.stems[0] in spelled.own), default=0)
        # An encoder puts the same spelling first by far, even if it is only a stray foreign word, so it sets no scale.
        others = [near for near in found if near.stems[0] not in spelled.own]
        others = sorted(others + phrases, key=lambda near: -near.weight)
        best = others[0].weight if others else float(scores[0])
        kept: dict[tuple[int, ...], Near] = {}
        for near in others:
            weight = trust * max(1 - (best - near.weight) / max(best - floor, 1e-6), 0) ** _SHARPNESS
            if weight < _LOWEST_WEIGHT or len(kept) == self._limit:
                break
            if not vocabulary.is_stop_stem[near.stems[0]] or weight > _STOPWORD_FROM * trust:
                kept.setdefault(near.stems, near._replace(weight=weight))
        return Sense(vector, best, trust, list(kept.values()), spelled, own_score, floor)
