"""The Lucene folder is an ordinary Pyserini index, and `lm-un` is Pyserini's `--qld`."""

import pytest
from support import SAMPLE, python, run_lines, write_jsonl, write_tsv

from clesearch import build_index

ENGLISH = {
    "e1": "The government's new railways are running late, and the workers are striking.",
    "e2": "What about floods? " + "Rivers flooded the towns after heavy rains in 2021. " * 30,
    "e3": "A railway worker runs to the flooded town.",
    "e4": "A railway worker runs to the flooded town.",
    "e5": "Wolves attacked sheep near the U.S. border, which costs 3.5 million.",
}
TOPICS = {
    "en": ["railway workers running", "what about the floods, floods and towns?", "U.S. government's 3.5", "the"],
    "de": ["Pestizide in der Babynahrung", "Streik der Bahn, Streik um Löhne", "Gletschern im vergangenen Jahr", "und"],
}


@pytest.mark.parametrize("code", TOPICS)
def test_lm_un_scores_as_stock_pyserini(tmp_path, cli, space, code):
    collection = SAMPLE / "de.jsonl" if code == "de" else write_jsonl(tmp_path / "docs.jsonl", ENGLISH)
    index, topics = tmp_path / "index", write_tsv(tmp_path / "topics.tsv", dict(enumerate(TOPICS[code], 1)))
    build_index(collection, index, code, space=space)
    cli("search", index=index, topics=topics, topic_language=code, model="lm-un", output=tmp_path / "ours")
    stock_flags = ["--index", index / "lucene", "--topics", topics, "--output", tmp_path / "stock", "--language", code]
    python("-m", "clesearch.lucene", "pyserini.search.lucene", "--qld", *stock_flags)

    ours, stock = (
        {(topic, docid): score for topic, hits in run_lines(tmp_path / name).items() for docid, _, score in hits}
        for name in ("ours", "stock")
    )
    assert {topic for (topic, _), score in stock.items() if score > 0.001} == {"1", "2", "3"}
    assert ours == pytest.approx(stock, abs=1e-4)
