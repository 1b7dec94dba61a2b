"""Probabilistic structured queries (Darwish and Oard 2003): a word's translations pool their frequencies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.vocabulary import Vocabulary
from clesearch.lucene.query import Clause
from clesearch.search.plan import Edits, QueryPlan, QueryWord
from clesearch.search.translation.matcher import WordMatcher
from clesearch.support.arrays import Floats, unit

POSTINGS = 450_000
_KEPT_SHARE = 0.4
_NEAR_BEST = 0.9


class _Optional(NamedTuple):
    worth: float
    """For each posting."""
    word: int
    stem: int


class WeightedPlanner:
    def __init__(
        self,
        matcher: WordMatcher,
        vocabulary: Vocabulary,
        exact: bool,
        whitening: Floats | None = None,
        has_clauses: bool = True,
    ) -> None:
        """With `whitening`, a plan has a vector."""
        self._matcher, self._vocabulary, self._exact = matcher, vocabulary, exact
        self._whitening, self._has_clauses = whitening, has_clauses

    def __call__(self, texts: Sequence[str], edits: Edits) -> list[QueryPlan]:
        plans = []
        for text, words in zip(texts, self._matcher(texts, edits), strict=True):
            clauses = list(map(self._clause, words, self._affordable(words))) if self._has_clauses else []
            plans.append(QueryPlan(text, clauses, self._vector(words), words))
        return plans

    def _vector(self, words: Sequence[QueryWord]) -> Floats | None:
        """Centred word vectors weighted by the IDF of their translations, then whitened as the documents are."""
        if self._whitening is None:
            return None
        total = np.zeros(len(self._whitening), np.float32)
        for word in words:
            total += np.float32(word.times * word.idf) * word.vector
        return unit(np.vecdot(total, self._whitening)) if total.any() else None  # the matrix is symmetric

    def _clause(self, word: QueryWord, pooled: Mapping[int, float]) -> Clause:
        """The boost turns the IDF that Lucene takes, that of the commonest term, into the word's own."""
        terms: dict[str, float] = {}
        for stem, weight in pooled.items():
            for term in self._vocabulary.stems[stem].split():
                terms[term] = max(terms.get(term, 0), weight)
        commonest = self._vocabulary.stem_frequency[list(pooled)].max(initial=1)
        boost = word.idf / float(self._vocabulary.idf(commonest))
        return Clause(word.text, terms | dict.fromkeys(word.unlisted, 1.0), word.times * boost)

    def _affordable(self, words: Sequence[QueryWord]) -> list[Mapping[int, float]]:
        """An engine's time goes to frequent translations of little weight.

        Unless `exact`, a query that would read more than `POSTINGS` does without those that are worth least for their
        cost. Each word keeps its best translations.
        """
        frequency = self._vocabulary.stem_frequency
        postings = int(frequency[[stem for word in words for stem in word.pooled]].sum())
        excess = postings - max(POSTINGS, _KEPT_SHARE * postings)
        if self._exact or excess <= 0:
            return [word.pooled for word in words]
        optional = []
        for place, word in enumerate(words):
            lowest_kept = _NEAR_BEST * max(word.pooled.values(), default=0)
            for stem, weight in word.pooled.items():
                if weight < lowest_kept:
                    optional.append(_Optional(weight * word.idf / int(frequency[stem]), place, stem))
        kept = [dict(word.pooled) for word in words]
        for dropped in sorted(optional):
            if excess > 0:
                del kept[dropped.word][dropped.stem]
                excess -= int(frequency[dropped.stem])
        return list(kept)
