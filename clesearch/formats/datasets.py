"""Documents, topics and judgments from ir_datasets, which is optional. An item's position stands for its line."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from clesearch.formats.fields import DOCUMENT_FIELDS
from clesearch.formats.ids import checked_id, claim_id
from clesearch.formats.language_codes import short_code
from clesearch.formats.names import plain_name
from clesearch.formats.records import Record
from clesearch.support.errors import AnyPath, InputError, first_line

Part = Literal["docs", "queries", "qrels"]

_PREFIX = "irds:"
_INSTALL = 'pip install "ir-datasets>=0.6,<0.7"'
# Dots occur in ids only within versions, as in car/v1.5, so `docs.jsonl` is a file.
_BARE_ID = re.compile(r"[a-z](?:[\w/-]|\.(?=\d))*", re.ASCII)
_CLIRMATRIX_CORPUS = re.compile(r"clirmatrix/[^/]+")
_NOUNS = {"docs": "documents", "queries": "topics", "qrels": "judgments"}
_TOPIC_FIELDS = ("title", "description", "narrative")


def is_dataset(source: AnyPath) -> bool:
    """Whether this is `irds:ID`, or a registered id that is not also a path. Nothing is downloaded."""
    if os.fspath(source).startswith(_PREFIX):
        return not os.path.lexists(source)
    if not _may_be_id(source) or not find_spec("ir_datasets"):
        return False
    registry = _library(source).registry
    return _name(source) in set(registry) or _is_generated(registry, _name(source))


def refuse_unreadable_id(source: AnyPath) -> None:
    """For a missing path that looks like an id, say that the library is missing too."""
    if _may_be_id(source) and "/" in _name(source) and not find_spec("ir_datasets"):
        raise InputError(f"no such file or folder; if it is an ir_datasets id, run {_INSTALL}", source)


def check_dataset(source: AnyPath, part: Part) -> None:
    """Raises InputError unless the data set exists and has that part. Nothing is downloaded."""
    if not _is_generated(_library(source).registry, _name(source)):
        _load(source, part)
    elif part != "docs" and _CLIRMATRIX_CORPUS.fullmatch(_name(source)):
        raise _lacks(source, part)


def dataset_documents(source: AnyPath) -> Iterator[Record]:
    """The documents, streamed."""
    check_dataset(source, "docs")
    return _documents(source)


def _documents(source: AnyPath) -> Iterator[Record]:
    seen: set[str] = set()
    for number, document in _items(source, "docs"):
        docid = claim_id(str(document.doc_id).strip(), seen, source, number)
        if hasattr(document, "default_text"):
            with _reported(source):  # of web pages, it needs further libraries
                text = document.default_text()
            if isinstance(title := getattr(document, "title", None), str) and title not in text:
                text = f"{title}\n{text}"
        else:
            row = {plain_name(name): value for name, value in document._asdict().items()}
            text = DOCUMENT_FIELDS.choose(row, source, number).text_of(row, source, number)
        yield Record(docid, text)
    if not seen:
        raise InputError("holds no documents", source)


def dataset_queries(source: AnyPath, language: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each topic's position and its values by name."""
    wanted = short_code(language)
    for number, query in _items(source, "queries"):
        values = query._asdict()
        if prefix := _translation_prefix(values, wanted, source):
            values = {name: values.get(prefix + name) for name in _TOPIC_FIELDS}
        elif hasattr(query, "default_text") and ("text" in values or values.keys().isdisjoint(_TOPIC_FIELDS[:2])):
            values["query"] = query.default_text()
        yield number, values | {"id": query.query_id}


def _translation_prefix(values: dict[str, Any], language: str | None, source: AnyPath) -> str:
    """NeuCLIR's and HC4's plain fields are English. `ht_` marks a human translation, and `mt_` a machine's."""
    if language in (None, "en") or not any(name.endswith(("ht_title", "mt_title")) for name in values):
        return ""
    prefixes = ("ht_", "mt_") if values.get("translation_lang") == language else (f"{language}_mt_",)
    for prefix in prefixes:
        if f"{prefix}title" in values:
            return prefix
    raise InputError(f"the topics are in English, and have no translation into {language!r}", source)


def dataset_judgments(source: AnyPath) -> Iterator[tuple[int, str, str, int]]:
    """Each judgment's position, topic, document and grade."""
    for number, judgment in _items(source, "qrels"):
        topic, docid = (checked_id(str(part).strip(), source, number) for part in (judgment.query_id, judgment.doc_id))
        yield number, topic, docid, int(judgment.relevance)


def _name(source: AnyPath) -> str:
    return (source if isinstance(source, str) else Path(source).as_posix()).removeprefix(_PREFIX)


def _may_be_id(source: AnyPath) -> bool:
    return bool(_BARE_ID.fullmatch(_name(source))) and not os.path.lexists(source)


def _is_generated(registry: Any, name: str) -> bool:
    """CLIRMatrix's ids are patterns, and merely loading one downloads a list of files."""
    return any(pattern.match(name) for pattern, _ in getattr(registry, "_patterns", ()))


def _library(source: AnyPath) -> Any:
    with _reported(source):  # importing it creates its home folder
        try:
            import ir_datasets
        except ImportError:
            raise InputError(f"needs the ir_datasets library; run {_INSTALL}", source) from None
    return ir_datasets


def _load(source: AnyPath, part: Part) -> Any:
    library = _library(source)
    with _reported(source):
        try:
            dataset = library.load(_name(source))
        except KeyError:
            cause = f"ir_datasets has no such id; see ir-datasets.com for the ids (the library comes from {_INSTALL})"
            raise InputError(cause, source) from None
    if not getattr(dataset, f"has_{part}")():
        raise _lacks(source, part)
    return dataset


def _lacks(source: AnyPath, part: Part) -> InputError:
    return InputError(f"this data set has no {_NOUNS[part]}; a longer or shorter id may have them", source)


def _items(source: AnyPath, part: Part) -> Iterator[tuple[int, Any]]:
    dataset = _load(source, part)
    with _reported(source):
        yield from enumerate(getattr(dataset, f"{part}_iter")(), 1)


@contextmanager
def _reported(source: AnyPath) -> Iterator[None]:
    """A failed download, a licensed file that is missing, or a damaged one."""
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ImportError, RuntimeError, ValueError) as error:
        raise InputError(f"ir_datasets cannot supply it: {first_line(error)}", source) from error
