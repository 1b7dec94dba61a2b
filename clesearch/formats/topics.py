"""Topics: `id<TAB>text`, CSV, JSON, CLEF's and TREC's markup, or a data set's."""

from collections.abc import Iterator, Sequence

from clesearch.errors import AnyPath, InputError
from clesearch.formats.clef_topics import is_markup, read_markup_topics
from clesearch.formats.datasets import dataset_queries, is_dataset, refuse_unreadable_id
from clesearch.formats.ids import claim_id
from clesearch.formats.lines import extension
from clesearch.formats.names import TOPIC_IDS, Fields
from clesearch.formats.records import Row, id_of, read_rows, text_of

_FORMAT_OF = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}
_FIELDS = Fields(
    ids=("id", "_id", *TOPIC_IDS, "num", "number"),
    texts=(("query",), ("title", "description", "desc", "text"), ("contents",), ("question",)),
)
_SPELLINGS = {"title": ("title",), "description": ("description", "desc"), "narrative": ("narrative", "narr")}


def read_topics(
    path: AnyPath, encoding: str | None = None, *, fields: Sequence[str] | None = None, language: str | None = None
) -> dict[str, str]:
    """Texts by topic id, in the file's order.

    Ids are kept exactly (`007` stays `007`), except in markup, where they are spelled as in the judgments.
    `fields` are among title, description and narrative; the default is the first two, or the topic's only text.
    `language` settles the encoding of CLEF's SGML, and chooses among translations.
    """
    chosen = None if fields is None else topic_fields(fields)
    names = _FIELDS if chosen is None else Fields(_FIELDS.ids, (*_FIELDS.texts, *_SPELLINGS.values()))
    topics: dict[str, str] = {}
    seen: set[str] = set()
    found: set[str] = set()
    for number, row in _rows(path, names, encoding, language):
        topic = claim_id(id_of(row, names, path, number), seen, path, number)
        if chosen is None:
            topics[topic] = text_of(row, names, path, number)
        else:
            parts = {field: text for field in chosen if (text := _field_text(row, field, path, number))}
            topics[topic] = "\n".join(parts.values())
            found.update(parts)
    if not topics:
        raise InputError("holds no topics", path)
    if missing := [field for field in chosen or () if field not in found]:
        raise InputError(f"no topic has a {' or a '.join(missing)}; check --topic-fields", path)
    return topics


def _rows(path: AnyPath, names: Fields, encoding: str | None, language: str | None) -> Iterator[tuple[int, Row]]:
    if is_dataset(path):
        return dataset_queries(path, language)
    refuse_unreadable_id(path)
    if is_markup(path, encoding):
        return read_markup_topics(path, encoding, language)
    return read_rows(path, _FORMAT_OF.get(extension(path), "tsv"), names, encoding)


def topic_fields(fields: Sequence[str]) -> list[str]:
    """The full names, in the order given."""
    full = {spelling: field for field, spellings in _SPELLINGS.items() for spelling in spellings}
    given = [name.strip().lower() for name in (fields.split(",") if isinstance(fields, str) else fields)]
    for name in given or [""]:
        if name not in full:
            raise InputError(f"unknown topic field {name!r}; choose from {', '.join(_SPELLINGS)}")
    return list(dict.fromkeys(full[name] for name in given))


def _field_text(row: Row, field: str, path: AnyPath, number: int) -> str:
    if not any(row.get(name) for name in _SPELLINGS[field]):
        return ""
    return text_of(row, Fields((), (_SPELLINGS[field],)), path, number)
