"""Probabilistic structured queries (Darwish and Oard 2003): a word's translations pool their frequencies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.vocabulary import Vocabulary
from clesearch.lucene.query import Clause
from clesearch.search.plan import Edits, QueryPlan, QueryWord
from clesearch.search.translation.matcher import WordMatcher
from clesearch.support.arrays import Floats, unit

POSTINGS = 350_000
_TERMS, _FEWEST_A_WORD = 200, 15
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
        is_rescored: bool = False,
    ) -> None:
        """With `whitening`, a plan has a vector. If it `is_rescored`, the engine need only find candidates."""
        self._matcher, self._vocabulary, self._exact = matcher, vocabulary, exact
        self._whitening, self._has_clauses, self._is_rescored = whitening, has_clauses, is_rescored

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
        """An engine's time goes to looking up each term, and to frequent translations of little weight.

        Unless `exact`, the words of a rescored query share `_TERMS`, and one that would read more than `POSTINGS` does
        without those that are worth least for their cost. Each word keeps its best translations.
        """
        if self._exact or not words:
            return [word.pooled for word in words]
        each, frequency = max(_TERMS // len(words), _FEWEST_A_WORD), self._vocabulary.stem_frequency
        kept = [_heaviest(word.pooled, each) if self._is_rescored else dict(word.pooled) for word in words]
        postings = int(frequency[[stem for pooled in kept for stem in pooled]].sum())
        excess = postings - max(POSTINGS, _KEPT_SHARE * postings)
        if excess <= 0:
            return list(kept)
        optional = []
        for place, word in enumerate(words):
            lowest_kept = _NEAR_BEST * max(word.pooled.values(), default=0)
            for stem, weight in kept[place].items():
                if weight < lowest_kept:
                    optional.append(_Optional(weight * word.idf / int(frequency[stem]), place, stem))
        for dropped in sorted(optional):
            if excess > 0:
                del kept[dropped.word][dropped.stem]
                excess -= int(frequency[dropped.stem])
        return list(kept)


def _heaviest(pooled: Mapping[int, float], count: int) -> dict[int, float]:
    """With any further ones that are nearly as good as the best."""
    weights = sorted(pooled.values(), reverse=True)
    if len(weights) <= count:
        return dict(pooled)
    lowest_kept = _NEAR_BEST * weights[0]
    return {stem: weight for stem, weight in pooled.items() if weight > weights[count] or weight >= lowest_kept}
