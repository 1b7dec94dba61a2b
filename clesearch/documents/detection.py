"""The language that a text is written in, by Compact Language Detector 2, which has its tables built in."""

from typing import NamedTuple

import regex

from clesearch.text.languages import LANGUAGES

UNDETERMINED = "und"

_PIECES = 4
_PIECE_LENGTH = 1000
_MIN_SURE_BYTES = 50
_MIN_PERCENT_BESIDE_ENGLISH = 15
_MIN_SURE_PERCENT = 60
_REFUSED = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")
_CODE_LINE = regex.compile(r"(?m)^[ -~]*(?:[=_{}<>$]|\w\(|[a-z][A-Z])[ -~]*$")
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "nn": "no", "sr-ME": "sr"}


class Detected(NamedTuple):
    code: str
    """ISO 639; `und` if the text gives no hint."""
    is_sure: bool


def detect(text: str) -> Detected:
    """Program code is left out, unless too little else remains."""
    sample = _sample(text)
    prose = _CODE_LINE.sub("", sample)
    found = _detect(prose)
    return found if found.is_sure or prose == sample else _detect(sample)


def _sample(text: str) -> str:
    """From all over a long text, whose start may be a licence or an abstract in another language."""
    if len(text) <= _PIECES * _PIECE_LENGTH:
        return text
    step = len(text) // _PIECES
    return "\n".join(text[piece * step : piece * step + _PIECE_LENGTH] for piece in range(_PIECES))


def _detect(text: str) -> Detected:
    import pycld2

    text = _REFUSED.sub(" ", text)
    # Without `bestEffort`, Russian that is a little like Bulgarian counts as no language at all.
    _, letter_bytes, guesses = pycld2.detect(text, isPlainText=True, bestEffort=True)
    if not (percents := _percents(guesses)):
        return Detected(UNDETERMINED, is_sure=False)
    code = next(iter(percents))
    english = percents.pop("en", 0)
    # Other languages' texts are full of English names, commands and untranslated passages. The reverse is rare.
    for other, percent in percents.items():
        if code == "en" and other in LANGUAGES and percent >= _MIN_PERCENT_BESIDE_ENGLISH:
            code = other
    percent = english if code == "en" else percents[code]
    is_clear = percent + (english if code != "en" else 0) >= _MIN_SURE_PERCENT
    is_long = letter_bytes * percent / 100 >= _MIN_SURE_BYTES
    return Detected(code, is_clear and is_long and _is_confirmed(text, code))


def _is_confirmed(text: str, code: str) -> bool:
    """`bestEffort` finds a language in any string of letters."""
    import pycld2

    return code in _percents(pycld2.detect(text, isPlainText=True)[2])


def _percents(guesses: list[tuple[str, str, int, float]]) -> dict[str, int]:
    """Each language's share of the text, largest first. `xx-Runr` and the like are scripts."""
    percents: dict[str, int] = {}
    for _, code, percent, _ in guesses:
        if code != "un" and not code.startswith(("xx", "zz")):
            percents.setdefault(_ISO_CODES.get(code, code), percent)
    return percents
