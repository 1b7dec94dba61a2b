"""Words as people write them, with their places in the text. Documents and queries both pass through here."""

import re
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

import regex

from clesearch.text.folding import plain
from clesearch.text.languages import Language
from clesearch.text.segments import icu_segments
from clesearch.text.words import MAX_WORD_LENGTH, fold, without_clitics

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[[{_UNSPACED}\p{{Hangul}}]--\p{{Nd}}]]"
_UNSPACED_LETTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{Nl}}]]"
_INSIDE = r"[\p{M}\u00ad\u200d\u2060\u055b\u055c\u055e]|(?<!\p{Arabic}\p{M}*)\u200c"
_PIECE = regex.compile(
    rf"""(?P<unspaced>{_UNSPACED_LETTER}(?:{_UNSPACED_LETTER}|[\p{{M}}\u00ad\u200c\u200d])*)
    | \p{{Hangul}}+
    | [A-Za-zＡ-Ｚａ-ｚ]{{1,2}}(?:[+＋]{{2}}|[#＃♯])(?![A-Za-z])  # C++ and F#
    | {_LETTER}(?:{_LETTER}|{_INSIDE}
        | (?<=\d)(?:[.,'’．٫٬](?=\d)|，(?<!\d{{4}}，)(?=\d{{3}}(?!\d)))  # the wide comma mostly ends a clause
        | (?<=[\p{{L}}\p{{M}}])['’‘·׳״](?=\p{{L}})
        | (?<=\p{{Hebrew}})"(?=\p{{Hebrew}}\b)  # in an acronym
    )*""",
    regex.VERBOSE | regex.VERSION1,
)
_LINKS = frozenset("-‐‑－._&\u200c")
_NUMBER_SPACES = "\u00a0\u2009\u202f"
_THOUSANDS_SPACE = regex.compile(rf"[{_NUMBER_SPACES}](?<=\b\d{{1,3}}.)(?=\d{{3}}(?!\d))")
_THOUSANDS = regex.compile(r"[1-9]\d{0,2}(?P<mark>[.,'٬])\d{3}(?:(?P=mark)\d{3})*(?=$|(?!(?P=mark))[.,٫]\d+$)")
_GRAPHEME = regex.compile(r"\X(?:(?<=[\u0e4d\u0ecd]\p{M}?)[\u0e32\u0eb2])?")  # with the halves of the vowel AM
_PUNCTUATION = '.,;:!?()[]"„“”«»'
_LONGEST_ACRONYM = 4
_LONGEST_AFFIX, _LONGEST_JOINED = 3, 10


class Token(NamedTuple):
    start: int
    end: int
    written: str
    """With its capitals."""
    word: str
    """What it is counted as: in lower case, unless it may be an acronym."""
    is_linked: bool = False
    """To the token before it, as by a hyphen."""


