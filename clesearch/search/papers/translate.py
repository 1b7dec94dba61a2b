"""The papers' translators: from queries to weighted queries."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np

from clesearch.index.store import Index
from clesearch.lucene.query import Clause, WeightedQuery
from clesearch.search.papers.queries import Queries
from clesearch.space.base import Space
from clesearch.space.neighbours import nearest
from clesearch.support.arrays import Floats, Ints, unit


class Translator(Protocol):
    def __call__(self, queries: Queries) -> list[WeightedQuery]: ...


def bag_of_terms(terms: Iterable[str]) -> WeightedQuery:
    return [Clause(term, {term: 1.0}, count) for term, count in Counter(terms).items()]


class Untranslated:
    """The query's own words. In the collection's language this is Pyserini's query, term for term."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def __call__(self, queries: Queries) -> list[WeightedQuery]:
        texts = queries.texts if queries.language == self._index.language else map(" ".join, queries.words)
        return [bag_of_terms(self._index.analyzer.terms(text)) for text in texts]


class Translated:
    """MT-IR: whole queries are translated by `translate`, and searched as if written in the collection's language."""

    def __init__(self, index: Index, translate: Callable[[Sequence[str]], list[str]]) -> None:
        self._analyzer = index.analyzer
        self._translate = translate

    def __call__(self, queries: Queries) -> list[WeightedQuery]:
        # A model would invent something for a query of nothing but stopwords.
        texts = [text if words else "" for text, words in zip(queries.texts, queries.words, strict=True)]
        return [bag_of_terms(self._analyzer.terms(text)) for text in self._translate(texts)]


class NearestWord:
    """TbT-QT (Litschko et al. 2018): each word becomes its nearest by cosine, and one without a vector stays."""

    def __init__(self, index: Index, space: Space, candidates: str, rule: str) -> None:
        self._analyzer = index.analyzer
        self._numbers: Ints
        self._capitalised: set[str] = set()
        if candidates == "space":
            vocabulary = space.vocabulary(index.language)
            self._words, self._numbers = vocabulary.words, np.arange(len(vocabulary))
            self._keys = unit(vocabulary.matrix) if rule == "cosine" else vocabulary.matrix
        else:
            lexicon = index.lexicon(space)
            self._words, self._numbers = index.vocabulary.words, lexicon.numbers
            self._keys = lexicon.vectors if rule == "cosine" else lexicon.vectors * lexicon.lengths[:, None]
            if space.costly:  # encoded with a capital, these would no longer be nearest to themselves in a query
                encoded = lexicon.numbers[index.vocabulary.is_capitalised[lexicon.numbers]]
                self._capitalised = {self._words[number] for number in encoded.tolist()}

    def __call__(self, queries: Queries) -> list[WeightedQuery]:
        rows = nearest_rows(queries.vectors, self._keys).tolist()
        translations = [
            word if row < 0 or word in self._capitalised else self._words[self._numbers[row]]
            for word, row in zip(queries.row_of, rows, strict=True)
        ]
        terms = dict(zip(queries.row_of, self._analyzer.terms_of_each(translations), strict=True))
        return [
            [Clause(word, {term: 1.0}, count) for word, count in Counter(words).items() for term in terms[word]]
            for words in queries.words
        ]


def nearest_rows(vectors: Floats, keys: Floats) -> Ints:
    """The key with the highest inner product with each vector; -1 for a zero vector."""
    rows = np.full(len(vectors), -1)
    if len(keys) and (known := vectors.any(axis=1)).any():
        rows[known] = nearest(unit(vectors[known]), keys, 1)[0][:, 0]
    return rows
