"""Fusion, re-scoring and the edges of the default model."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import GERMAN, scores, snapshot, write_jsonl

from clesearch import Searcher, build_index
from clesearch.search.ranking import with_ties

QUERY = "dog and moon in the snow of zorblax"


def test_hybrid_is_the_default(index):
    assert scores(index, QUERY) == scores(index, QUERY, model="hybrid") != {}


def test_lambda_of_1_without_alignment_is_psq(index):
    sparse = scores(index, QUERY, model="psq")
    found = scores(index, QUERY, lambda_=1, without=["alignment"])
    factor = max(found.values()) / max(sparse.values())
    assert found == pytest.approx({docid: factor * score for docid, score in sparse.items()}, rel=1e-5)


def test_lambda_of_0_leaves_the_dense_side(index):
    with Searcher(index, "en", lambda_=0, without=["alignment"]) as searcher:
        [best] = searcher.explain_hits("moon horse", 1)
    assert best.text == "mond pferd" and best.parts["sparse"] == 0 < best.parts["dense"]


@pytest.mark.parametrize(
    ("documents", "query", "expected"),
    [
        ({"a": "hund"}, "dog", ["a"]),
        ({"a": "hund katze zorblax"}, "dog zorblax", ["a"]),
        ({"a": "", "b": "der die das"}, "dog zorblax", []),
        ({"a": "zorblax", "b": "quux", "c": ""}, "dog zorblax", ["a"]),
        ({"a": "zorblax", "b": "quux"}, "dog", []),
        ({"a": "hund", "b": "katze"}, "zorblax", []),
        ({"a": "katze " * 6000 + "zorblax", "b": "hund"}, "zorblax", ["a"]),
    ],
    ids=["one word", "one document", "empty", "no vectors", "no vectors or match", "unknown query", "long document"],
)
def test_odd_collection(tmp_path, space, documents, query, expected):
    build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "de", space=space)
    with Searcher(tmp_path / "index", "en") as searcher:
        hits = searcher.search(query)
        assert [hit.docid for hit in hits] == expected
        for hit in hits:
            assert 0 < hit.score == searcher.explain(query, hit.docid).score


def test_query_of_2000_words(index):
    found = scores(index, " ".join([*(f"word{number}" for number in range(2000)), *GERMAN]))
    assert found
    assert np.isfinite(list(found.values())).all()


@pytest.fixture
def unsearched(index, tmp_path):
    return shutil.copytree(index, tmp_path / "index", ignore=shutil.ignore_patterns("from-*"))


def test_hubness_is_computed_once_and_kept(unsearched):
    found = scores(unsearched, QUERY)
    penalty = unsearched / "dense" / "indexed" / "from-en" / "penalty.npy"
    written = penalty.stat().st_mtime_ns
    assert scores(unsearched, QUERY) == found
    assert penalty.stat().st_mtime_ns == written


def test_read_only_index_is_left_as_it_is(index, unsearched, monkeypatch):
    expected, before, access = scores(index, QUERY), snapshot(unsearched), os.access
    # File modes would not stop root.
    monkeypatch.setattr(os, "access", lambda path, mode: str(unsearched) not in str(path) and access(path, mode))
    assert scores(unsearched, QUERY) == expected
    assert snapshot(unsearched) == before


def test_first_searches_at_the_same_time(index, unsearched):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: scores(unsearched, QUERY), range(4))) == [scores(index, QUERY)] * 4


@pytest.mark.parametrize("copies", [101, 5000])
def test_the_cut_for_alignment_does_not_part_copies(tmp_path, space, copies):
    texts = {f"copy{number}": "hund haus mond" for number in range(copies)} | {"best": "hund haus", "other": "pferd"}
    build_index(write_jsonl(tmp_path / "docs.jsonl", texts), tmp_path / "index", "de", space=space)
    found = scores(tmp_path / "index", "dog house", k=6000)
    unaligned = scores(tmp_path / "index", "dog house", k=6000, without=["alignment"])
    assert [found[f"copy{number}"] for number in range(copies)] == pytest.approx([found["copy0"]] * copies, abs=1e-5)
    assert found["copy0"] > unaligned["copy0"] + 1


@pytest.mark.parametrize("kinds", [1, 50])
def test_copies_of_weaker_documents_do_not_crowd_out_the_best(tmp_path, space, kinds):
    """The weaker ones win on frequency, and lose once it is seen that their two words stand far apart."""
    weaker = [f"hund hund hund {'milch ' * 20}wort{kind} haus haus haus" for kind in range(kinds)]
    texts = {f"copy{number}": weaker[number % kinds] for number in range(5000)}
    texts |= {"best": f"hund haus {'milch ' * 25}"} | {f"other{number}": "pferd mond" for number in range(100)}
    build_index(write_jsonl(tmp_path / "docs.jsonl", texts), tmp_path / "index", "de", space=space)
    assert "best" not in scores(tmp_path / "index", "dog house", without=["alignment"])
    assert next(iter(scores(tmp_path / "index", "dog house"))) == "best"


@pytest.mark.parametrize(
    ("values", "count", "expected"),
    [
        ([3, 2, 1], 2, 2),
        ([3, 2, 1], 5, 3),
        ([], 5, 0),
        ([3, 0.35438865, 0.35438862, 0.35438859, 0.3543], 2, 4),
        ([1] * 50, 2, 20),
    ],
)
def test_the_first_few_take_in_what_ties_but_for_rounding(values, count, expected):
    assert with_ties(np.array(values, np.float32), count) == expected
