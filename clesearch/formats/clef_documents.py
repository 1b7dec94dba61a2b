"""The newspapers of CLEF 2000–2003, and classic TREC documents."""

import logging
import re
from collections.abc import Iterable, Iterator

from clesearch.formats.ids import claim_id
from clesearch.formats.records import Record
from clesearch.formats.sgml import Event, Parser, read_elements
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_TEXT = frozenset({
    "headline", "title", "lead", "text", "subject", "ti", "ld", "tx", "kw", "le", "te", "os",
    "hl", "lp", "ttl", "leadpara", "doctitle", "summary",
})  # fmt: skip
_WRAPPERS = frozenset({"head", "body"})
"""Their own text counts, but not that of every tag within them."""
_METADATA = frozenset({
    "docno", "docid", "dochdr", "fileid", "date", "dateline", "byline", "author", "section", "page", "length", "type",
})  # fmt: skip
_KNOWN = _TEXT | _WRAPPERS | _METADATA
_INDEXED = _TEXT | _WRAPPERS
_LEFT_OUT = {"subject": re.compile(r"LA\d{6}-"), "kw": re.compile(r"AGZ\."), "head": re.compile(r"(NH|AD)\d{8}-")}
"""Tags that are text elsewhere, but not in the papers with these ids."""
_NOTABLE_LENGTH = 500  # characters; more than a caption or a list of codes


class ClefReader:
    """Reads the files of one collection, whose ids are checked against `seen` and added to it."""

    def __init__(self, encoding: str | None, language: str | None, seen: set[str]) -> None:
        self._encoding, self._language, self._seen = encoding, language, seen
        self._parser = Parser()
        self._reported: set[str] = set()

    def read(self, path: AnyPath) -> Iterator[Record]:
        for line, markup in read_elements(path, "DOC", self._encoding, self._language):
            passages = _passages(self._parser.events(markup))
            docid = next((text for name in ("docno", "docid") for tag, text in passages if tag == name), None)
            if docid is None:
                raise InputError("the document has no id in <DOCNO> or <DOCID>", path, line)
            docid = claim_id(docid, self._seen, path, line)
            indexed = _INDEXED - {tag for tag, paper in _LEFT_OUT.items() if paper.match(docid)}
            text = "\n".join([text for tag, text in passages if tag in indexed])
            if unknown := [passage for passage in passages if passage[0] not in _KNOWN]:
                text = self._with_unknown(text, unknown, f"{path}:{line}")
            yield Record(docid, text)

    def _with_unknown(self, text: str, unknown: list[tuple[str, str]], place: str) -> str:
        other = "\n".join(passage for _, passage in unknown)
        if text and len(other) < max(len(text), _NOTABLE_LENGTH):
            return text
        tag = max(unknown, key=lambda passage: len(passage[1]))[0].upper()
        if text:
            message = f"most of the document is in tags that are not indexed, such as <{tag}>"
        else:
            message = f"no known text tag holds text, so other tags, such as <{tag}>, are indexed"
        if message not in self._reported:
            self._reported.add(message)
            log.warning("%s: %s (further such documents are not reported)", place, message)
        return text or other


def _passages(events: Iterable[Event]) -> list[tuple[str, str]]:
    """Each run of text, with the tag that decides whether it is indexed."""
    passages, owners, text = [], ["doc"], ""
    for kind, value in events:
        if kind == "text":
            text += value
            continue
        owner = owners[-1]
        if text := text.strip():
            passages.append((owner, text))
            text = ""
        if kind == "end":
            owners.pop()
        elif kind == "start":
            inherits = value == "p" or (value not in _KNOWN and (owner in _TEXT or owner in _METADATA))
            owners.append(owner if inherits else value)
    return [*passages, (owners[-1], text.strip())] if text.strip() else passages
