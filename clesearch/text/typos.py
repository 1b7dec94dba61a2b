"""What a mistyped word may have been meant for, going by the words of its language."""

import math
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from clesearch.text.frequencies import frequencies
from clesearch.text.languages import Language

SHORTEST_TYPO = 5
_TWO_SLIPS_FROM = 8  # letters
_LISTED = 60_000
_TIMES_AS_FREQUENT = 100  # word lists hold common typos too
_RAREST = 1e-8
_SLIP = 3.0  # the price of one, as a logarithm of frequency
_CANDIDATES = 4


class Correction(NamedTuple):
    word: str
    likelihood: float
    """A logarithm, to compare the corrections of one word by."""


def corrections(word: str, language: Language) -> list[Correction]:
    """Likeliest first; none for a word that the language has."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    frequency, folded = frequencies(language), word.casefold()
    lowest = _TIMES_AS_FREQUENT * frequency.get(folded, _RAREST / 10)
    if folded in _common_set(language):
        return []
    slips = 1 if len(folded) < _TWO_SLIPS_FROM else 2
    near = extract(folded, _common(language), scorer=OSA.distance, score_cutoff=slips, limit=None)
    found = [
        Correction(other, math.log(frequency[other]) - _SLIP * distance)
        for other, distance, _ in near
        if frequency[other] >= lowest and (folded not in frequency or distance == 1 or len(other) >= len(folded))
    ]
    return sorted(found, key=lambda correction: -correction.likelihood)[:_CANDIDATES]


@lru_cache(maxsize=4)
def _common(language: Language) -> list[str]:
    return [word for word in islice(frequencies(language), _LISTED) if word.isalpha()]


@lru_cache(maxsize=4)
def _common_set(language: Language) -> frozenset[str]:
    return frozenset(_common(language)[: _LISTED // 2])
