"""Finding matched words in a text, and the stretch of it that has most."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import regex

from clesearch.index.analysis import Analysis
from clesearch.text.spans import Span

LENGTH = 280
_PLACES = 2_000  # tried for a snippet, shared among the words
_CHARACTERS_PER_PLACE = 5  # a long text gets more places, or its end would not be tried
_PLACES_IN_DOCUMENT = 50_000
_FEWEST_PLACES = 10
_SLACK = 30  # how far a cut may move to reach a space

_GRAPHEME = regex.compile(r"\X")
_FLAG_HALVES = "".join(map(chr, range(0x1F1E6, 0x1F200)))

Meanings = Mapping[str, Mapping[str, float]]
"""For each document word, best first, the query words that it stands for, with weights."""


class Segment(NamedTuple):
    text: str
    words: tuple[str, ...] = ()
    """The matched words in this text; none in what lies between matches."""


class Snippet(NamedTuple):
    segments: list[Segment]
    cut_before: bool
    cut_after: bool
    focus: int
    """Where in the text the matches start that it was chosen for."""


def snippet(text: str, meanings: Meanings, analysis: Analysis) -> Snippet:
    """`analysis` is that of the document's index."""
    spans = _find(text, meanings, analysis, max(_PLACES, len(text) // _CHARACTERS_PER_PLACE))
    first, last = _densest(spans, meanings)
    start, end = _widened(text, first, last)
    if len(text) > LENGTH:  # a frequent word's later places were not listed
        offset = max(0, start - LENGTH)  # with enough before it for the same word boundaries
        near = _find(text[offset : end + LENGTH], meanings, analysis, _PLACES_IN_DOCUMENT)
        spans = [Span(span.start + offset, span.end + offset, span.word) for span in near]
    return Snippet(_segments(text, spans, start, end), cut_before=start > 0, cut_after=end < len(text), focus=first)


def marked(text: str, words: Collection[str], analysis: Analysis) -> list[Segment]:
    """The whole text."""
    return _segments(text, _find(text, words, analysis, _PLACES_IN_DOCUMENT), 0, len(text))


def _find(text: str, words: Collection[str], analysis: Analysis, places: int) -> list[Span]:
    return analysis.spans(text, words, max(_FEWEST_PLACES, places // len(words))) if words else []


def _densest(spans: Sequence[Span], meanings: Meanings) -> tuple[int, int]:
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


def _segments(text: str, spans: Sequence[Span], start: int, end: int) -> list[Segment]:
    """Of `text[start:end]`."""
    segments: list[Segment] = []
    done = start
    for span in spans:
        first, last = max(span.start, start), min(span.end, end)
        if first >= last:
            continue
        if first < done:  # a joined word overlaps its parts, and a pair of Chinese characters the next
            before = segments.pop()
            words = before.words if span.word in before.words else (*before.words, span.word)
            segments.append(Segment(before.text + text[done:last], words))
        else:
            if first > done:
                segments.append(Segment(text[done:first]))
            segments.append(Segment(text[first:last], (span.word,)))
        done = max(done, last)
    if done < end:
        segments.append(Segment(text[done:end]))
    return segments
