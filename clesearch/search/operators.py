"""The operators of a query as they are typed: `"a phrase"`, `+word`, `-word` and `-"a phrase"`."""

from typing import NamedTuple

import regex

from clesearch.support.errors import InputError

_QUOTES = '"“”„‟«»＂「」『』'
# A mark that touches a word stands for inches or shortens it, unless the script puts no space there.
_IN_WORD = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]]"
_SIGN = r"(?<!\S)(?P<sign>[-+−])"
_PHRASE = rf"(?<!{_IN_WORD})[{_QUOTES}](?P<operand>[^{_QUOTES}]*)[{_QUOTES}](?!{_IN_WORD})"
_WORD = rf"(?P<operand>[\p{{L}}\p{{N}}](?:[^\s{_QUOTES}]|[{_QUOTES}](?={_IN_WORD}))*)"
_OPERATOR = regex.compile(rf"(?:{_SIGN})?{_PHRASE}|{_SIGN}{_WORD}", regex.VERSION1)


class BadQuery(InputError):
    """A query or filter that cannot be answered. The message names no file, so a server may pass it on."""


class Operand(NamedTuple):
    text: str
    is_excluded: bool


class Parsed(NamedTuple):
    text: str
    """What is searched for: the query without what it excludes."""
    operands: list[Operand]


def parse_operators(query: str) -> Parsed:
    operands: list[Operand] = []

    def searched(match: regex.Match[str]) -> str:
        if not _has_word(match["operand"]):
            return match[0]
        is_excluded = match["sign"] not in (None, "+")
        operands.append(Operand(match["operand"], is_excluded))
        return "" if is_excluded else match[0].removeprefix("+")

    text = _OPERATOR.sub(searched, query)
    if operands and not _has_word(text):
        raise BadQuery("the query only excludes; add a word to search for")
    return Parsed(text.strip() if operands else query, operands)


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
