"""A document as it is stored: its `contents`, and the details that give back the rest."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson

from clesearch.documents.document import Document
from clesearch.support.errors import InputError
from clesearch.text.words import normalise


def normalised(document: Document) -> Document:
    text = normalise(document.text)
    title = normalise(document.title) if document.title else ""
    if text == document.text and title == document.title:
        return document
    return replace(document, text=text, title=title, pages=_moved(document.pages, document.text, len(text)))


def _moved(pages: Sequence[int], text: str, new_length: int) -> tuple[int, ...]:
    """Where the pages start once the text is normalised."""
    moved = []
    previous = length = 0
    for start in pages:
        length += len(normalise(text[previous:start]))
        moved.append(min(length, new_length))
        previous = start
    return tuple(moved)


def details_of(document: Document) -> bytes:
    """One line of JSON, or nothing for a document that has only its text."""
    if not (document.title or document.fields or len(document.pages)):
        return b""
    details: dict[str, Any] = {}
    if document.title:
        details["title"] = document.title
        details["text_start"] = len(document.contents) - len(document.text)
    if document.fields:
        details["fields"] = dict(document.fields)
    if len(document.pages):
        details["pages"] = list(document.pages)
    try:
        return orjson.dumps(details, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise InputError(f"the fields of the document {document.id!r} cannot be stored as JSON: {error}") from None


def fields_in(details: bytes) -> dict[str, Any]:
    fields: dict[str, Any] = orjson.loads(details).get("fields", {}) if details else {}
    return fields


def restored(docid: str, contents: str, details: bytes, language: str | None = None) -> Document:
    found = orjson.loads(details) if details else {}
    return Document(
        id=docid,
        text=contents[found.get("text_start", 0) :],
        title=found.get("title", ""),
        fields=found.get("fields", {}),
        language=language,
        pages=tuple(found.get("pages", ())),
    )
