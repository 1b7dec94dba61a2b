"""A batch of queries, with what the sparse and the dense side both need of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from clesearch.arrays import Floats
from clesearch.errors import InputError
from clesearch.lucene.query import WeightedQuery
from clesearch.space.base import Space
from clesearch.text.languages import Language
from clesearch.text.words import WordSplitter, fold

Edits = Mapping[str, Mapping[str, float]]
"""By query word, the weights of some translations: 0 switches one off, and one that was not found is added."""


class Queries:
    def __init__(
        self, texts: Sequence[str], language: Language, split: WordSplitter, edits: Edits | None = None
    ) -> None:
        self.edits: dict[str, Mapping[str, float]] = {}
        for word, weights in (edits or {}).items():
            if not isinstance(weights, Mapping) or not all(
                isinstance(w, int | float) and 0 <= w <= 1 for w in weights.values()
            ):
                raise InputError(f"the translations of {word!r} must be given as {{word: weight from 0 to 1}}")
            self.edits[fold(word, language)] = weights
        self.texts = texts
        self.language = language
        self.words = [split(text) for text in texts]
        self.counts = [Counter(words) for words in self.words]
        self.vocabulary = list(dict.fromkeys(word for words in self.words for word in words))
        self.weighted: dict[object, Sequence[WeightedQuery]] = {}
        self._vectors: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def row_of(self) -> dict[str, int]:
        """A word's place in `vocabulary`."""
        return {word: row for row, word in enumerate(self.vocabulary)}

    def vectors(self, space: Space) -> Floats:
        """One row for each word of `vocabulary`; zeros for those that the space lacks."""
        if space.fingerprint not in self._vectors:
            self._vectors[space.fingerprint] = space.embed_query_words(self.language, self.vocabulary)
        return self._vectors[space.fingerprint]
