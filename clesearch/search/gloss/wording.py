"""Taking a text apart into words, and putting it together again from their meanings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex
from anyascii import anyascii

from clesearch.index.analysis import tokenizer
from clesearch.search.gloss.meanings import Written
from clesearch.text.folding import plain
from clesearch.text.languages import Language

_ELIDED = regex.compile(r"\p{L}{1,6}['’](?=\p{L})")
_SENTENCE_END = regex.compile(r"[.!?:\n。！？]")
_NOT_LATIN = regex.compile(r"[^\p{Latin}\p{Common}\p{Inherited}]")
_LONGEST_ACRONYM = 5


class GlossedWord(NamedTuple):
    text: str
    """As it is written."""
    gloss: str | None
    """None if its meaning is doubtful."""


class Gloss(NamedTuple):
    text: str
    words: list[GlossedWord]


class Placed(NamedTuple):
    start: int
    end: int
    word: Written
    keeps_capital: bool


def words_of(text: str, language: Language) -> list[Placed]:
    words: list[Placed] = []
    for start, end in _places(text, language):
        form = plain(text[start:end]) or text[start:end]
        starts_sentence = not words or bool(_SENTENCE_END.search(text, words[-1].end, start))
        is_acronym = form.isupper() and form.isalpha() and 1 < len(form) <= _LONGEST_ACRONYM and not text.isupper()
        is_titled = form[0].isupper() and not language.capitalises_nouns
        word = Written(form, may_be_name=is_acronym or (is_titled and not starts_sentence and not form.isupper()))
        words.append(Placed(start, end, word, is_titled or (form[0].isupper() and starts_sentence)))
    return words


def _places(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """An elided word counts as one of its own, since it may be a negation, as in `n'est`."""
    for token in tokenizer(language).tokens(text):
        if language.elides and (elided := _ELIDED.match(text, token.start, token.end)):
            yield elided.span()
            yield elided.end(), token.end
        else:
            yield token.start, token.end


def unchanged(text: str, words: Sequence[Placed]) -> Gloss:
    written = [text[word.start : word.end] for word in words]
    return Gloss(text, list(map(GlossedWord, written, written)))


def reworded(text: str, words: Sequence[Placed], meanings: Mapping[Written, str | None], target: Language) -> Gloss:
    """What lies between the words stays. A doubtful word stays too, romanised for a reader of the Latin script."""
    romanises = _writes_latin(target)
    pieces, glossed, done = [], [], 0
    for placed in words:
        written, meaning = text[placed.start : placed.end], meanings[placed.word]
        if meaning is not None and meaning.casefold() == placed.word.form.casefold():
            meaning = written
        elif meaning is not None and placed.keeps_capital:
            meaning = meaning[0].upper() + meaning[1:]
        glossed.append(GlossedWord(written, meaning))
        shown = meaning or written
        if romanises and _NOT_LATIN.search(shown):
            shown = anyascii(shown) or shown
        gap = text[done : placed.start]
        pieces += [" " if done and not gap and target.has_spaces else gap, shown]
        done = placed.end
    return Gloss("".join(pieces) + text[done:], glossed)


def _writes_latin(language: Language) -> bool:
    import langcodes

    return langcodes.Language.get(language.code).maximize().script == "Latn"
