"""How well documents match a query's words. Each feature lies between 0 and about 1, and more is better."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.vocabulary import Vocabulary
from clesearch.search.nearness import Nearness
from clesearch.search.plan import QueryPlan
from clesearch.search.scoring.occurrences import LONGEST_WINDOW, find_occurrences
from clesearch.support.arrays import Floats, Ints
from clesearch.text.words import plain_length

SCORED = (
    "frequency", "sure_frequency", "density", "specificity", "phrase", "sentence", "passage", "title",
    "title_precision", "start", "opening", "pairs", "pair_frequency", "precision", "order", "length",
)  # fmt: skip
"""The features that a score is made of."""

_MOST_QUERY_WORDS = 200
_PHRASE, _SENTENCE = 6, 16  # words
_START, _OPENING = 6, 60  # words, after which a match counts 1/e
_ORDER_DECAY = 2
_PRIOR_WORDS = 200
_WORDS_A_MATCH = 30
_COMMON = -4.0  # a word's rarity nears 0 as the logarithm of its share of the text passes this
_LOWEST_BEST_SURENESS = 0.5


class WordReader(NamedTuple):
    vocabulary: Vocabulary
    nearness: Nearness

    def __call__(self, plan: QueryPlan, documents: Documents, rows: Ints) -> "WordFeatures":
        return WordFeatures(plan, documents, rows, self)


class WordFeatures:
    """A method a feature. Most are a mean over the query's words, weighted by their rarity in running text.

    IDF would not do: among long documents nearly every word is in most.
    """

    def __init__(self, plan: QueryPlan, documents: Documents, rows: Ints, reader: WordReader) -> None:
        words, vocabulary = plan.words, reader.vocabulary
        if len(words) > _MOST_QUERY_WORDS:
            rarest = np.argsort([word.share for word in words], kind="stable")[:_MOST_QUERY_WORDS]
            words = [words[at] for at in np.sort(rarest)]
        self._found = found = find_occurrences(words, documents, rows, vocabulary, reader.nearness)
        self.sizes, self._count = found.sizes, len(rows)
        self._words, self._text, self._lengths = words, plan.text, documents.lengths[rows]
        self._shares = np.array([word.share for word in words])
        rarity = np.logaddexp(0, _COMMON - np.log(self._shares))
        self._weights = _normalised(np.array([word.times for word in words]) * rarity)
        self._highest_idf = float(vocabulary.idf(1))
        self._relative_sizes = found.sizes * (vocabulary.documents / max(vocabulary.total_count, 1))
        self._firsts = _starts_of_runs(found.word * self._count + found.document)
        self._word, self._document = found.word[self._firsts], found.document[self._firsts]

    def frequency(self) -> Floats:
        """As in BM25, but slower to saturate, and with a phrase only where it is whole."""
        return self._mean(self._saturated(self._found.weight, k1=5, b=0.9), self._weights)

    def sure_frequency(self) -> Floats:
        """The same of related words too, whatever the document's length."""
        return self._mean(self._saturated(self._found.sureness**3, k1=2, b=0), self._weights)

    def density(self) -> Floats:
        """How much more frequent the words are here than in the collection."""
        expected = (self.sizes[self._document] + _PRIOR_WORDS) * self._shares[self._word]
        return self._mean(np.log1p(np.add.reduceat(self._found.weight, self._firsts) / expected) / 5, self._weights)

    def sure_density(self) -> Floats:
        """Sure matches for the document's length: one in a sentence says as much as ten on a page."""
        matches = np.add.reduceat(self._found.sureness**3, self._firsts)
        return self._mean(matches / (matches + self.sizes[self._document] / _WORDS_A_MATCH), self._weights)

    def specificity(self) -> Floats:
        """Sure matches with words that few documents have."""
        values = self._found.sureness**3 * self._found.idf / self._highest_idf
        return self._mean_best(values, _normalised(np.ones(len(self._words))))

    def phrase(self) -> Floats:
        """Recall within the best 6 words."""
        return self._best_window(self._found.sureness, _PHRASE)

    def sentence(self) -> Floats:
        """Recall within the best 16 words, where each word's best translation gets full marks."""
        best = np.array([word.targets.sureness.max(initial=_LOWEST_BEST_SURENESS) for word in self._words])
        return self._best_window(self._found.sureness / best[self._found.word], _SENTENCE)

    def sure_sentence(self) -> Floats:
        """The same without that favour."""
        return self._best_window(self._found.sureness, _SENTENCE)

    def passage(self) -> Floats:
        """Recall within the best 64 words."""
        return self._best_window(self._found.sureness, LONGEST_WINDOW)

    def title(self) -> Floats:
        """Recall within the title."""
        found = self._found
        return self._mean_best(found.sureness * (found.position < found.title_sizes[found.document]), self._weights)

    def title_precision(self) -> Floats:
        """How much of the title the query accounts for."""
        return self._found.title_precision

    def start(self) -> Floats:
        """Recall, fading within a few words."""
        return self._mean_best(self._found.sureness * np.exp(-self._found.position / _START), self._weights)

    def opening(self) -> Floats:
        """Recall, fading within a paragraph."""
        return self._mean_best(self._found.sureness * np.exp(-self._found.position / _OPENING), self._weights)

    def pairs(self) -> Floats:
        """Each two adjacent query words side by side in either order, or in one word."""
        return self._mean_best(self._with_next, self._pair_weights)

    def pair_frequency(self) -> Floats:
        return self._mean(self._saturated(self._with_next**2, k1=2, b=0.75), self._pair_weights)

    def precision(self) -> Floats:
        """How much of the document the query accounts for."""
        return self._found.precision

    def order(self) -> Floats:
        """Recall, damped by how far apart the two words stand, as shares of their texts."""
        found = self._found
        apart = (found.position + 0.5) / found.sizes[found.document] - (found.word + 0.5) / len(self._words)
        return self._mean_best(found.sureness * np.exp(-_ORDER_DECAY * np.abs(apart)), self._weights)

    def length(self) -> Floats:
        """The shorter of query and document over the longer."""
        length = max(plain_length(self._text), 1)
        ratio: Floats = np.minimum(self._lengths, length) / np.maximum(self._lengths, length)
        return ratio

    @cached_property
    def _pair_weights(self) -> Floats:
        """The last word has no next one. For a query of one word, a pair is that word."""
        weights = self._weights
        return weights if len(weights) == 1 else _normalised(np.append(weights[:-1] + weights[1:], 0))

    @cached_property
    def _with_next(self) -> Floats:
        """For each occurrence, the geometric mean of its sureness and that of the next query word beside it."""
        found = self._found
        if len(self._words) == 1:
            return found.sureness
        stride = int(found.place.max(initial=0)) + 3
        keys, beside = found.word * stride + found.place, np.zeros_like(found.sureness)
        first = np.searchsorted(keys, keys + (stride - 1))
        for step in range(3):
            at = np.minimum(first + step, len(keys) - 1)
            np.maximum(beside, found.sureness[at] * (np.abs(keys[at] - keys - stride) <= 1), out=beside)
        return np.sqrt(found.sureness * beside)

    def _best_window(self, values: Floats, size: int) -> Floats:
        """Windows overlap by half."""
        found, best = self._found, np.zeros(self._count)
        for shift in (0, size // 2):
            window = (found.place + shift) // size
            firsts = _starts_of_runs(found.word * (int(window.max(initial=0)) + 1) + window)
            weighted = self._weights[found.word[firsts]] * np.maximum.reduceat(values, firsts)
            np.maximum.at(best, found.document[firsts], np.bincount(window[firsts], weighted)[window[firsts]])
        return best

    def _saturated(self, counts: Floats, k1: float, b: float) -> Floats:
        frequencies = np.add.reduceat(counts, self._firsts)
        result: Floats = frequencies / (frequencies + k1 * (1 - b + b * self._relative_sizes[self._document]))
        return result

    def _mean_best(self, values: Floats, weights: Floats) -> Floats:
        return self._mean(np.maximum.reduceat(values, self._firsts), weights)

    def _mean(self, values: Floats, weights: Floats) -> Floats:
        """`values` has one for each query word and document that has it."""
        return np.bincount(self._document, weights[self._word] * values, self._count).astype(np.float64)


def _starts_of_runs(keys: Ints) -> Ints:
    is_start = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def _normalised(weights: Floats) -> Floats:
    result: Floats = weights / max(weights.sum(), 1e-9)
    return result
