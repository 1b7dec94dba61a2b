"""How frequent words are in a language, from wordfreq. Loading a list takes a while, so it happens on first need."""

from functools import lru_cache

from clesearch.text.languages import Language

_LISTED_AS = {"no": "nb", "sr": "sh", "hr": "sh", "bs": "sh"}


def frequent_words(language: Language, count: int) -> list[str]:
    """Empty for a language that wordfreq lacks."""
    import wordfreq

    code = _code(language)
    return wordfreq.top_n_list(code, count) if code else []


@lru_cache(maxsize=4)
def frequencies(language: Language) -> dict[str, float]:
    """Shares of running text, by case-folded word and most frequent first. Empty for a language that wordfreq lacks."""
    import wordfreq

    code = _code(language)
    return wordfreq.get_frequency_dict(code) if code else {}


def _code(language: Language) -> str | None:
    import wordfreq

    code = _LISTED_AS.get(language.code, language.code)
    return code if code in wordfreq.available_languages() else None
