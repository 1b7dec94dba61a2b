"""The language that a text is written in.

CLD2 is fast and tells the shares of several languages, but often cannot tell Russian from its neighbours. Where it is
in doubt, the slower py3langid decides. Both have their tables built in.
"""

from functools import cache
from typing import Any, NamedTuple

import regex

from clesearch.text.languages import LANGUAGES

UNDETERMINED = "und"

_PIECES = 4
_PIECE_LENGTH = 1000
_MIN_SURE_BYTES = 50
_MIN_PERCENT_BESIDE_ENGLISH = 15
_MIN_SURE_PERCENT = 80
_MIN_SURE_PROBABILITY = 0.9
_MIN_PROSE_BYTES = 60
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_REFUSED = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")
_CODE_LINE = regex.compile(r"(?m)^[ -~]*(?:[=_{}<>$]|\w\(|[a-z][A-Z])[ -~]*$")
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "nn": "no", "sr-ME": "sr"}


class Detected(NamedTuple):
    code: str
    """ISO 639; `und` if the text gives no hint."""
    is_sure: bool


def detect(text: str, thorough: bool = True) -> Detected:
    """Program code is left out, unless too little else remains. Unless `thorough`, CLD2's guess stands."""
    sample = _sample(text)
    prose = _CODE_LINE.sub("", sample)
    if len(prose.encode(errors="replace")) < _MIN_PROSE_BYTES:
        prose = sample
    prose = _REFUSED.sub(" ", prose)
    quick = _by_cld2(prose)
    if quick.is_sure or not thorough or len(_NOT_LETTERS.sub("", prose).encode()) < _MIN_SURE_BYTES:
        return quick
    code, probability = _langid().classify(prose)
    if code not in LANGUAGES:  # it takes lists of names for rare languages
        return quick
    return Detected(code, is_sure=probability >= _MIN_SURE_PROBABILITY)


def _sample(text: str) -> str:
    """From all over a long text, whose start may be a licence or an abstract in another language."""
    if len(text) <= _PIECES * _PIECE_LENGTH:
        return text
    step = len(text) // _PIECES
    return "\n".join(text[piece * step : piece * step + _PIECE_LENGTH] for piece in range(_PIECES))


def _by_cld2(text: str) -> Detected:
    import pycld2

    is_reliable, letter_bytes, guesses = pycld2.detect(text, isPlainText=True)
    if not (percents := _percents(guesses)):
        percents = _percents(pycld2.detect(text, isPlainText=True, bestEffort=True)[2])
        return Detected(next(iter(percents), UNDETERMINED), is_sure=False)
    code = next(iter(percents))
    # Other languages' texts are full of English names, commands and untranslated passages. The reverse is rare.
    for other, percent in percents.items():
        if code == "en" and other in LANGUAGES and percent >= _MIN_PERCENT_BESIDE_ENGLISH:
            code = other
    is_clear = sum(percents.get(name, 0) for name in {code, "en"}) >= _MIN_SURE_PERCENT
    return Detected(code, is_reliable and is_clear and letter_bytes >= _MIN_SURE_BYTES)


@cache
def _langid() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _percents(guesses: list[tuple[str, str, int, float]]) -> dict[str, int]:
    """Each language's share of the text, largest first. `xx-Runr` and the like are scripts."""
    percents: dict[str, int] = {}
    for _, code, percent, _ in guesses:
        if code != "un" and not code.startswith(("xx", "zz")):
            percents.setdefault(_ISO_CODES.get(code, code), percent)
    return percents