class Tokenizer:
    def __init__(self, language: Language, stopwords: Set[str], segment: Callable[[str], list[str]] = icu_segments):
        """`segment` splits a run of a script without spaces into words."""
        self.language, self.stopwords, self._segment = language, stopwords, segment

    def tokens(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        link_place = -1
        for piece in _PIECE.finditer(with_whole_numbers(text)):
            start, end = piece.span()
            if piece["unspaced"]:
                tokens += self._segmented(piece[0], start)
            elif token := self._token(piece[0], start, end):
                is_linked = bool(tokens) and start == link_place + 1 and text[link_place] in _LINKS
                tokens.append(token._replace(is_linked=True) if is_linked else token)
                link_place = end
        return tokens

    def with_joined(self, text: str) -> list[Token]:
        """After linked words also the one word that others write for them: `Wi-Fi` gives wi, fi and wifi."""
        listed: list[Token] = []
        for group in linked_groups(self.tokens(text)):
            if initials := self.initials(group):
                listed.append(initials)
            else:
                listed += [*group, whole] if (whole := self._joined(group)) else group
        return listed

    def initials(self, group: list[Token]) -> Token | None:
        """U.S.A. is USA."""
        return self._joined(group) if all(len(token.word) == 1 and token.word.isalpha() for token in group) else None

    def _joined(self, group: list[Token]) -> Token | None:
        if len(group) < 2:
            return None
        written = "".join(token.written for token in group)
        has_affix = len(group) == 2 and min(len(token.word) for token in group) <= _LONGEST_AFFIX
        is_range = sum(token.word[0].isdigit() for token in group) > 1
        if is_range or not (has_affix or len(written) <= _LONGEST_JOINED or group[0].written[0] in _ARABIC):
            return None
        return self._token(written, group[0].start, group[-1].end)

    def written_words(self, chunk: str) -> list[str]:
        """Of a text without spaces, as `with_joined` gives them. Most chunks are a word, and need no pattern."""
        core = chunk.strip(_PUNCTUATION)
        if core.isalpha() and len(core) <= MAX_WORD_LENGTH and (core.isascii() or _is_plain_alphabet(core)):
            return [core]
        return [token.written for token in self.with_joined(chunk)]

    def word(self, written: str) -> str:
        if len(written) <= _LONGEST_ACRONYM and written.isupper() and written.isalpha():
            return written
        return fold(written, self.language)

    def _token(self, text: str, start: int, end: int) -> Token | None:
        written = plain(text).replace("♯", "#").strip("'")
        if written[:1].isdigit():
            written = _number(written)
        elif "'" in written and not self._is_contraction(written):
            written = without_clitics(written, self.language)
        written = "".join(written.split())  # NFKC spells a few signs out in words
        return Token(start, end, written, self.word(written)) if 0 < len(written) <= MAX_WORD_LENGTH else None

    def _is_contraction(self, written: str) -> bool:
        """As who's is, but not WHO's."""
        is_acronym = written.endswith("'s") and written[:-2].isupper()
        return not is_acronym and fold(written, self.language) in self.stopwords

    def _segmented(self, run: str, offset: int) -> Iterator[Token]:
        text = plain(run)
        places = range(len(run) + 1) if text == run else _places_before_folding(run)
        end = 0
        for word in self._segment(text):
            if (start := text.find(word, end)) >= 0 and len(word) <= MAX_WORD_LENGTH and not word.isspace():
                end = start + len(word)
                last = len(places) - 1
                yield Token(offset + places[min(start, last)], offset + places[min(end, last)], word, word)


def with_whole_numbers(text: str) -> str:
    """With a joiner for each narrow or unbreakable space between thousands, so that the number is one chunk."""
    for space in _NUMBER_SPACES:
        if space in text:
            return _THOUSANDS_SPACE.sub("\N{WORD JOINER}", text)
    return text


def linked_groups(tokens: list[Token]) -> list[list[Token]]:
    groups: list[list[Token]] = []
    for token in tokens:
        if token.is_linked:
            groups[-1].append(token)
        else:
            groups.append([token])
    return groups


_ARABIC = frozenset(map(chr, range(0x620, 0x6FF)))
_is_plain_alphabet = re.compile(r"[A-Za-zÀ-ıĴ-ľŁ-ňŊ-žΆ-ώЀ-џ]+").fullmatch
"""Letters that `plain` leaves as they are."""


def _number(written: str) -> str:
    """1,000 and 1.000 are 1000, and 9,90 is 9.90."""
    if grouped := _THOUSANDS.match(written):
        written = grouped[0].replace(grouped["mark"], "") + written[grouped.end() :]
    return written.replace(",", ".").replace("٫", ".")


def _places_before_folding(run: str) -> list[int]:
    """For each place in `plain(run)`, that in `run`."""
    places = []
    for grapheme in _GRAPHEME.finditer(run):
        places += [grapheme.start()] * len(plain(grapheme[0]))
    return [*places, len(run)]
