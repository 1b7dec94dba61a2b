"""Titles, fields and pages in an index, and filters and clauses' roles in its engines."""

import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from support import DOCUMENTS, ROOT

from clesearch import InputError, build_index, update_index
from clesearch.documents.details import details_of
from clesearch.documents.document import Document
from clesearch.documents.filters import parse_filter
from clesearch.index import faiss_files
from clesearch.index.dense import Weighting
from clesearch.index.local import LocalIndex
from clesearch.lucene.query import BM25, CONTENTS, Clause, Dirichlet

TEXTS = [text for text in DOCUMENTS.values() if len(text) > 30]
PLAIN = [Document(f"plain{n}", TEXTS[n % len(TEXTS)]) for n in range(260)]  # more than a batch, without any fields
NUMBERED = [
    Document(f"n{n}", TEXTS[n % len(TEXTS)], fields={"n": n, "kind": "rare" if n % 50 == 0 else ["usual", "usual"]})
    for n in range(300)
]
UNUSUAL = [
    Document("titled", "eins\nzwei", "Titel", {"tags": ["ä", 1.5, None], "by": {"name": "Ute"}}, pages=(0, 5)),
    Document("repeated", "Titel\ntext", "Titel"),
    Document("only-title", "", "Zwei\nZeilen"),
]
DECOMPOSED = Document("decomposed", "Tu\u0308r Sil\u00adbe Ende", "Tu\u0308ren", pages=(0, 5, 12))
QUERY = [Clause("dog", {"hund": 1.0, "katze": 0.5}), Clause("house", {"haus": 1.0}, 0.7)]
FILTERS = [
    (["kind=rare"], range(0, 300, 50)),
    (["n>=100", "n<200", "kind!=rare"], set(range(101, 200)) - {150}),
    (["n=7", "n=299"], [7, 299]),
    (["absent=1"], []),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, space):
    folder = tmp_path_factory.mktemp("fields") / "index"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(faiss_files, "COMPRESSED_FROM", 16)
        build_index([*PLAIN, *NUMBERED, *UNUSUAL, DECOMPOSED], folder, "de", space=space, stemmer="none")
    return folder


@pytest.fixture(scope="module")
def opened(folder):
    with closing(LocalIndex(folder)) as index:
        yield index


def found(index, query=QUERY, filters=(), depth=1000, similarity=None):
    engine = index.engine(similarity or BM25(0.9, 0.4), CONTENTS)
    hits = engine.prepare(query, depth, list(map(parse_filter, filters)))()
    return {index.documents.docids[row]: score for row, score in zip(hits.rows, hits.scores, strict=True)}


def test_documents_come_back_as_they_went_in(opened):
    for document in [*PLAIN, *NUMBERED, *UNUSUAL]:
        assert opened.stored(document.id) == replace(document, language="de")
    assert opened.lucene.fields(opened.documents.row_of["titled"]) == {"id": "titled", "contents": "Titel\neins\nzwei"}


def test_pages_fit_the_normalised_text(opened):
    stored = opened.stored("decomposed")
    assert stored.title == "Türen"
    assert [stored.text[start:] for start in stored.pages] == ["Tür Silbe Ende", "Silbe Ende", "Ende"]


def test_fields_are_named_and_those_with_few_values_counted(opened):
    assert opened.field_names == {"n", "kind", "tags", "by.name"}
    assert opened.field_counts()["kind"] == {"usual": 294, "rare": 6} and "n" not in opened.field_counts()
    assert opened.field_counts([parse_filter("n<=50")]) == {"kind": {"usual": 49, "rare": 2}}


@pytest.mark.parametrize("similarity", [BM25(0.9, 0.4), Dirichlet(1000)])
@pytest.mark.parametrize(("filters", "numbers"), FILTERS)
def test_lucene_filters_before_the_cut_and_keeps_the_scores(opened, filters, numbers, similarity):
    everything = found(opened, similarity=similarity)
    expected = {f"n{n}": everything[f"n{n}"] for n in numbers if f"n{n}" in everything}
    assert found(opened, filters=filters, similarity=similarity) == expected
    best = found(opened, filters=filters, depth=3, similarity=similarity)
    assert sorted(best.values())[-3:] == sorted(expected.values())[-3:]


def test_negation_keeps_documents_without_the_field(opened):
    assert found(opened, filters=["absent!=1"]) == found(opened) != {}


@pytest.mark.parametrize("kind", ["compressed", "exact", "papers"])
@pytest.mark.parametrize(("filters", "numbers"), FILTERS)
def test_faiss_filters_before_the_cut(opened, filters, numbers, kind):
    space = opened.indexed_space()
    vectors = opened.dense(space, Weighting()) if kind == "papers" else opened.whitened(space)
    assert (vectors.planes is None) == (kind == "papers")
    allowed = np.array([opened.documents.row_of[f"n{n}"] for n in numbers], int)
    queries = vectors.of(opened.documents, np.arange(2))
    nearest = vectors.nearest(queries, 3, kind == "exact", list(map(parse_filter, filters)))
    for query, listed in zip(queries, nearest, strict=True):
        assert set(listed.rows) <= set(allowed)
        expected = np.sort(vectors.of(opened.documents, allowed) @ query)[-3:]
        assert np.sort(listed.scores)[-3:] == pytest.approx(expected, abs=1e-5)


def test_required_and_excluded_clauses(opened):
    def having(word):
        return {docid: score for docid, score in everything.items() if word in opened.text(docid).split()}

    everything = found(opened)
    assert found(opened, [QUERY[0], QUERY[1]._replace(role="required")]) == having("haus") != everything
    remaining = found(opened, [*QUERY, Clause("bread", {"brot": 0.5, "nichts": 1.0}, role="excluded")])
    assert remaining and having("brot") and remaining.items() == everything.items() - having("brot").items()
    assert found(opened, [*QUERY, Clause("unknown", {}, role="excluded")]) == everything
    assert found(opened, [*QUERY, Clause("unknown", {}, role="required")]) == {}
    assert found(opened, [QUERY[0]._replace(role="excluded")]) == {}


def test_update_carries_fields(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "index")
    new = Document("n50", "hund", "Neu", {"kind": "new", "n": 50})
    update_index(copy, [new], ["plain0", "n0", "titled"])
    with closing(LocalIndex(copy)) as index:
        for document in (new, NUMBERED[1], UNUSUAL[1], PLAIN[1]):
            assert index.stored(document.id) == replace(document, language="de")
        assert index.field_names == {"n", "kind"}
        assert index.field_counts([parse_filter("n<=100")]) == {"kind": {"usual": 98, "new": 1, "rare": 1}}
        assert list(found(index, filters=["n=50", "n=0"])) == ["n50"]


def test_format_1_has_no_fields_until_an_update_brings_some(tmp_path):
    copy = shutil.copytree(ROOT / "tests" / "stored" / "1", tmp_path / "stored") / "index"
    with closing(LocalIndex(copy)) as index:
        assert not index.field_names and found(index) and not found(index, filters=["year>0"])
    update_index(copy, [Document("dated", "hund", fields={"year": 2020})])
    with closing(LocalIndex(copy)) as index:
        assert index.stored("new") == Document("new", "Ein Welpe im Schnee", language="de")
        assert list(found(index, filters=["year>0"])) == ["dated"]


def test_field_that_is_no_json_is_refused_with_its_document():
    with pytest.raises(InputError, match="'odd'"):
        details_of(Document("odd", "hund", fields={"x": object()}))
