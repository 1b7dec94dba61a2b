"""A batch of queries as the papers split them, with what the sparse and the dense side both need."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.space.base import Space
from clesearch.support.arrays import Floats
from clesearch.text.languages import Language
from clesearch.text.words import WordSplitter


class Queries(NamedTuple):
    texts: Sequence[str]
    language: Language
    words: list[list[str]]
    """Of each query."""
    row_of: dict[str, int]
    """Each distinct word's row in `vectors`."""
    vectors: Floats
    """Zeros for the words that the space lacks."""

    @classmethod
    def of(cls, texts: Sequence[str], language: Language, split: WordSplitter, space: Space | None) -> "Queries":
        words = [split(text) for text in texts]
        distinct = list(dict.fromkeys(word for query in words for word in query))
        vectors = space.embed(language, distinct) if space else np.empty((len(distinct), 0), np.float32)
        return cls(texts, language, words, {word: row for row, word in enumerate(distinct)}, vectors)
