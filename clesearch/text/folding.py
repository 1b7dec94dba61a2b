"""One spelling for the many ways of writing a word, by ICU's normalisation and transforms."""

import threading
from functools import cache
from typing import Any

import regex

_UNWRITTEN = regex.compile(
    r"""\p{Default_Ignorable_Code_Point} | \N{ARABIC TATWEEL}
    | \p{Me} | [\u055b\u055c\u055e]  # keycaps, and the Armenian marks of tone that stand inside a word
    | (?<=[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Cyrillic}\N{ARABIC TATWEEL}])\p{Mn}+  # vowel points and stress marks""",
    regex.VERBOSE,
)
_APOSTROPHE = regex.compile("[’‘ʼʻ׳]")
_OTHER_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_DIACRITIC = regex.compile(r"(?=\p{Mn})\p{Diacritic}")
_HAN = regex.compile(r"\p{Han}")
# NFKC takes the Thai and Lao vowel AM apart, but dictionaries and encoders know it only whole.
_SPLIT_AM = regex.compile("[\u0e4d\u0ecd]([\u0e48-\u0e4b\u0ec8-\u0ecb]?)([\u0e32\u0eb2])")
_TRANSFORMING = threading.Lock()  # a transliterator is not thread-safe


def plain(text: str) -> str:
    """Without what a reader looks past: ligatures, widths, invisible characters, optional marks, foreign digits.

    Capitals and accents stay, since they tell words apart.
    """
    if text.isascii():
        return text
    text = _UNWRITTEN.sub("", _normaliser("NFKC").normalize(text))
    text = _SPLIT_AM.sub(lambda found: found[1] + chr(ord(found[2]) + 1), text)
    text = _APOSTROPHE.sub("'", text).replace("״", '"')
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def bare(word: str) -> str:
    """Without capitals and accents, and in simplified Chinese. Words that agree in this may be meant for each other."""
    if word.isascii():
        return word.lower()
    unmarked = _DIACRITIC.sub("", _normaliser("NFKD").normalize(_normaliser("NFKCCasefold").normalize(word)))
    return simplified(_transformed("Latin-ASCII", unmarked))


def simplified(word: str) -> str:
    return _transformed("Traditional-Simplified", word) if _HAN.search(word) else word


def _transformed(transform: str, text: str) -> str:
    with _TRANSFORMING:
        return str(_transliterator(transform).transliterate(text))


@cache
def _normaliser(form: str) -> Any:
    import icu

    return getattr(icu.Normalizer2, f"get{form}Instance")()


@cache
def _transliterator(transform: str) -> Any:
    import icu

    return icu.Transliterator.createInstance(transform)
