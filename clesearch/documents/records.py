"""Documents from records: JSON objects, a table's rows, and what a program hands over."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from clesearch.documents.document import Document
from clesearch.formats.collection import CollectionReader
from clesearch.formats.fields import Choice, Fields, Row
from clesearch.formats.ids import claim_id
from clesearch.formats.names import by_plain_name
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import NAMES, find_language

_GIVEN = "the documents"
"""Stands for the file in messages, as an item's position does for the line."""
_LANGUAGE_NAMES = ("language", "lang")
# Leading zeros and 16 digits mark a code, and `1,250` may be either of two numbers.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+|,[0-9]{1,2})?")


def file_records(reader: CollectionReader, path: Path, file_format: str) -> Iterator[Document]:
    is_table = file_format != "jsonl"
    for number, row, choice in reader.records.read(path, file_format):
        docid = claim_id(choice.id_of(row, path, number), reader.seen, path, number)
        if choice.titles or choice.unread:
            yield _document(docid, row, choice, reader.records.spellings, is_table, path, number)
        else:
            yield Document(docid, choice.text_of(row, path, number))


def given_documents(items: Iterable[object], fields: Fields) -> Iterator[Document]:
    """`Document`s and mappings, checked as a file's records are."""
    seen: set[str] = set()
    spellings: dict[str, str] = {}
    for number, item in enumerate(items, 1):
        if isinstance(item, Document):
            document = _checked(item, number)
        elif isinstance(item, Mapping):
            document = _from_mapping(item, fields, spellings, number)
        else:
            raise InputError(f"expected a Document or a mapping, not {type(item).__name__}", _GIVEN, number)
        yield replace(document, id=claim_id(document.id, seen, _GIVEN, number))
    if not seen:
        raise InputError("no documents are given")
    if spellings:
        fields.check_named(spellings, _GIVEN)


def _checked(document: Document, number: int) -> Document:
    for name in ("id", "text", "title"):
        if not isinstance(getattr(document, name), str):
            raise InputError(f"the {name} is not a string", _GIVEN, number)
    language = _language_code(str(document.language)) if document.language else None
    if document.language and not language:
        raise InputError(f"unknown language {document.language!r}; use an ISO 639 code such as de", _GIVEN, number)
    return replace(document, fields=_as_json(document.fields, number), language=language)


def _from_mapping(item: Mapping[Any, Any], fields: Fields, spellings: dict[str, str], number: int) -> Document:
    values = _as_json(item, number)
    if isinstance(values.get("fields"), dict):  # the shape of a Document
        values = values.pop("fields") | values
    row = by_plain_name(values, spellings)
    choice = fields.choose(row, _GIVEN, number)
    return _document(choice.id_of(row, _GIVEN, number), row, choice, spellings, False, _GIVEN, number)


def _as_json(values: Mapping[Any, Any], number: int) -> dict[str, Any]:
    """Dates become ISO strings, NumPy's numbers plain ones, NaN null, and other objects their `str`."""
    try:
        encoded = orjson.dumps(dict(values), default=str, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be stored as JSON ({error})", _GIVEN, number) from None
    return dict(orjson.loads(encoded))


def _document(
    docid: str, row: Row, choice: Choice, spellings: Mapping[str, str], is_table: bool, path: AnyPath, number: int
) -> Document:
    text, title = choice.text_of(row, path, number), choice.title_of(row, path, number)
    below = text.removeprefix(f"{title}\n") if text != title else ""
    if title and below.partition("\n")[0] != title:  # or else `contents` would lack one of the two
        text = below
    values, language = {}, None
    for name in (*choice.spare, *choice.unread):
        value = _cell_value(row[name]) if is_table else row[name]
        if name in _LANGUAGE_NAMES and isinstance(value, str) and (code := _language_code(value)):
            language = language or code
        elif value is not None:
            values[spellings.get(name, name)] = value
    return Document(docid, text, title, values, language)


def _cell_value(cell: str) -> str | int | float | None:
    cell = cell.strip()
    if number := _NUMBER.fullmatch(cell):
        written = cell.replace(",", ".")
        value = float(written) if number[1] else int(cell)
        return value if str(value) == written else written  # version 1.10 is not 1.1; a range reads text too
    return cell or None


@lru_cache(maxsize=1024)
def _language_code(name: str) -> str | None:
    """`de` for `de-AT`, `deu` or `German`. None for `Python` or `unknown`."""
    try:
        return find_language(NAMES.get(name.strip().lower(), name)).code
    except InputError:
        return None
