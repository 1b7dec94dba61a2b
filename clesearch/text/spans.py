"""Where certain words stand in a text, found without splitting all of it into words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import regex

from clesearch.text.folding import plain
from clesearch.text.languages import Language
from clesearch.text.words import WordSplitter, fold

_CHUNK = re.compile(r"[^\s。、！？]+")  # no word reaches from one into the next
_NO_LETTERS = re.compile(r"[\W_]+")
_GRAPHEME = regex.compile(r"\X")
_WORD_CHARACTER = regex.compile(r"\w")
_LATIN = regex.compile(r"[\p{Latin}\d]")
_CONTEXT = 8  # enough for the longest elided word, as in quelqu'un


class Span(NamedTuple):
    start: int
    end: int
    word: str


def find_spans(text: str, words: Collection[str], most: int, spans_in: Callable[[str], Iterable[Span]]) -> list[Span]:
    """The first `most` places of each word, in order. `spans_in` sees only chunks that have a word's letters."""
    sought = {word: _letters(plain(word)) for word in words}
    counts: Counter[str] = Counter()
    known: dict[str, list[Span]] = {}
    found = []
    for match in _CHUNK.finditer(text):
        if not sought:
            break
        chunk = match[0]
        if (spans := known.get(chunk)) is None:
            spelled = plain(chunk)  # with an apostrophe, a joined word may lack letters from the middle
            may_hold_one = "'" in spelled or any(map(_letters(spelled).__contains__, sought.values()))
            spans = known[chunk] = list(spans_in(chunk)) if may_hold_one else []
        for start, end, word in spans:
            if word in sought:
                found.append(Span(match.start() + start, match.start() + end, word))
                counts[word] += 1
                if counts[word] == most:
                    del sought[word]
    return sorted(found)


def _letters(text: str) -> str:
    """Folded further than any analysis does, so that those of a word are among those of its chunk."""
    return _NO_LETTERS.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("ı", "i")


def spelled_spans(chunk: str, words: Collection[str], language: Language) -> Iterator[Span]:
    """For the words of a `WordSplitter`, which tells no places: wherever one is spelled out and stands alone."""
    folded, split = fold(chunk, language), WordSplitter(language, frozenset(), str.split)
    graphemes = []  # for each place in `folded`
    for grapheme in _GRAPHEME.finditer(chunk):
        graphemes += [grapheme] * len(fold(grapheme[0], language))

    def is_whole(start: int, end: int, word: str) -> bool:
        before, after = folded[start - 1 : start] if start else "", folded[end : end + 1]
        if not language.has_spaces:
            return not any(_LATIN.match(a) and _LATIN.match(b) for a, b in ((before, word[0]), (word[-1], after)))
        if _WORD_CHARACTER.match(before) or _WORD_CHARACTER.match(after):
            return False
        return word in split(folded[max(0, start - _CONTEXT) : end + _CONTEXT])  # 3 is no word of 3.5

    for word in filter(None, words):
        start = -1
        while (start := folded.find(word, start + 1, len(graphemes))) >= 0:
            if is_whole(start, end := start + len(word), word):
                yield Span(graphemes[start].start(), graphemes[end - 1].end(), word)
