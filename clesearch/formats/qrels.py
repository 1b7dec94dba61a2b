"""Relevance judgments: TREC's `topic 0 docid grade`, BEIR's three columns, or a data set's."""

from collections.abc import Iterator

from clesearch.formats.columns import Layouts, read_columns, whole_number
from clesearch.formats.datasets import dataset_judgments, is_dataset, refuse_unreadable_id
from clesearch.support.errors import AnyPath, InputError

Qrels = dict[str, dict[str, int]]

_LAYOUTS = Layouts(
    values=("grade", "relevance", "rel", "label", "judgment", "judgement", "relevant", "score"),
    bare={4: "topic 0 docid grade", 3: "topic docid grade"},
)
_MAX_GRADE = 1_000_000  # trec_eval allocates a counter for every grade up to the highest


def read_qrels(path: AnyPath, encoding: str | None = None) -> Qrels:
    qrels: Qrels = {}
    for number, topic, docid, grade in dataset_judgments(path) if is_dataset(path) else _judgments(path, encoding):
        if qrels.setdefault(topic, {}).setdefault(docid, grade) != grade:
            raise InputError(f"topic {topic} has two different grades for document {docid}", path, number)
    if not qrels:
        raise InputError("holds no judgments", path)
    return qrels


def _judgments(path: AnyPath, encoding: str | None) -> Iterator[tuple[int, str, str, int]]:
    refuse_unreadable_id(path)
    for number, topic, docid, _, text in read_columns(path, encoding, _LAYOUTS):
        if (grade := whole_number(text)) is None:
            raise InputError(f"the grade {text[:80]!r} is not a whole number", path, number)
        if abs(grade) > _MAX_GRADE:
            raise InputError(f"the grade {text[:80]} is beyond {_MAX_GRADE:,}; is it an id?", path, number)
        yield number, topic, docid, grade
