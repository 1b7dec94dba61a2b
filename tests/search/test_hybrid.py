"""Fusion, re-scoring and the edges of the default model."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from math import exp, sqrt

import numpy as np
import pytest
from clesearch.search.fuse import fuse_scores
from support import DOCUMENTS, GERMAN, scores, snapshot, write_jsonl

from clesearch import Searcher, build_index
from clesearch.search import coverage
from clesearch.search.models import COMPONENTS
from clesearch.search.ranking import Ranking

QUERY = "dog and moon in the snow of zorblax"


def test_hybrid_is_the_default(index):
    assert scores(index, QUERY) == scores(index, QUERY, model="hybrid") != {}


@pytest.mark.parametrize(
    ("weight", "known", "is_cut", "expected"),
    [
        (1, 1, False, [0, 0.25, 1]),
        (1, 1, True, [0.125, 0.25, 1]),
        (0, 1, False, [1, 0.5, -0.25]),
        (0, 0.5, True, [0.5, 0.25, -0.125]),
        (0.6, 1, False, [0.4, 0.35, 0.5]),
    ],
)
def test_fused_scores_are_shares_of_each_sides_best(weight, known, is_cut, expected):
    sparse = Ranking(np.array([7, 3]), np.array([8, 2], np.float32))
    dense = Ranking(np.array([1, 3]), np.array([0.8, 0.4], np.float32))
    fused = fuse_scores(sparse, dense, lambda rows: [{7: -0.2}[row] for row in rows], weight, known, is_cut)
    assert fused.rows.tolist() == [1, 3, 7]
    assert fused.scores == pytest.approx(expected)


def test_lambda_of_1_without_alignment_is_psq(index):
    sparse = scores(index, QUERY, model="psq")
    expected = {docid: score / max(sparse.values()) for docid, score in sparse.items()}
    assert scores(index, QUERY, lambda_=1, without=["alignment"]) == pytest.approx(expected)


def test_lambda_of_0_leaves_the_dense_side(index):
    found = scores(index, "moon horse", lambda_=0, without=["alignment"])
    best = next(iter(found))
    assert (DOCUMENTS[best], found[best]) == ("mond pferd", pytest.approx(1))


@pytest.mark.parametrize("words", [1, 2, 5])
@pytest.mark.parametrize("sizes", [[1], [3, 1, 8, 9, 16, 17, 41, 1]])
def test_coverage_against_plain_loops(words, sizes):
    rng = np.random.default_rng(0)
    table = rng.random((words, sum(sizes)), np.float32) ** 6
    weights, places = rng.uniform(0.5, 3, words), rng.random(words)
    shares, half, decay = weights / weights.sum(), coverage._HALF_PASSAGE, coverage._ORDER_DECAY

    def recall(rows):
        return sum(share * max(row) for share, row in zip(shares, rows, strict=True))

    def figures(rows):
        size = rows.shape[1]
        near = [(one, other) for one in range(size) for other in range(size) if abs(one - other) <= 1]
        pairs = sum(
            (shares[at] + shares[at + 1]) / 2 * max(sqrt(rows[at, one] * rows[at + 1, other]) for one, other in near)
            for at in range(words - 1)
        )
        passages = [recall(rows[:, start : start + 2 * half]) for start in range(0, size, half)]
        damped = [
            [value * exp(-decay * abs((at + 0.5) / size - place)) for at, value in enumerate(row)]
            for row, place in zip(rows, places, strict=True)
        ]
        return recall(rows), pairs if words > 1 else recall(rows), max(passages), passages[0], recall(damped)

    expected = [figures(rows) for rows in np.split(table, np.cumsum(sizes)[:-1], axis=1)]
    covered = coverage.Coverage(table, np.array(sizes), weights)
    found = np.column_stack([covered.anywhere(), covered.in_pairs(), *covered.in_passages(), covered.in_order(places)])
    assert found == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("component", COMPONENTS)
def test_each_component_can_be_switched_off(index, component):
    assert DOCUMENTS[next(iter(scores(index, "moon horse", without=[component])))] == "mond pferd"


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
    assert len(Ranking(np.arange(len(values)), np.array(values, np.float32)).first(count)) == expected
