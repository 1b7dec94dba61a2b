"""Articles, prepositions, auxiliaries and negations, from a table."""

import tomllib
from functools import cache
from importlib.resources import files

from clesearch.text.languages import Language

_NEGATIONS = ("not", "no", "never", "nothing", "nobody", "neither", "nor", "without", "cannot")


def function_words(source: Language, target: Language) -> dict[str, str]:
    """Meanings by word in lower case; one that is elided has its apostrophe. They go through English.

    A negation that the table lacks in the target language becomes that language's `not`.
    """
    english = _in_english(source)
    if target.code == "en":
        return english
    from_english = {meaning: word for word, meaning in reversed(_in_english(target).items())}
    meanings = {}
    for word, meaning in english.items():
        if meaning in from_english:
            meanings[word] = from_english[meaning]
        elif "not" in from_english and _is_negation(meaning):
            meanings[word] = from_english["not"]
    return meanings


def negations(language: Language) -> set[str]:
    return {word for word, meaning in _in_english(language).items() if _is_negation(meaning)}


def _is_negation(english: str) -> bool:
    return any(word in _NEGATIONS for word in english.split())


def _in_english(language: Language) -> dict[str, str]:
    table = _table()
    meanings: dict[str, str] = {}
    for meaning, words in [("not", table["not"].get(language.code)), *table.get(language.code, {}).items()]:
        if words:
            meanings |= dict.fromkeys(words.split(", "), meaning)
    return meanings


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))
