"""What a word matches in the collection by its letters alone."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from clesearch.index.store import Index
from clesearch.index.vocabulary import STOP_MARK
from clesearch.text.folding import bare
from clesearch.text.spelling import comparable_lengths, likeness_table, sound_keys

_SPELLINGS = 12
_LOWEST_LIKENESS = 0.5
_SHORTEST_SPELLED = 4
_BESIDE_THE_EXACT_WORD = 0.5


class Spelled(NamedTuple):
    stem: str
    """What the collection's analysis makes of the word, whether or not it occurs."""
    word: int | None
    """The collection's word with these very letters."""
    own: dict[int, float]
    """Its stem, and those of the words that differ in accents or capitals alone."""
    alike: dict[int, float]
    """The likeness of names and cognates, in any script, that start with the same two sounds."""


class Spellings:
    def __init__(self, index: Index, loosely: bool) -> None:
        self._analysis, self._vocabulary, self._forms = index.analysis, index.vocabulary, index.forms
        self._loosely = loosely

    def look_up(self, forms: Sequence[str]) -> list[Spelled]:
        split = [self._analysis.words(form) for form in forms]
        words = [found[0] if len(found) == 1 else form.lower() for form, found in zip(forms, split, strict=True)]
        keys = sound_keys(words)
        loose = [
            key if self._loosely and len(key) >= _SHORTEST_SPELLED and word.isalpha() and not _is_syllabic(word) else ""
            for word, key in zip(words, keys, strict=True)
        ]
        alike = self._alike(set(filter(None, loose)))
        spelled = []
        for word, stem, key, loose_key in zip(words, self._analysis.stems(words), keys, loose, strict=True):
            exact, own = self._own(word, stem, key)
            spelled.append(Spelled(stem, exact, own, alike.get(loose_key, {})))
        return spelled

    def _own(self, word: str, stem: str, key: str) -> tuple[int | None, dict[int, float]]:
        vocabulary, folded = self._vocabulary, bare(word)
        variants = [number for number in self._forms.with_key(key) if bare(vocabulary.words[number]) == folded]
        exact = next((number for number in variants if vocabulary.words[number] == word), None)
        own: dict[int, float] = {}
        for number in variants:
            is_same = exact is not None and vocabulary.words[number].lower() == word.lower()
            is_meant = exact is None or (is_same and not vocabulary.is_stopword[exact])
            weight = 1.0 if is_meant else _BESIDE_THE_EXACT_WORD
            if not vocabulary.is_stopword[number] or (exact is None and not word.isupper()):
                own.setdefault(int(vocabulary.stem_of[number]), weight)
        if stem and stem in vocabulary.stem_numbers:
            own[vocabulary.stem_numbers[stem]] = 1.0
        return exact, own

    def _alike(self, keys: set[str]) -> dict[str, dict[int, float]]:
        found: dict[str, dict[int, float]] = {key: {} for key in keys}
        stem_of, stems = self._vocabulary.stem_of, self._vocabulary.stems
        for start, same_start in groupby(sorted(keys), lambda key: key[:2]):
            group = list(same_start)
            shortest, longest = comparable_lengths(min(map(len, group)), max(map(len, group)), _LOWEST_LIKENESS)
            words, their_keys = self._forms.starting_with(start, shortest, longest)
            for key, alike in zip(group, likeness_table(group, their_keys, _LOWEST_LIKENESS), strict=True):
                close = np.flatnonzero(alike)
                close = close[np.argsort(-alike[close], kind="stable")[:_SPELLINGS]]
                for stem, likeness in zip(stem_of[words[close]].tolist(), alike[close].tolist(), strict=True):
                    if not stems[stem].startswith(STOP_MARK):
                        found[key].setdefault(stem, likeness)
        return found


def _is_syllabic(word: str) -> bool:
    """A Chinese word shares its reading with many others."""
    return "\u3400" <= word[0] <= "\u9fff"
