"""What a query word may mean in the collection: its weighted translations."""

import threading
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from clesearch.arrays import Flags, Floats, Ints, unit
from clesearch.index.store import Index
from clesearch.lucene.analysis import word_splitter
from clesearch.search.glossary import glossary_stems
from clesearch.search.models import Settings
from clesearch.search.queries import Queries
from clesearch.space.base import Space
from clesearch.text.languages import Language
from clesearch.text.spelling import comparable_lengths, likeness_table, sound_keys
from clesearch.text.words import is_number

_NEIGHBOURS = 48
_SHARPNESS = 1.5
_TRANSLATIONS = 16
_LOWEST_WEIGHT = 0.05
_UNRELATED, _RELATED = 0.55, 0.8  # cosines, as shares of the collection word's hubness
_SPELLINGS = 12
_LOWEST_LIKENESS = 0.5
_SHORTEST_SPELLED = 4
_COMPOUNDS = 20
_COMPOUND_SHARE = 0.5
_LOWEST_WEIGHT_IN_COMPOUND = 0.3
_SAME_LANGUAGE_SHARE = 0.3
_SHARE_BESIDE_GLOSSARY = 0.7  # lower, and a general dictionary with one sense a word does harm
_REMEMBERED_WORDS = 20_000


class QueryWord(NamedTuple):
    text: str
    vector: Floats
    """Centred and of length 1; zeros if the space has none."""
    best: float
    """The CSLS score of its nearest word with another stem; 0 without a vector."""
    trust: float
    """Whether that word is near enough to be a translation at all, from 0 to 1."""
    key: str
    """Its sound key; empty if it is too short, or too much of a code, to be matched loosely."""
    guess_share: float
    """What a match by vector or spelling is worth: less where the glossary has the word."""
    stems: Ints
    weights: Floats
    """Of `stems`, its translations."""
    pooled: dict[int, float]
    """Those and the compounds that hold them."""
    terms: dict[str, float]
    """The same, as Lucene's terms."""
    postings: int
    idf: float
    boost: float
    """Turns the IDF that Lucene takes, that of the commonest term, into `idf`."""


Matched = list[list[tuple[QueryWord, float]]]
"""For each query its distinct words, in order, with their counts."""


def known_share(words: list[tuple[QueryWord, float]]) -> float:
    """How much of a query, weighted by IDF, has vectors."""
    total = sum(count * word.idf for word, count in words)
    return sum(count * word.idf for word, count in words if word.best) / total if total else 0


