"""How an index turns text into words, and words into stems. It is searched with the analysis that it was built with."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple, Protocol

import regex

from clesearch.index.vocabulary import STOP_MARK
from clesearch.lucene.analysis import Analyzer, japanese_segments, stopwords, word_splitter
from clesearch.lucene.query import CONTENTS, WORDS
from clesearch.text.folding import simplified
from clesearch.text.korean import without_particles
from clesearch.text.languages import Language
from clesearch.text.segments import icu_segments
from clesearch.text.spans import Span, find_spans, spelled_spans
from clesearch.text.tokens import Tokenizer, with_whole_numbers
from clesearch.text.words import written_words

PAPERS, WRITTEN = "papers", "written"

_STEMMABLE = regex.compile(r"[\p{L}\p{M}']+")
_LONGEST_UNSTEMMED_ACRONYM = 2


class Words(NamedTuple):
    """Of several chunks."""

    words: list[str]
    counts: list[int]


class Analysis(Protocol):
    field: str
    """The engine's field that has these stems as terms."""

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        """With white space between their chunks, none of which shares a word with another."""

    def split(self, chunks: Sequence[str], capitals: dict[str, int] | None = None) -> Words:
        """`capitals` gets a vote for each word: above 0 in the end means that it is written with a capital."""

    def words(self, text: str) -> list[str]: ...

    def spans(self, text: str, words: Collection[str], most: int) -> list[Span]:
        """The first `most` places of each of these words, in order. They may overlap."""

    def stems(self, words: Sequence[str]) -> list[str]:
        """For each word one term, or a few with spaces between."""


class PapersAnalysis:
    """Lower-case words without stopwords and single letters, and the terms of Pyserini's analyzer for them.

    It serves `--stemmer none`, adopted indexes and those of format 1.
    """

    field = CONTENTS

    def __init__(self, language: Language, analyzer: Analyzer) -> None:
        self._language, self._analyzer = language, analyzer
        self._split = word_splitter(language)

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        if not self._language.is_segmented_by_lucene:
            return texts
        return [" ".join(self._split.segment(text)) for text in texts]

    def split(self, chunks: Sequence[str], capitals: dict[str, int] | None = None) -> Words:
        if capitals is not None and self._language.capitalises_nouns:
            for written in chain.from_iterable(map(written_words, chunks)):
                capitals[written.lower()] += 1 if written.istitle() else -1
        return _flattened(list(map(self._split.words_of, chunks)))

    def words(self, text: str) -> list[str]:
        return self._split(text)

    def spans(self, text: str, words: Collection[str], most: int) -> list[Span]:
        return find_spans(text, words, most, lambda chunk: spelled_spans(chunk, words, self._language))

    def stems(self, words: Sequence[str]) -> list[str]:
        return [" ".join(terms) for terms in self._analyzer.terms_of_each(words)]


class WrittenAnalysis:
    """Every word, in one spelling, with one term each. The terms go into a field of their own, beside Pyserini's."""

    field = WORDS

    def __init__(self, language: Language, analyzer: Analyzer) -> None:
        self._language, self._analyzer = language, analyzer
        self._tokenizer = tokenizer(language)
        # Where only names have capitals, any word also gets one at the start of a sentence.
        self._lower_case_vote = -1 if language.capitalises_nouns else -3

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        return [with_whole_numbers(text) for text in texts]

    def split(self, chunks: Sequence[str], capitals: dict[str, int] | None = None) -> Words:
        as_written, counts = _flattened(list(map(self._tokenizer.written_words, chunks)))
        words = list(map(self._tokenizer.word, as_written))
        if capitals is not None:
            stopwords, lower_case_vote = self._tokenizer.stopwords, self._lower_case_vote
            for written, word in zip(as_written, words, strict=True):
                if word not in stopwords:
                    capitals[word] += lower_case_vote if written == word else written.istitle()
        return Words(words, counts)

    def words(self, text: str) -> list[str]:
        return [token.word for token in self._tokenizer.with_joined(text)]

    def spans(self, text: str, words: Collection[str], most: int) -> list[Span]:
        def spans_in(chunk: str) -> list[Span]:
            return [Span(token.start, token.end, token.word) for token in self._tokenizer.with_joined(chunk)]

        return find_spans(with_whole_numbers(text), words, most, spans_in)

    def stems(self, words: Sequence[str]) -> list[str]:
        fixed = [self._stem_without_analyzer(word) for word in words]
        others = [word for word, stem in zip(words, fixed, strict=True) if stem is None]
        terms_of = dict(zip(others, self._analyzer.terms_of_each(others), strict=True))
        stems = []
        for word, stem in zip(words, fixed, strict=True):
            if stem is None:  # the analyzer may drop a word or take it apart, and the word is then its own stem
                stem = terms_of[word][0] if len(terms_of[word]) == 1 else word.lower()
            stems.append(stem)
        return stems

    def _stem_without_analyzer(self, word: str) -> str | None:
        stop = self._tokenizer.stopwords
        if word in stop:
            return STOP_MARK + word
        if word.isupper() and (word.lower() in stop or 1 < len(word) <= _LONGEST_UNSTEMMED_ACRONYM):
            return word
        if not word.isalpha() and not _STEMMABLE.fullmatch(word):  # a number or a code
            return word
        if self._language.code == "zh":
            return simplified(word.lower())
        return without_particles(word.lower()) if self._language.code == "ko" else None


def _flattened(by_chunk: list[list[str]]) -> Words:
    return Words(list(chain.from_iterable(by_chunk)), list(map(len, by_chunk)))


def make_analysis(name: str, language: Language, analyzer: Analyzer) -> Analysis:
    return WrittenAnalysis(language, analyzer) if name == WRITTEN else PapersAnalysis(language, analyzer)


def analysis_for(stemmer: str) -> str:
    """Of a new index of our own."""
    return WRITTEN if stemmer == "default" else PAPERS


@cache
def tokenizer(language: Language) -> Tokenizer:
    """Lucene's dictionary knows Japanese inflections, where ICU's would cut them off at random."""
    segment = japanese_segments if language.code == "ja" else icu_segments
    return Tokenizer(language, stopwords(language), segment)
