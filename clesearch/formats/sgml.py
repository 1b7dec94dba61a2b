"""SGML as CLEF and TREC write it: elements without a root, bare `&` and `<`, unclosed tags."""

import codecs
import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5

from lxml import etree

from clesearch.formats.language_codes import short_code
from clesearch.formats.lines import MAX_LINE_LENGTH, read_blocks, read_head
from clesearch.support.errors import AnyPath, InputError

_DECLARATION = re.compile(r"""\s*<\?xml\b(?:[^>]*?\bencoding\s*=\s*["']([^"']+))?""", re.IGNORECASE)
# UTF-8 as Latin-1 shows it. Pairs that start with È, É or ß are left out, because `groß«` is real Latin-1.
_MOJIBAKE = re.compile("[\xc2-\xc7\xca-\xde][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

_CDATA_OR_REMARK = re.compile(r"<(?:!\[CDATA\[(.*?)\]\]>|!--(?:(?!<!--).)*?-->|\?[^<>]*\?>)", re.DOTALL)
_TAG = r"""/?[A-Za-z][\w.:-]*(?:\s+[\w.:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BARE_BRACKET = re.compile(rf"<(?:(?!{_TAG})|(?<=<<)(?=\w+>>))")  # the second is a quotation: <<Ciao>>
_AMPERSAND = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w+;)?")
_TREC_ENTITIES = {"hyph;": "-", "blank;": " "}
_PREFIX = "x-"

Event = tuple[str, str]
"""`start` or `end` with a tag in lower case, `lang` with that attribute of the tag just started, or `text`.

Starts and ends pair up. One run of text may come in several pieces.
"""


def read_elements(path: AnyPath, tag: str, encoding: str | None, language: str | None) -> Iterator[tuple[int, str]]:
    """Each `tag` element's line number and inner markup, streamed."""
    boundary = re.compile(rf"<(/?){tag}(?:\s[^<>]*)?>", re.IGNORECASE)
    rest, line = "", 1  # what is not yet consumed, and the line on which it starts
    opened, found = 0, False  # the line of the open element
    for block in _decoded_blocks(path, encoding, language):
        text, position = rest + block, 0
        for match in boundary.finditer(text, max(rest.rfind("<"), 0)):
            line += text.count("\n", position, match.start())
            if match[1] and not opened:
                raise InputError(f"</{tag}> without <{tag}>", path, line)
            if opened and not match[1]:
                raise InputError(f"this <{tag}> has no </{tag}> before the next, on line {line}", path, opened)
            if opened:
                yield opened, text[position : match.start()]
            opened, found = 0 if opened else line, True
            line += match[0].count("\n")
            position = match.end()
        rest = text[position:]
        if len(rest) > MAX_LINE_LENGTH:
            cause = f"no <{tag}> or </{tag}> within the limit of {MAX_LINE_LENGTH:,} characters"
            raise InputError(cause, path, line)
    if opened:
        raise InputError(f"this <{tag}> has no </{tag}>; the file is cut short", path, opened)
    if not found:
        raise InputError(f"holds no <{tag}> element, so it is not CLEF or TREC markup", path, 1)
    if rest.rfind("<") > rest.rfind(">"):
        raise InputError("ends inside a tag; the file is cut short", path, line + rest.count("\n", 0, rest.rfind("<")))


def _decoded_blocks(path: AnyPath, encoding: str | None, language: str | None) -> Iterator[str]:
    encoding = encoding or _declared_encoding(path) or ("utf-8" if short_code(language) == "ru" else None)
    if encoding:
        return (block for _, block in read_blocks(path, encoding))
    return _unless_utf8(read_blocks(path, "iso-8859-1"), path)


def _declared_encoding(path: AnyPath) -> str | None:
    head = read_head(path)
    if head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if not (declaration := _DECLARATION.match(head.decode("iso-8859-1"))):
        return None
    encoding = declaration[1] or "utf-8"
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"declares the unknown encoding {encoding!r}; name one with --encoding", path, 1) from None
    return encoding


def _unless_utf8(blocks: Iterable[tuple[int, str]], path: AnyPath) -> Iterator[str]:
    """Any bytes decode as Latin-1, so a wrong default would otherwise go unnoticed."""
    for line, block in blocks:
        if not block.isascii() and _is_utf8(block.encode("iso-8859-1")) and (match := _MOJIBAKE.search(block)):
            cause = "this is UTF-8, but CLEF and TREC markup is read as ISO-8859-1; pass --encoding utf-8"
            raise InputError(cause, path, line + block.count("\n", 0, match.start()))
        yield block


def _is_utf8(block: bytes) -> bool:
    """A block may start and end within a character."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(block[:3].lstrip(_CONTINUATION_BYTES) + block[3:])
    except UnicodeDecodeError:
        return False
    return True


class Parser:
    """libxml2's HTML parser, which closes open tags and decodes entities. One instance serves one thread."""

    def __init__(self) -> None:
        self._parser = etree.HTMLParser(target=_Recorder(), encoding="utf-8", huge_tree=True)

    def events(self, markup: str) -> list[Event]:
        # Left alone, the parser takes `x<y and` for a tag, and `&notes` for an entity.
        markup = _CDATA_OR_REMARK.sub(lambda match: html.escape(match[1] or " "), markup)
        markup = _BARE_BRACKET.sub("&lt;", _AMPERSAND.sub(_entity, markup))
        # Renamed, BODY, HEAD and TITLE lose the special treatment that HTML gives them.
        # The space keeps words apart at a stray end tag, which the parser does not report.
        markup = markup.replace("<", f"<{_PREFIX}").replace(f"<{_PREFIX}/", f" </{_PREFIX}")
        events: list[Event] = etree.fromstring(f"<body>{markup}</body>".encode(), self._parser)
        return events


def _entity(match: re.Match[str]) -> str:
    name = match[1] or ""
    return match[0] if name in html5 or name.startswith("#") else _TREC_ENTITIES.get(name, f"&amp;{name}")


class _Recorder:
    """Takes events rather than a tree, whose limit on depth a run of unclosed tags would reach."""

    def __init__(self) -> None:
        self._events: list[Event] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.startswith(_PREFIX):
            self._events.append(("start", tag[len(_PREFIX) :]))
            if attributes and "lang" in attributes:
                self._events.append(("lang", attributes["lang"]))

    def end(self, tag: str) -> None:
        if tag.startswith(_PREFIX):
            self._events.append(("end", tag[len(_PREFIX) :]))

    def data(self, text: str) -> None:
        self._events.append(("text", text))

    def close(self) -> list[Event]:
        events, self._events = self._events, []
        return events
