import gzip
import json
import shutil

import numpy as np
import pytest
from support import DOCUMENTS, VECTORS, planted_vectors, save_space, scores, snapshot, write, write_jsonl

from clesearch import InputError, Searcher, build_index
from clesearch.index.dense import load_faiss

GOOD = '{"id": "a", "contents": "Hund"}\n'
BAD_FILES = {
    "malformed.jsonl": (GOOD + '{"id": "b", \n' + GOOD, ":2: not valid JSON"),
    "array.jsonl": (GOOD + "[1]\n", ":2: not a JSON object"),
    "no-id.jsonl": (GOOD + '{"contents": "x"}\n', ":2: no id"),
    "no-text.jsonl": (GOOD + '{"id": "b"}\n', ":2: no text"),
    "number.jsonl": (GOOD + '{"id": "b", "contents": 3}\n', ":2: the text"),
    "repeated.jsonl": (GOOD + "\n" + GOOD, ":3: the id 'a' is repeated"),
    "spaced.tsv": ("a\tHund\nb c\tKatze\n", ":2: the id 'b c' holds whitespace"),
    "latin-1.tsv": ("a\tHund\nb\tHäuser\n".encode("latin-1"), ":2: not utf-8"),
    "open-quote.csv": ('a,Hund\nb,"Katze\nc,Haus\n', ":2: not valid CSV"),
    "cut.jsonl.gz": (gzip.compress(GOOD.encode())[:-12], ": the compressed data is cut short"),
    "jsonl.txt": (GOOD, ": may be JSONL"),
    "unknown.xyz": (GOOD, ": the extension"),
    "empty.jsonl": ("", ": holds no documents"),
}


@pytest.fixture
def build(cli, space, tmp_path):
    return lambda collection, **flags: cli(
        "index", **{"input": collection, "language": "de", "space": space, "index": tmp_path / "index", **flags}
    )


@pytest.fixture
def copied(index, tmp_path):
    return shutil.copytree(index, tmp_path / "index")


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_collection_gets_one_line_and_leaves_nothing(tmp_path, build, name):
    content, message = BAD_FILES[name]
    path = write(tmp_path / name, content)
    assert build(path).refused(f"{path}{message}")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [({"language": "xx"}, "unknown language"), ({"language": "fi"}, "no fi"), ({"encoding": "x"}, "unknown encoding")],
)
def test_bad_flag_gets_one_line_and_leaves_nothing(tmp_path, build, collection, flags, cause):
    assert build(collection, **flags).refused(cause)
    assert not snapshot(tmp_path)


def test_index_survives_a_failed_rebuild(tmp_path, build, copied):
    bad = write(tmp_path / "bad.jsonl", GOOD + "{")
    before = snapshot(tmp_path)
    assert build(bad, overwrite=True).refused("bad.jsonl:2")
    assert snapshot(tmp_path) == before


def test_index_is_replaced_only_with_overwrite(tmp_path, build, copied):
    new = write(tmp_path / "new.dat", "a\tTür\n".encode("latin-1"))
    flags = {"format": "tsv", "encoding": "latin-1"}
    assert build(new, **flags).refused("--overwrite")
    assert len(scores(copied, "door", model="tbt-qt")) > 1
    assert build(new, overwrite=True, **flags).code == 0
    assert list(scores(copied, "door", model="tbt-qt")) == ["a"]


@pytest.mark.parametrize("name", ["index", "index/thesis.txt", "index/manifest.json"])
def test_foreign_file_or_folder_is_never_replaced(tmp_path, build, collection, name):
    write(tmp_path / name, '{"name": "mine"}')
    before = snapshot(tmp_path)
    assert build(collection, overwrite=True).refused("left alone")
    assert snapshot(tmp_path) == before


def test_inputs_inside_the_index_are_not_destroyed(build, collection, copied):
    inner_collection, inner_space = write(copied / "docs.jsonl", GOOD), save_space(copied / "space")
    before = snapshot(copied)
    assert build(inner_collection, overwrite=True).refused("collection lies inside")
    assert build(collection, space=inner_space, overwrite=True).refused("space lies inside")
    assert snapshot(copied) == before


