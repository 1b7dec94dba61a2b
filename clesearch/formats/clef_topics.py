"""Topics in markup: CLEF's SGML, DIRECT XML and classic TREC."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass

from clesearch.formats.language_codes import short_code
from clesearch.formats.lines import known_encoding, read_head
from clesearch.formats.sgml import Parser, read_elements
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_MARKUP = re.compile(r"\s*<(\?xml|!|top(ics?)?[\s>]|.*?<top(ic)?[\s>])", re.IGNORECASE | re.DOTALL)
_TOPIC_TAG = re.compile(r"<(top|topic)[\s>]", re.IGNORECASE)
_FIELD_TAG = re.compile(r"(?:([a-z]{1,3})-)?(num|identifier|title|desc|description|narr|narrative)")
_NAMES = {"num": "id", "identifier": "id", "desc": "description", "narr": "narrative"}
_LABELS = {"id": "number:", "title": "topic:", "description": "description:", "narrative": "narrative:"}
_NUMBER = re.compile(r"C?0*([0-9]+)", re.IGNORECASE)


@dataclass
class _Field:
    tag: str
    name: str
    language: str | None
    text: str = ""


def is_markup(path: AnyPath, encoding: str | None) -> bool:
    return bool(_MARKUP.match(_head(path, encoding)))


def _head(path: AnyPath, encoding: str | None) -> str:
    return read_head(path).decode(known_encoding(encoding), "ignore").removeprefix("\ufeff")


def read_markup_topics(
    path: AnyPath, encoding: str | None, language: str | None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each topic's line, and its `id`, `title`, `description` and `narrative` as far as it has them."""
    head = _head(path, encoding).lower()
    tag = match[1] if (match := _TOPIC_TAG.search(head)) else "top"
    if tag == "topic" and "<?xml" not in head:
        encoding = encoding or "utf-8"  # XML's own default
    parser, wanted, is_warned = Parser(), short_code(language), False
    for line, markup in read_elements(path, tag, encoding, "ru" if "<ru-title>" in head else language):
        topic = {}
        for name, versions in _fields(parser, markup).items():
            if len(versions) > 1 and wanted not in versions:
                cause = f"the topic has its {name} in several languages; choose one of them with --topic-language"
                raise InputError(cause, path, line)
            stated = next(iter(versions))
            if wanted and stated and len(stated) == 2 and wanted not in versions and not is_warned:
                log.warning("%s: the topics are marked as %s, but are read as %s", path, stated, wanted)
                is_warned = True
            text = " ".join(versions.get(wanted, next(iter(versions.values()))).split())
            topic[name] = text[len(_LABELS[name]) :].lstrip() if text.lower().startswith(_LABELS[name]) else text
        if "id" not in topic:
            raise InputError("the topic has no <num> or <identifier>", path, line)
        # The judgments drop the C and the zeros, and trec_eval compares ids as strings.
        yield line, topic | {"id": number[1] if (number := _NUMBER.fullmatch(topic["id"])) else topic["id"]}


def _fields(parser: Parser, markup: str) -> dict[str, dict[str | None, str]]:
    """Texts by field and language. A field without an end tag stops at the next tag."""
    closed = set(re.findall(r"</([\w-]+)", markup.lower()))
    found: list[_Field] = []
    current = None
    for kind, value in parser.events(markup):
        if kind == "start" and (match := _FIELD_TAG.fullmatch(value)):
            found.append(current := _Field(value, _NAMES.get(match[2], match[2]), match[1]))
        elif current is None:
            continue
        elif kind == "text":
            current.text += value
        elif kind == "lang":
            current.language = current.language or value
        elif value == current.tag or current.tag not in closed:
            current = None
        else:
            current.text += " "
    fields: dict[str, dict[str | None, str]] = {}
    for field in found:
        versions, language = fields.setdefault(field.name, {}), short_code(field.language)
        versions[language] = f"{versions.get(language, '')} {field.text}"
    return fields
