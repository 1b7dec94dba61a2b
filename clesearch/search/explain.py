"""Why a document has its score."""

from typing import NamedTuple

import numpy as np

from clesearch.arrays import unit
from clesearch.index.documents import Documents
from clesearch.index.store import Index
from clesearch.lucene.query import WeightedQuery
from clesearch.search.queries import Queries
from clesearch.search.stages import Stages


class Match(NamedTuple):
    query_word: str
    document_word: str | None
    """None if nothing in the document stands for the query word."""
    weight: float
    """How much one occurrence of the document word counts on the sparse side; 0 if it is no translation."""
    similarity: float | None = None
    """How alike the two are, for models that compare words by their vectors."""


class Explanation(NamedTuple):
    docid: str
    score: float
    parts: dict[str, float]
    """What each stage contributed. They add up to the score."""
    matches: list[Match]
    text: str
    language: str


class Translation(NamedTuple):
    word: str
    """The commonest of the collection's words with one stem."""
    weight: float


def translations_of(index: Index, stages: Stages, query: Queries) -> dict[str, list[Translation]]:
    """What each word of a single query stands for, best first."""
    vocabulary = index.vocabulary
    return {
        word.text: [
            Translation(vocabulary.words[vocabulary.commonest_word[stem]], float(weight))
            for stem, weight in sorted(word.pooled.items(), key=lambda entry: -entry[1])
        ]
        for word, _ in stages.matcher(query)[0]
    }


def word_matches(
    index: Index, stages: Stages, query: Queries, clauses: WeightedQuery, documents: Documents, row: int
) -> list[Match]:
    """For each word of a single query, the document's words that translate it, or else the most similar one."""
    vocabulary = index.vocabulary
    numbers = np.array(
        list(dict.fromkeys(documents.tokens[documents.offsets[row] : documents.offsets[row + 1]].tolist())), int
    )
    words = [vocabulary.words[number] for number in numbers]
    similarities: dict[str, list[float]] = {}
    if len(numbers) and stages.rescorer and stages.matcher(query)[0]:
        matched = [word for word, _ in stages.matcher(query)[0]]
        table = stages.rescorer.similarities(matched, numbers)[0]
        similarities = dict(zip((word.text for word in matched), table.T.tolist(), strict=True))
    elif len(numbers) and query.vocabulary and stages.aggregator:
        lexicon = index.lexicon(stages.space)
        places = np.searchsorted(lexicon.numbers, numbers)
        known = np.isin(numbers, lexicon.numbers)
        table = np.zeros((len(query.vocabulary), len(numbers)))
        table[:, known] = unit(query.vectors(stages.space)) @ lexicon.vectors[places[known]].T
        similarities = dict(zip(query.vocabulary, table.tolist(), strict=True))

    terms_of: dict[str, dict[str, float]] = {} if clauses else {word: {} for word in query.vocabulary}
    for clause in clauses:
        terms_of.setdefault(clause.word, {}).update(clause.terms)
    matches = []
    for query_word, terms in terms_of.items():
        alike = similarities.get(query_word)
        weights = [
            max((terms.get(term, 0.0) for term in vocabulary.stems[vocabulary.stem_of[number]].split()), default=0.0)
            for number in numbers
        ]
        found = sorted(np.flatnonzero(weights).tolist(), key=lambda place: -weights[place])
        if not found and alike and max(alike) > 0:
            found = [alike.index(max(alike))]
        matches += [Match(query_word, words[at], weights[at], alike[at] if alike else None) for at in found] or [
            Match(query_word, None, 0.0)
        ]
    return matches
