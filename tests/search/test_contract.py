"""What holds for every retrieval model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import DOCUMENTS, T5, run_lines, write_jsonl

from clesearch import Searcher, build_index
from clesearch.search.models import MODELS

# `zorblax`, `mond` and `pferd` match by spelling, so that a model without translation has hits and ties too.
TOPICS = {
    "007": "the dog and the cat of zorblax",
    "tied": "mond pferd, moon and horse",
    "C3": "water, water, bread and zorblax",
    "none": "the of and",
    "10": "zorblax",
}


def open_searcher(index, model, **settings):
    if "translator" in MODELS[model].reads:
        settings["translator"] = T5
    return Searcher(index, "en", model=model, **settings)


def search_all(searcher, k):
    return searcher.batch_search(list(TOPICS.values()), list(TOPICS), k=k)


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def searcher(index, model):
    with open_searcher(index, model, threads=3) as opened:
        yield opened


@pytest.fixture(scope="module")
def top_20(searcher):
    return search_all(searcher, 20)


def test_run_is_in_trec_evals_order(tmp_path, searcher):
    searcher.write_run(TOPICS, tmp_path / "run", k=100)
    run = run_lines(tmp_path / "run")
    assert list(run) == [topic for topic in TOPICS if topic in run]
    assert len({score for *_, score in run["tied"]}) < len(run["tied"])
    for hits in run.values():
        assert hits == sorted(hits, key=lambda hit: (np.float32(hit[2]), hit[0]), reverse=True)
        assert [rank for _, rank, _ in hits] == list(range(1, len(hits) + 1))


def test_run_is_byte_identical_whatever_threads_and_batch_size(tmp_path, index, model, searcher):
    searcher.write_run(TOPICS, tmp_path / "first", k=50)
    with open_searcher(index, model, threads=1, batch_size=1) as other:
        other.write_run(TOPICS, tmp_path / "second", k=50)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes() != b""


def test_search_equals_batch_search(searcher, top_20):
    assert {topic: searcher.search(text, k=20) for topic, text in TOPICS.items()} == top_20


def test_short_list_is_a_prefix_of_a_long_one_despite_ties(searcher, top_20):
    assert top_20["tied"][2].score == top_20["tied"][3].score
    assert search_all(searcher, 3) == {topic: hits[:3] for topic, hits in top_20.items()}


def test_k_beyond_the_collection_gives_each_document_at_most_once(searcher, top_20):
    for topic, hits in search_all(searcher, 10**10).items():
        docids = [hit.docid for hit in hits]
        assert len(set(docids)) == len(docids)
        assert all(DOCUMENTS[docid] for docid in docids)
        assert np.isfinite([hit.score for hit in hits]).all()
        assert hits[:20] == top_20[topic]


@pytest.mark.parametrize("query", ["", " \t\n", "the of and", "🙂🙂", '*:* AND (NOT "'])
def test_query_without_words_finds_nothing(searcher, query):
    assert searcher.search(query) == []


def test_operators_and_emoji_are_plain_text(searcher, model):
    hits = searcher.search('+mond AND -pferd^ ("zorblax~ 🙂 moon*')
    assert hits
    if "translator" not in MODELS[model].reads:
        assert hits == searcher.search("mond AND pferd zorblax moon")


def test_empty_batch(searcher):
    assert searcher.batch_search([], []) == {}


def test_threads_share_two_searchers(tmp_path, space, model, searcher):
    documents = {f"other-{docid}": text for docid, text in list(DOCUMENTS.items())[::2]}
    build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "de", space=space)

    def work(which):
        return [(hit, which.text(hit.docid)) for hit in which.search("mond, moon and zorblax")]

    with open_searcher(tmp_path / "index", model, mu=50) as other, ThreadPoolExecutor(6) as pool:
        rounds = 3 if "translator" in MODELS[model].reads else 40
        together = list(pool.map(work, [searcher, other] * rounds))
        first, second = work(searcher), work(other)
    assert first and second and first != second
    assert together == [first, second] * rounds
