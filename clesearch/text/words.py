"""Surface words: what word vectors belong to, as opposed to the stems that Lucene holds."""

import unicodedata
from collections.abc import Callable, Set
from itertools import chain, filterfalse

import regex

from clesearch.text.languages import Language

MAX_WORD_LENGTH = 255  # Lucene's tokenizer cuts there too

# Joined where Lucene's tokenizer joins (3.5, node.js, o'brien), so that a word's terms are those of its documents.
_WORD = regex.compile(r"[^\W\p{M}\u200c\u200d]\w*(?:(?:(?<=[\p{L}\p{M}])[.:'·](?=\p{L})|(?<=\d)[.,;'](?=\d))\w+)*")
_ELIDED = regex.compile(r"^(?:[bcdjlmnstv]|\p{L}{0,4}(?:ll|gl|st)|\p{L}{0,5}qu|un)'", regex.IGNORECASE)
_PUNCTUATION = '.,;:!?()[]"„“”«»'
_FIRST_IDEOGRAPH = "\u2e80"


def normalise(text: str) -> str:
    """Composed accents and no soft hyphens. Lucene does neither, so all text passes here first."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00ad", "")


def fold(word: str, language: Language) -> str:
    """The form under which a word is counted and looked up."""
    if word.isascii() and language.code not in ("tr", "az"):
        return word.lower()
    word = normalise(word)
    if language.code in ("tr", "az"):
        word = word.replace("I", "ı")
    return word.replace("İ", "i").replace("’", "'").lower()


def plain_length(text: str) -> int:
    """In characters, of the words alone with a space after each: operators, emoji and layout do not count."""
    return sum(len(word) + 1 for word in _WORD.findall(normalise(text)))


def word_count(text: str) -> int:
    return len(_WORD.findall(text))


def written_words(chunk: str) -> list[str]:
    """As they stand, with their capitals."""
    core = chunk.strip(_PUNCTUATION)  # most chunks need no more, and the pattern is slow
    return [core] if core.isalnum() else _WORD.findall(chunk)


def digits_of(word: str) -> str:
    return "".join(filter(str.isdecimal, word))


def is_single_letter(word: str) -> bool:
    return len(word) == 1 and not word.isdigit() and not (word >= _FIRST_IDEOGRAPH and word.isalpha())


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFD", word)))


def without_clitics(word: str, language: Language) -> str:
    if language.code == "tr":
        return word.partition("'")[0]
    word = word.removesuffix("'s").removesuffix("'S")
    return _ELIDED.sub("", word) if language.elides else word


class WordSplitter:
    """Text to lower-case words, without stopwords and single letters."""

    def __init__(self, language: Language, stopwords: Set[str], segment: Callable[[str], list[str]]) -> None:
        self._language = language
        self._stopwords = stopwords
        self.segment = segment
        """Text to chunks, which for most languages lie between spaces."""

    def __call__(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self.words_of, self.segment(text))))

    def words_of(self, chunk: str) -> list[str]:
        folded = fold(chunk, self._language)
        words = written_words(folded)
        if "'" in folded:
            words = [without_clitics(word, self._language) for word in words if word not in self._stopwords]
        return list(filter(self._is_kept, words))

    def _is_kept(self, word: str) -> bool:
        if word in self._stopwords or len(word) > MAX_WORD_LENGTH or not word.strip("_"):
            return False
        return not is_single_letter(word)
