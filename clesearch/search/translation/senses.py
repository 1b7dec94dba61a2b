"""What a word or phrase may stand for in the collection, whatever the rest of the query says."""

import threading
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.store import Index
from clesearch.search.nearness import Nearness
from clesearch.search.targets import NO_TARGETS
from clesearch.search.translation.neighbours import Near, Neighbours
from clesearch.search.translation.spelled import Spelled, Spellings
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, unit
from clesearch.text.languages import Language

_REMEMBERED_WORDS = 20_000
_AT_ONCE = 2_000
_NOTHING_NEAR = Near(NO_TARGETS, np.empty(0, int), 0, 0, 0)


class Sense(NamedTuple):
    vector: Floats
    """Centred and of length 1; zeros if the space has none."""
    near: Near
    spelled: Spelled


class Senses:
    def __init__(
        self, index: Index, space: Space, language: Language, nearness: Nearness, without: Collection[str]
    ) -> None:
        self.neighbours = Neighbours(index, space, language, nearness, "alternatives" not in without)
        self._spellings = Spellings(index, "spelling" not in without)
        self._centre, self._space, self._language = index.query_side(space, language).centre, space, language
        self._words = index.centred_words(space)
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

    def _senses(self, forms: Sequence[str]) -> list[Sense]:
        vectors = np.zeros((len(forms), self._words.vectors.shape[1]), np.float32)
        if len(self._words.vectors):
            embedded = self._space.embed(self._language, forms)
            is_known = embedded.any(axis=1)
            vectors[is_known] = unit(unit(embedded[is_known]) - self._centre)
        spelled, near = self._spellings.look_up(forms), [_NOTHING_NEAR] * len(forms)
        known = np.flatnonzero(vectors.any(axis=1)).tolist()
        for start in range(0, len(known), _AT_ONCE):
            some = known[start : start + _AT_ONCE]
            found = self.neighbours.of([forms[at] for at in some], vectors[some], [spelled[at] for at in some])
            for at, each in zip(some, found, strict=True):
                near[at] = each
        return list(map(Sense, vectors, near, spelled))