class WordMatcher:
    """A word stands for itself, its glossary entries, its nearest words by CSLS, and words that are spelled alike.

    A neighbour's weight is ((s − s₄₈) / (s₁ − s₄₈))^1.5, where s₁ and s₄₈ are the best and the 48th score. Spaces
    differ widely in how cosines fall off, and this needs no temperature.
    """

    def __init__(self, index: Index, space: Space, language: Language, settings: Settings) -> None:
        self.words = index.centred_words(space)
        self.side = index.query_side(space, language)
        self._forms, self._analyzer, self._space, self._language = index.forms, index.analyzer, space, language
        self._without, self._vocabulary = settings.without, index.vocabulary
        # In the collection's own language the word itself is there, and the others are only related.
        self._share = _SAME_LANGUAGE_SHARE if language == index.language else 1.0
        self._glossary = glossary_stems(settings.glossary or (), language, index)
        self._split_translation = word_splitter(index.language)
        self._remembered: dict[str, QueryWord] = {}
        self._batches: WeakKeyDictionary[Queries, Matched] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def __call__(self, queries: Queries) -> Matched:
        if (matched := self._batches.get(queries)) is None:
            with self._lock:
                found = {word: self._remembered[word] for word in queries.vocabulary if word in self._remembered}
            found |= {
                word.text: word for word in self._match([word for word in queries.vocabulary if word not in found])
            }
            edited = found | {
                word: self._edited(found[word], edits)
                for word, edits in queries.edits.items()
                if edits and word in found
            }
            matched = [[(edited[word], float(count)) for word, count in counts.items()] for counts in queries.counts]
            with self._lock:
                if len(self._remembered) > _REMEMBERED_WORDS:
                    self._remembered.clear()
                self._remembered.update(found)
                self._batches[queries] = matched
        return matched

    def _match(self, texts: list[str]) -> list[QueryWord]:
        if not texts:
            return []
        vectors = np.zeros((len(texts), self.words.vectors.shape[1]), np.float32)
        if len(self.words.vectors):
            embedded = self._space.embed_query_words(self._language, texts)
            known = embedded.any(axis=1)
            vectors[known] = unit(unit(embedded[known]) - self.side.centre)
        known = vectors.any(axis=1)
        rows, scores = self.side.nearest(vectors[known], _NEIGHBOURS)
        neighbours = zip(rows, scores, strict=True)
        none = np.empty(0, int), np.empty(0, np.float32)
        keys = [
            key if len(key) >= _SHORTEST_SPELLED and text.isalpha() and "spelling" not in self._without else ""
            for text, key in zip(texts, sound_keys(texts), strict=True)
        ]
        spelled = self._by_spelling(set(filter(None, keys)))
        columns: tuple[Any, ...] = texts, vectors, known, keys, self._analyzer.terms_of_each(texts)
        return [
            self._word(text, vector, key, terms, spelled.get(key, {}), *(next(neighbours) if is_known else none))
            for text, vector, is_known, key, terms in zip(*columns, strict=True)
        ]

    def _word(
        self, text: str, vector: Floats, key: str, own: list[str], spelled: dict[int, float], rows: Ints, scores: Floats
    ) -> QueryWord:
        vocabulary, numbers = self._vocabulary, self.words.numbers[rows]
        near = vocabulary.stem_of[numbers]
        own_stem, given = vocabulary.stem_numbers.get(" ".join(own), -1), self._glossary.get(text, ())
        # An encoder puts the same spelling first by far, even if it is only a stray foreign word, so it sets no scale.
        others = scores[near != own_stem]
        best = float(others[0] if len(others) else scores[0] if len(scores) else 0)
        trust = self._trust(rows, scores)
        allowed = ~self.are_numbers(numbers) if is_number(text) else np.ones(len(rows), bool)
        weights = self._by_meaning(near, scores, best, trust * allowed)
        for stem, weight in spelled.items():
            weights[stem] = max(weights.get(stem, 0), weight)
        weights = {stem: weight * self._share for stem, weight in weights.items()}
        if own and own_stem >= 0:
            weights[own_stem] = 1.0
        # In the collection's own language, a glossary only adds synonyms.
        guess_share = _SHARE_BESIDE_GLOSSARY if given and self._share == 1 else 1.0
        weights = {stem: weight * guess_share for stem, weight in weights.items()} | dict.fromkeys(given, 1.0)
        # Lucene may hold it still, as part of a longer word or a stopword.
        unlisted = own if own_stem < 0 else []
        return QueryWord(text, vector, best, trust, key, guess_share, *self._pooled(weights, unlisted))

    def _edited(self, word: QueryWord, edits: Mapping[str, float]) -> QueryWord:
        """The word now means its translations and nothing else, on the dense side and in alignment too."""
        vocabulary = self._vocabulary
        given: dict[int, float] = {}
        for translation, weight in edits.items():
            for stem in map(" ".join, self._analyzer.terms_of_each(self._split_translation(translation))):
                if (number := vocabulary.stem_numbers.get(stem)) is not None:
                    given[number] = weight
        if not given:
            return word
        weights = dict(zip(word.stems.tolist(), word.weights.tolist(), strict=True)) | given
        off = {stem for stem, weight in given.items() if not weight}
        pooled = self._pooled({stem: weight for stem, weight in weights.items() if weight}, [], off)
        rows = self.words.row_of[vocabulary.commonest_word[pooled[0]]]
        vector = unit(pooled[1][rows >= 0] @ self.words.vectors[rows[rows >= 0]])
        return QueryWord(word.text, vector, float(vector.any()), 0, "", 0, *pooled)

    def without(self, word: QueryWord, stems: Collection[int]) -> QueryWord:
        """For the engine: with fewer terms, and the same IDF."""
        pooled = {stem: weight for stem, weight in word.pooled.items() if stem not in stems}
        terms = self._terms(pooled) | {term: 1.0 for term, weight in word.terms.items() if weight == 1}
        commonest = self._vocabulary.stem_frequency[list(pooled)].max()
        return word._replace(pooled=pooled, terms=terms, boost=word.idf / float(self._vocabulary.idf(commonest)))

    def _pooled(
        self, weights: dict[int, float], unlisted: list[str], off: Collection[int] = ()
    ) -> tuple[Ints, Floats, dict[int, float], dict[str, float], int, float, float]:
        """The fields of `QueryWord` from `stems` on."""
        vocabulary = self._vocabulary
        pooled = weights if "compounds" in self._without else self._with_compounds(weights)
        pooled = {stem: weight for stem, weight in pooled.items() if stem not in off} if off else pooled
        frequencies, shares = vocabulary.stem_frequency[list(pooled)], np.array(list(pooled.values()))
        together = min(frequencies @ shares / shares.max(), vocabulary.documents) if pooled else 1
        idf, commonest_idf = vocabulary.idf(np.array([together, frequencies.max(initial=1)])).tolist()
        stems, direct = np.array(list(weights), int), np.array(list(weights.values()), np.float32)
        terms = self._terms(pooled) | dict.fromkeys(unlisted, 1.0)
        return stems, direct, pooled, terms, int(frequencies.sum()), idf, idf / commonest_idf

    def _terms(self, pooled: dict[int, float]) -> dict[str, float]:
        terms: dict[str, float] = {}
        for stem, weight in pooled.items():
            for term in self._vocabulary.stems[stem].split():
                terms[term] = max(terms.get(term, 0), weight)
        return terms

    def are_numbers(self, numbers: Ints) -> Flags:
        """Of the collection's words. Spaces put 1943 next to 1944, but one number never stands for another."""
        return np.array([is_number(self._vocabulary.words[number]) for number in numbers.tolist()], bool)

    def _trust(self, rows: Ints, scores: Floats) -> float:
        """Any collection has a nearest word. It is a translation only if the query word is among its nearest too."""
        if not len(rows):
            return 0
        half_hubness = self.side.penalty[rows]
        share = ((scores + half_hubness) / np.maximum(2 * half_hubness, 1e-3))[:_TRANSLATIONS].max()
        return float(np.clip((share - _UNRELATED) / (_RELATED - _UNRELATED), 0, 1))

    def _by_meaning(self, stems: Ints, scores: Floats, best: float, factors: Floats) -> dict[int, float]:
        weights: dict[int, float] = {}
        if len(scores):
            limit = 1 if "alternatives" in self._without else _TRANSLATIONS
            shares = np.clip(1 - (best - scores) / max(best - float(scores[-1]), 1e-6), 0, 1) ** _SHARPNESS
            for stem, weight in zip(stems.tolist(), (shares * factors).tolist(), strict=True):
                if weight >= _LOWEST_WEIGHT and len(weights) < limit:
                    weights.setdefault(stem, weight)
        return weights

    def _by_spelling(self, keys: set[str]) -> dict[str, dict[int, float]]:
        """For each sound key, the stems of names and cognates, in any script, that start with the same two sounds."""
        found: dict[str, dict[int, float]] = {key: {} for key in keys}
        for start, same_start in groupby(sorted(keys), lambda key: key[:2]):
            group = list(same_start)
            shortest, longest = comparable_lengths(min(map(len, group)), max(map(len, group)), _LOWEST_LIKENESS)
            words, their_keys = self._forms.starting_with(start, shortest, longest)
            for key, alike in zip(group, likeness_table(group, their_keys, _LOWEST_LIKENESS), strict=True):
                close = np.flatnonzero(alike)
                close = close[np.argsort(-alike[close], kind="stable")[:_SPELLINGS]]
                for stem, likeness in zip(
                    self._vocabulary.stem_of[words[close]].tolist(), alike[close].tolist(), strict=True
                ):
                    found[key].setdefault(stem, likeness**2)
        return found

    def _with_compounds(self, weights: dict[int, float]) -> dict[int, float]:
        pooled, room = dict(weights), _COMPOUNDS
        for stem in sorted(weights, key=weights.__getitem__, reverse=True):
            if weights[stem] < _LOWEST_WEIGHT_IN_COMPOUND or not room:
                break
            for compound in self._forms.compounds_with(stem)[:room].tolist():
                pooled[compound] = max(pooled.get(compound, 0), _COMPOUND_SHARE * weights[stem])
                room -= 1
        return pooled
