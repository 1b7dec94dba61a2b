"""Why a document has its score."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.store import Index
from clesearch.search.pipeline import Pipeline
from clesearch.search.plan import QueryPlan


class Match(NamedTuple):
    query_word: str
    document_word: str | None
    """None if nothing in the document stands for the query word."""
    weight: float
    """How much one occurrence of the document word counts on the sparse side; 0 if it is no translation."""
    similarity: float | None = None
    """How alike the two are, for models that compare words by their vectors."""


class _Explained(NamedTuple):
    docid: str
    score: float
    parts: dict[str, float]
    """What each stage contributed. They add up to the score."""
    matches: list[Match]
    text: str
    language: str


class Explanation(_Explained):
    """It unpacks as `(docid, score, parts, matches, text, language)`."""

    confidence: float | None = None
    """As a hit's."""
    title: str = ""
    fields: Mapping[str, Any] = MappingProxyType({})
    page: int | None = None
    """That of the best passage, counted from 1; None for a document without pages."""


class Translation(NamedTuple):
    word: str
    """The commonest of the collection's words with one stem."""
    weight: float


def translations_of(index: Index, plan: QueryPlan) -> dict[str, list[Translation]]:
    """What each word of the query stands for, best first."""
    vocabulary = index.vocabulary
    return {
        word.text: [
            Translation(vocabulary.words[vocabulary.commonest_word[stem]], float(weight))
            for stem, weight in sorted(word.pooled.items(), key=lambda entry: -entry[1])
        ]
        for word in plan.words
    }


def word_matches(index: Index, pipeline: Pipeline, plan: QueryPlan, documents: Documents, row: int) -> list[Match]:
    """For each word of the query, the document's words that translate it, or else the most similar one."""
    numbers = np.array(list(dict.fromkeys(documents.words_of(row).tolist())), int)
    words = [index.vocabulary.words[number] for number in numbers]
    similarities = pipeline.scorer.similarities(plan, numbers) if len(numbers) else {}
    places_of = _places_of_terms(index, pipeline.field, numbers.tolist()) if plan.clauses else {}
    matches = []
    for query_word, terms in _terms_by_word(plan).items():
        weights: dict[int, float] = {}
        for term, weight in terms.items():
            for place in places_of.get(term, ()):
                weights[place] = max(weights.get(place, 0), weight)
        alike = similarities.get(query_word)
        found = sorted(weights, key=lambda place: (-weights[place], place))
        if not found and alike is not None and alike.max() > 0:
            found = [int(alike.argmax())]
        for place in found:
            similarity = None if alike is None else float(alike[place])
            matches.append(Match(query_word, words[place], weights.get(place, 0.0), similarity))
        if not found:
            matches.append(Match(query_word, None, 0.0))
    return matches


def _terms_by_word(plan: QueryPlan) -> Mapping[str, Mapping[str, float]]:
    if not plan.clauses:
        return {word: {} for word in [*plan.word_vectors, *(word.text for word in plan.words)]}
    terms_of: dict[str, dict[str, float]] = {}
    for clause in plan.clauses:
        if clause.role == "optional":
            terms_of.setdefault(clause.word, {}).update(clause.terms)
    return terms_of


def _places_of_terms(index: Index, field: str, numbers: list[int]) -> dict[str, list[int]]:
    """For each term that these words have in the engine's field, the places of those words."""
    vocabulary = index.vocabulary
    if field == index.analysis.field:
        terms = [vocabulary.stems[stem].split() for stem in vocabulary.stem_of[numbers].tolist()]
    else:
        terms = index.analyzer.terms_of_each([vocabulary.words[number] for number in numbers]) if numbers else []
    places_of: dict[str, list[int]] = {}
    for place, listed in enumerate(terms):
        for term in listed:
            places_of.setdefault(term, []).append(place)
    return places_of
