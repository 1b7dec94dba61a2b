"""Real collections, against figures from an independent implementation."""

import json

from support import DATA, needs_data

from clesearch import build_index

pytestmark = needs_data
EUROPARL = DATA / "europarl"


def test_models_reach_their_reference_map_with_a_proc_space(tmp_path, cli):
    space, index, run = tmp_path / "space", tmp_path / "index", tmp_path / "run"
    cli(
        "align",
        method="proc",
        source_vectors=DATA / "vectors" / "en.vec.gz",
        source_language="en",
        target_vectors=DATA / "vectors" / "de.vec.gz",
        target_language="de",
        dictionary=DATA / "dictionaries" / "en-de.train-5k.tsv",
        output=space,
    )
    build_index(EUROPARL / "docs.de.jsonl.gz", index, "de", space=space, stemmer="none")
    for model, reference in {"lm-un": 0.176, "tbt-qt": 0.428, "agg-idf": 0.311, "ensemble": 0.550}.items():
        flags = {"topics": EUROPARL / "topics.en.tsv", "topic_language": "en", "model": model, "hits": 100}
        assert cli("search", index=index, output=run, **flags).code == 0
        figures = json.loads(cli("eval", qrels=EUROPARL / "qrels.txt", run=run, json=True).out)
        assert figures[str(run)]["map"] >= reference - 0.03, model
