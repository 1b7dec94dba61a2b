"""Splitting compounds into words of a vocabulary, by their frequencies (after Koehn and Knight 2003)."""

from collections.abc import Callable, Container
from typing import NamedTuple

from clesearch.text.frequencies import frequencies
from clesearch.text.languages import Language

_SHORTEST_PART = 3
_LONGEST_COMPOUND = 60
_LONG_PART = 8  # it may be a compound itself
_SHORT_PART = 4
_LOWEST_OF_PART, _LOWEST_OF_SHORT_PART = 1e-7, 8e-6  # shares of running text

# What may stand between two parts, and what the first may have lost: Arbeit-s-zeit, Schul(e)-buch.
_JOINTS = {
    "de": (("s", "es", "n", "en", "er"), ("e", "en")),
    "nl": (("s", "e", "en"), ("en",)),
    "af": (("s", "e"), ()),
    "da": (("s", "e"), ()),
    "no": (("s", "e"), ()),
    "sv": (("s",), ("a", "e")),
    "is": (("s", "a", "ar"), ()),
    "fi": (("n",), ()),
    "et": ((), ()),
    "hu": ((), ()),
}


class Split(NamedTuple):
    first: str
    head: str


def writes_compounds(language: Language) -> bool:
    return language.code in _JOINTS


def split_compound(
    word: str, own_frequency: float, language: Language, frequency_of: Callable[[str], float | None]
) -> Split | None:
    """The two words with the highest product of frequencies, if that beats the square of its own."""
    if not 2 * _SHORTEST_PART < len(word) <= _LONGEST_COMPOUND or not word.isalpha():
        return None
    joints, losses = _JOINTS[language.code]
    best, highest = None, own_frequency**2
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
        if of_head := frequency_of(word[cut:]):
            start = word[:cut]
            forms = [start, *[start[: -len(joint)] for joint in joints if start.endswith(joint)]]
            for form in forms + [start + loss for loss in losses if cut > _SHORTEST_PART]:
                product = (frequency_of(form) or 0) * of_head
                if product > highest and len(form) >= _SHORTEST_PART:
                    best, highest = Split(form, word[cut:]), product
    return best


def forms_as_first_part(word: str, language: Language) -> set[str]:
    """What a compound that starts with this word may start with."""
    _, losses = _JOINTS[language.code]
    return {word, *(word.removesuffix(loss) for loss in losses)} if len(word) >= _SHORTEST_PART else set()


def parts_in_language(word: str, language: Language, stopwords: Container[str]) -> list[str]:
    """By the frequencies of words in the language at large; empty unless the word is a compound."""
    frequency = frequencies(language)

    def as_part(text: str) -> float:
        # Word lists hold the halves of hyphenated words, such as `keit`.
        lowest = _LOWEST_OF_SHORT_PART if len(text) <= _SHORT_PART else _LOWEST_OF_PART
        share = frequency.get(text, 0)
        return share if share >= lowest and text not in stopwords else 0

    def parts(text: str) -> list[str]:
        found = split_compound(text, max(frequency.get(text, 0), _LOWEST_OF_PART), language, as_part)
        if found is None:
            return [text]
        return [part for half in found for part in (parts(half) if len(half) >= _LONG_PART else [half])]

    folded = word.casefold()
    listed = parts(folded)
    if len(listed) == 1 and folded not in frequency:  # three parts or more, of which no two make a known word
        for cut in range(_LONG_PART, len(folded) - _SHORTEST_PART):
            if as_part(folded[cut:]) and len(start := parts(folded[:cut].removesuffix("s"))) > 1:
                return [*start, folded[cut:]]
    return listed if len(listed) > 1 else []
