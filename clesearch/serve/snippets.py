"""Finding matched words in a text, and the stretch of it that has most."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from clesearch.serve.schema import Segment, Snippet
from clesearch.text.languages import Language
from clesearch.text.words import WordSplitter, fold, normalise

LENGTH = 280
SCANNED = 200_000
"""Matches are looked for in this many characters of a document."""
_PLACES = 2_000  # tried for a snippet, shared among the words
_PLACES_IN_DOCUMENT = 50_000
_SLACK = 30  # how far a cut may move to reach a space
_CONTEXT = 8  # enough for the longest elided word, as in quelqu'un

_WORD_CHARACTER = regex.compile(r"\w")
_LATIN = regex.compile(r"[\p{Latin}\d]")
_MARKS = regex.compile(r"[\p{M}\u200d]*")
_GRAPHEME = regex.compile(r"\X")
_FLAG_HALVES = "".join(map(chr, range(0x1F1E6, 0x1F200)))

Meanings = Mapping[str, Mapping[str, float]]
"""For each document word, best first, the query words that it stands for, with weights."""


class _Span(NamedTuple):
    start: int
    end: int
    word: str


def snippet(text: str, meanings: Meanings, language: Language) -> Snippet:
    head = _head(text)
    spans = _find(head, meanings, language, _PLACES) if len(head) > LENGTH else []
    start, end = _widened(head, *_densest(spans, meanings))
    segments = _segments(head[start:end], meanings, language, _PLACES)
    return Snippet(segments=segments, cut_before=start > 0, cut_after=end < len(head) or len(text) > SCANNED)


def marked(text: str, words: Collection[str], language: Language) -> list[Segment]:
    """The whole text."""
    segments = _segments(_head(text), [fold(word, language) for word in words], language, _PLACES_IN_DOCUMENT)
    return segments + ([Segment(text=text[_limit(text) :], matched=False)] if len(text) > SCANNED else [])


def _limit(text: str) -> int:
    return _grapheme_start(text, SCANNED) if len(text) > SCANNED else len(text)


def _head(text: str) -> str:
    """In the form that `fold` leaves as long as it is, so that a place in one is the same place in the other."""
    return normalise(text[: _limit(text)].replace("\u00ad", ""))


def _find(text: str, words: Collection[str], language: Language, places: int) -> list[_Span]:
    folded, split = fold(text, language), WordSplitter(language, frozenset(), str.split)

    def is_whole(start: int, end: int, word: str) -> bool:
        before, after = folded[start - 1 : start] if start else "", folded[end : end + 1]
        if not language.has_spaces:
            return not any(_LATIN.match(a) and _LATIN.match(b) for a, b in ((before, word[0]), (word[-1], after)))
        if _WORD_CHARACTER.match(before) or _WORD_CHARACTER.match(after):
            return False
        return word in split(folded[max(0, start - _CONTEXT) : end + _CONTEXT])  # 3 is no word of 3.5

    def spans_of(word: str) -> Iterator[_Span]:
        start = -1
        for _ in range(max(10, places // len(words))):
            if (start := folded.find(word, start + 1)) < 0:
                return
            if is_whole(start, end := start + len(word), word):
                yield _Span(_after_marks(text, start), _after_marks(text, end), word)

    return sorted(span for word in list(words)[:places] if word for span in spans_of(word))


def _after_marks(text: str, place: int) -> int:
    """An accent or an emoji's selector stays with the character before it."""
    marks = _MARKS.match(text, place, place + _SLACK)
    return marks.end() if marks else place


def _densest(spans: Sequence[_Span], meanings: Meanings) -> tuple[int, int]:
    """The run of spans that fits a snippet and covers most of the query; among equals, that with most matches."""
    best, found, first = (0.0, 0.0), (0, 0), 0
    weights: Counter[str] = Counter()
    for last, span in enumerate(spans):
        weights.update(meanings[span.word])
        while first < last and span.end - spans[first].start > LENGTH - 2 * _SLACK:
            weights.subtract(meanings[spans[first].word])
            first += 1
        worth = round(sum(min(weight, 1) for weight in weights.values()), 6), round(weights.total(), 6)
        if worth > best:
            best, found = worth, (spans[first].start, span.end)
    return found


def _widened(text: str, first: int, last: int) -> tuple[int, int]:
    """Around `text[first:last]`, cut between words if possible, and else between graphemes."""
    start = max(0, min(first - max(0, LENGTH - (last - first)) // 2, len(text) - LENGTH))
    end = max(start + LENGTH, last)
    if start:
        spaces = [place for place in range(start - 1, min(start + _SLACK, first)) if text[place].isspace()]
        start = spaces[0] + 1 if spaces else _grapheme_start(text, start)
    if end >= len(text):
        return start, len(text)
    spaces = [place for place in range(max(end - _SLACK, last), end + 1) if text[place].isspace()]
    return start, spaces[-1] if spaces else _grapheme_start(text, end)


def _grapheme_start(text: str, place: int) -> int:
    # The halves of flags pair up from the start of their run.
    origin = len(text[: max(0, place - _SLACK)].rstrip(_FLAG_HALVES))
    *_, last = _GRAPHEME.finditer(text, origin, place + 1)
    return last.start()


def _segments(text: str, words: Collection[str], language: Language, places: int) -> list[Segment]:
    segments: list[Segment] = []
    done = 0
    for start, end, word in _find(text, words, language, places):
        if start < done:  # Chinese words are overlapping pairs of characters
            segments[-1].text += text[done:end]
            segments[-1].words += [word] * (word not in segments[-1].words)
        else:
            segments += [Segment(text=text[done:start], matched=False)] * (start > done)
            segments.append(Segment(text=text[start:end], matched=True, words=[word]))
        done = max(done, end)
    return segments + [Segment(text=text[done:], matched=False)] * (done < len(text))
