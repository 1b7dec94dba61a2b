"""The shortlists of large collections, brought down to a small one."""

import numpy as np
import pytest
from support import save_space, write_jsonl

from clesearch import Searcher, build_index
from clesearch.index import dense, faiss_files

WORDS = [a + b + c for a in "bdfgklmnpr" for b in ("aa", "ee", "ii", "oo", "uu", "au") for c in "bdfgklmnpr"]


@pytest.mark.parametrize(("dimension", "fewer_bits_from"), [(64, 100), (65, 10_000)])
def test_compressed_shortlists_give_the_exact_best_hits_alone_and_in_a_batch(
    tmp_path, monkeypatch, dimension, fewer_bits_from
):
    monkeypatch.setattr(dense, "_FEWER_FROM", fewer_bits_from)
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(len(WORDS), dimension))
    sides = {"en": [f"x{word}" for word in WORDS], "it": WORDS}
    vectors = {
        code: dict(zip(words, meanings + 0.2 * rng.normal(size=meanings.shape), strict=True))
        for code, words in sides.items()
    }
    space = save_space(tmp_path / "space", vectors)
    texts = {f"d{number}": " ".join(rng.choice(WORDS, 6)) for number in range(1500)}
    documents = write_jsonl(tmp_path / "docs.jsonl", texts)
    topics = {docid: " ".join(f"x{word}" for word in texts[docid].split()[:3]) for docid in list(texts)[:20]}

    def best_hits(name):
        build_index(documents, tmp_path / name, "it", space=space, stemmer="none")
        with Searcher(tmp_path / name, "en", depth=300) as searcher:
            together = searcher.batch_search(list(topics.values()), list(topics), k=3)
        with Searcher(tmp_path / name, "en", depth=300) as searcher:
            assert together == {topic: searcher.search(text, k=3) for topic, text in topics.items()}
        return together

    exact = best_hits("exact")
    monkeypatch.setattr(faiss_files, "COMPRESSED_FROM", 100)
    compressed = best_hits("compressed")
    assert [len(list((tmp_path / name).rglob("compressed"))) for name in ("exact", "compressed")] == [0, 2]
    for topic, hits in compressed.items():
        assert hits[0].docid == topic
        assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in exact[topic]], rel=0.03)
