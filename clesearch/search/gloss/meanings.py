"""What single words of one language mean in another."""

import threading
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from clesearch.index.analysis import tokenizer
from clesearch.index.store import Index
from clesearch.search.gloss.function_words import function_words, negations
from clesearch.search.gloss.nearest import Nearest, NearestWords
from clesearch.space.base import Space
from clesearch.text.compounds import parts_in_language, writes_compounds
from clesearch.text.frequencies import frequencies
from clesearch.text.languages import Language
from clesearch.text.words import fold

CACHED_WORDS = 50_000
_SURE, _SURE_OF_RARE, _VERY_SURE = 0.35, 0.5, 0.6  # cosines
_RARE, _IN_USE = 1e-6, 3e-7  # shares of running text
_SHORTEST_COMPOUND = 8
_PARTS_MARGIN = 0.05


class Written(NamedTuple):
    form: str
    may_be_name: bool = False


class Meanings:
    """It may be shared between threads."""

    def __init__(self, space: Space, index: Index, target: Language) -> None:
        """`index` is one in the source language."""
        self._source = source = index.language
        self._in_source, self._in_target = frequencies(source), frequencies(target)
        self._nearest = NearestWords(space, index, target)
        self._function_words, self._negations = function_words(source, target), negations(target)
        self._cache: dict[Written, str | None] = {}  # the one used last comes last
        self._lock = threading.Lock()

    def __call__(self, words: Iterable[Written]) -> dict[Written, str | None]:
        """None for a word whose meaning is doubtful."""
        distinct = list(dict.fromkeys(words))
        with self._lock:
            found = {word: self._cache.pop(word) for word in distinct if word in self._cache}
            found |= self._look_up([word for word in distinct if word not in found])
            self._cache |= found
            for word in list(islice(self._cache, max(0, len(self._cache) - CACHED_WORDS))):
                del self._cache[word]
        return found

    def _look_up(self, words: Sequence[Written]) -> dict[Written, str | None]:
        found: dict[Written, str | None] = {}
        parts = {}
        for word in words:
            is_acronym = len(word.form) > 1 and word.form.isupper() and word.may_be_name
            if any(map(str.isdigit, word.form)):
                found[word] = word.form
            elif not is_acronym and (meaning := self._function_words.get(fold(word.form, self._source))):
                found[word] = meaning
            else:
                parts[word] = self._parts(word.form)
        forms = list({form: None for word, its_parts in parts.items() for form in [word.form, *its_parts]})
        nearest = dict(zip(forms, self._nearest(forms), strict=True))
        for word, its_parts in parts.items():
            found[word] = self._choose(word, nearest[word.form], [nearest[part] for part in its_parts])
        return found

    def _parts(self, form: str) -> list[str]:
        if not writes_compounds(self._source) or len(form) < _SHORTEST_COMPOUND:
            return []
        parts = parts_in_language(form, self._source, tokenizer(self._source).stopwords)
        return [part.capitalize() for part in parts] if form.istitle() else parts

    def _choose(self, word: Written, whole: Nearest, parts: Sequence[Nearest]) -> str | None:
        is_name = self._may_be_name(word)
        weakest = min((part.cosine for part in parts), default=0)
        if weakest >= max(whole.cosine + _PARTS_MARGIN, _VERY_SURE if is_name else _SURE):
            return " ".join(dict.fromkeys(part.word for part in parts))
        if is_name or whole.word in self._negations:  # a negation that is not there is worse than another wrong word
            lowest = _VERY_SURE
        elif self._in_source and self._in_source.get(word.form.casefold(), 0) < _RARE:
            lowest = _SURE_OF_RARE  # its vector is often no more than that of its letters
        else:
            lowest = _SURE
        return whole.word if whole.cosine >= lowest else None

    def _may_be_name(self, word: Written) -> bool:
        """Where its capital tells nothing, a name shows by being used in the target language too."""
        return word.may_be_name or (word.form.istitle() and self._in_target.get(word.form.casefold(), 0) >= _IN_USE)
