"""The default space is held to the MAP that it has reached, less a small margin."""

from statistics import fmean

import pytest
from support import DATA, ROOT, SAMPLE, needs_data

from clesearch import Searcher, build_index
from clesearch.eval.measures import evaluate
from clesearch.formats.qrels import read_qrels
from clesearch.formats.topics import read_topics

SAMPLE_FLOORS = {"agg-idf": 0.75, "ensemble": 0.6, "psq": 0.72, "hybrid": 0.74}
HELP_FLOOR, HELP_TOPICS = 0.47, 300


def mean_average_precision(index, topics, qrels, **settings):
    with Searcher(index, "en", **settings) as searcher:
        results = searcher.batch_search(list(topics.values()), list(topics), k=1000)
    run = {topic: dict(hits) for topic, hits in results.items()}
    by_topic = evaluate(read_qrels(qrels), run, ["map"])["map"].by_topic
    return fmean(by_topic[topic] for topic in topics)


@pytest.fixture(scope="module")
def sample_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "index"
    build_index(SAMPLE / "de.jsonl", folder, "de")
    return folder


@pytest.mark.parametrize("model", SAMPLE_FLOORS)
def test_english_topics_find_the_german_sample(sample_index, model):
    topics, qrels = read_topics(ROOT / "topics" / "sample.en.tsv"), ROOT / "qrels" / "sample.de.txt"
    assert mean_average_precision(sample_index, topics, qrels, model=model) >= SAMPLE_FLOORS[model]


@needs_data
def test_english_keywords_find_german_help_pages(tmp_path):
    english, german = (read_topics(DATA / "help" / f"topics.{code}.tsv") for code in ("en", "de"))
    topics = {topic: english[topic] for topic in sorted(english.keys() & german.keys())[::2][:HELP_TOPICS]}
    build_index(DATA / "help" / "docs.de.jsonl.gz", tmp_path / "index", "de")
    assert mean_average_precision(tmp_path / "index", topics, DATA / "help" / "qrels.txt") >= HELP_FLOOR