@pytest.mark.parametrize("pattern", ["manifest.json", "corpus/docids", "lucene/segments_*"])
def test_damaged_index_is_refused_and_can_be_rebuilt(build, collection, copied, pattern):
    path = next(copied.glob(pattern))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        Searcher(copied, "en", model="ensemble")
    assert build(collection, overwrite=True).code == 0


def test_index_of_a_later_format_asks_for_an_upgrade(copied):
    path = copied / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 999}))
    with pytest.raises(InputError, match="upgrade"):
        Searcher(copied, "en", model="lm-un")


@pytest.mark.parametrize("text", ["", "zorblax"])
def test_collection_without_vectors_is_searched_by_spelling(tmp_path, build, text):
    assert build(write_jsonl(tmp_path / "docs.jsonl", {"a": text})).code == 0
    assert list(scores(tmp_path / "index", "dog zorblax", model="ensemble")) == (["a"] if text else [])


def test_dense_folder_has_pyserinis_layout(index):
    scores(index, "dog", model="agg-idf")
    folder = index / "dense" / "indexed" / "agg-idf"
    faiss = load_faiss()
    stored, docids = faiss.read_index(str(folder / "index")), (folder / "docid").read_text().splitlines()
    assert docids == [docid for docid, text in DOCUMENTS.items() if text not in ("", "zorblax")]
    assert (stored.ntotal, stored.metric_type) == (len(docids), faiss.METRIC_INNER_PRODUCT)
    query = VECTORS["en"]["dog"]
    cosines, rows = stored.search(query[None] / np.linalg.norm(query), len(docids))
    found = {docids[row]: cosine for row, cosine in zip(rows[0], cosines[0], strict=True)}
    assert found == pytest.approx(scores(index, "dog", model="agg-idf"), abs=1e-5)


@pytest.mark.parametrize("model", ["agg-idf", "agg-add", "ensemble"])
def test_search_with_another_space_equals_an_index_built_with_it(tmp_path, collection, copied, model):
    other = save_space(tmp_path / "space", planted_vectors(seed=5))
    build_index(collection, tmp_path / "other", "de", space=other, stemmer="none")
    before = scores(copied, "dog snow", model=model)
    expected = scores(tmp_path / "other", "dog snow", model=model)
    assert scores(copied, "dog snow", model=model, space=other) == expected != before
    assert scores(copied, "dog snow", model=model) == before


class TestIndexedSpace:
    @pytest.fixture
    def home(self, tmp_path, collection):
        home = tmp_path / "home"
        build_index(collection, home / "index", "de", space=save_space(home / "space"), stemmer="none")
        return home

    @pytest.fixture
    def expected(self, index):
        return scores(index, "dog", model="ensemble")

    def test_changed_space_is_refused(self, home):
        save_space(home / "space", planted_vectors(seed=5))
        with pytest.raises(InputError, match="no longer the space"):
            scores(home / "index", "dog", model="ensemble")

    def test_moved_space_must_be_named(self, home, expected):
        moved = (home / "space").rename(home / "moved")
        with pytest.raises(InputError, match=r"gone.*--space"):
            scores(home / "index", "dog", model="ensemble")
        assert scores(home / "index", "dog", model="ensemble", space=moved) == expected
        assert scores(home / "index", "zorblax", model="lm-un")

    def test_index_and_space_move_together(self, home, expected):
        assert scores(home.rename(home.with_name("away")) / "index", "dog", model="ensemble") == expected

    def test_index_moves_alone(self, home, expected):
        assert scores((home / "index").rename(home.with_name("away")), "dog", model="ensemble") == expected

    def test_open_searcher_outlives_a_rebuild(self, home, expected):
        with Searcher(home / "index", "en", model="ensemble") as searcher:
            new = write(home / "new.jsonl", GOOD)
            build_index(new, home / "index", "de", space=home / "space", overwrite=True)
            assert {hit.docid: hit.score for hit in searcher.search("dog", 1000)} == expected
