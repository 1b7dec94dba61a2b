"""How frequent words are in a language, from wordfreq. Loading a list takes a while, so it happens on first need."""

from collections.abc import Iterator
from functools import lru_cache

from clesearch.text.languages import Language

_LISTED_AS = {"no": "nb", "sr": "sh", "hr": "sh", "bs": "sh"}


def is_listed(language: Language) -> bool:
    return _code(language) is not None


def frequent_words(language: Language, count: int) -> list[str]:
    """Empty for a language that wordfreq lacks."""
    import wordfreq

    code = _code(language)
    return wordfreq.top_n_list(code, count) if code else []


@lru_cache(maxsize=4)
def frequencies(language: Language) -> dict[str, float]:
    """Shares of running text, by case-folded word and most frequent first. Empty for a language that wordfreq lacks."""
    found: dict[str, float] = {}
    for share, words in _by_share(language):
        found |= dict.fromkeys(words, share)
    return found


def frequencies_among(words: set[str], language: Language) -> dict[str, float]:
    """Of those that are listed. That spares the table of all."""
    return {word: share for share, listed in _by_share(language) for word in words.intersection(listed)}


def _by_share(language: Language) -> Iterator[tuple[float, list[str]]]:
    import wordfreq

    if code := _code(language):
        # With the arguments of wordfreq's own calls, whose results it keeps.
        for centibels, words in enumerate(wordfreq.get_frequency_list(code, "best")):
            yield wordfreq.cB_to_freq(-centibels), words


def _code(language: Language) -> str | None:
    import wordfreq

    code = _LISTED_AS.get(language.code, language.code)
    return code if code in wordfreq.available_languages() else None
