"""Topics: `id<TAB>text`, CSV, JSON, CLEF's and TREC's markup, or a data set's."""

from collections.abc import Sequence
from dataclasses import replace

from clesearch.formats.clef_topics import is_markup, read_markup_topics
from clesearch.formats.datasets import dataset_queries, is_dataset, refuse_unreadable_id
from clesearch.formats.fields import Fields
from clesearch.formats.ids import claim_id
from clesearch.formats.lines import extension
from clesearch.formats.names import TOPIC_IDS
from clesearch.formats.records import Entries, RecordReader
from clesearch.support.errors import AnyPath, InputError

_FORMAT_OF = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}
_FIELDS = Fields(
    ids=("id", "_id", *TOPIC_IDS, "num", "number"),
    titles=(),
    texts=(
        ("query",), ("title", "description", "desc", "text"), ("contents",), ("question",),
        ("abstract", "frage", "inhalt", "beschreibung", "texte", "testo", "texto", "текст", "запрос", "内容"),
    ),
)  # fmt: skip
_SPELLINGS = {"title": ("title",), "description": ("description", "desc"), "narrative": ("narrative", "narr")}


def read_topics(
    path: AnyPath, encoding: str | None = None, *, fields: Sequence[str] | None = None, language: str | None = None
) -> dict[str, str]:
    """Texts by topic id, in the file's order.

    Ids are kept exactly (`007` stays `007`), except in markup, where they are spelled as in the judgments.
    `fields` are among title, description and narrative; the default is the first two, or the topic's only text.
    `language` settles the encoding of CLEF's SGML, and chooses among translations.
    """
    chosen = [] if fields is None else topic_fields(fields)
    names = _FIELDS
    if chosen:
        wanted = tuple(spelling for field in chosen for spelling in _SPELLINGS[field])
        names = replace(_FIELDS, texts=(wanted,), unwanted=(*_FIELDS.text_names, *_SPELLINGS["narrative"]))
    topics: dict[str, str] = {}
    seen: set[str] = set()
    found: set[str] = set()
    for number, row, choice in _entries(path, names, encoding, language):
        topic = claim_id(choice.id_of(row, path, number), seen, path, number)
        topics[topic] = choice.text_of(row, path, number)
        found.update(field for field in chosen if any(map(row.get, _SPELLINGS[field])))
    if not topics:
        raise InputError("holds no topics", path)
    if missing := [field for field in chosen if field not in found]:
        raise InputError(f"no topic has a {' or a '.join(missing)}; check --topic-fields", path)
    return topics


def _entries(path: AnyPath, names: Fields, encoding: str | None, language: str | None) -> Entries:
    if is_dataset(path):
        rows = dataset_queries(path, language)
    else:
        refuse_unreadable_id(path)
        if not is_markup(path, encoding):
            return RecordReader(names, encoding).read(path, _FORMAT_OF.get(extension(path), "tsv"))
        rows = read_markup_topics(path, encoding, language)
    return ((number, row, names.choose(row, path, number)) for number, row in rows)


def topic_fields(fields: Sequence[str]) -> list[str]:
    """The full names, in the order given."""
    full = {spelling: field for field, spellings in _SPELLINGS.items() for spelling in spellings}
    given = [name.strip().lower() for name in (fields.split(",") if isinstance(fields, str) else fields)]
    for name in given or [""]:
        if name not in full:
            raise InputError(f"unknown topic field {name!r}; choose from {', '.join(_SPELLINGS)}")
    return list(dict.fromkeys(full[name] for name in given))
