import re

import pytest
from support import DOCUMENTS, T5

from clesearch import InputError, Searcher
from clesearch.search.models import MODELS

PAIR = next(docid for docid, text in DOCUMENTS.items() if text == "mond pferd")
TRANSLATED = {"moon": "mond", "horse": "pferd"}
UNTRANSLATED = {"mond": "mond", "pferd": "pferd"}
CASES = {
    "hybrid": (TRANSLATED, ["sparse", "dense", "alignment"]),
    "psq": (TRANSLATED, ["sparse"]),
    "ensemble": (TRANSLATED, ["sparse", "dense"]),
    "agg-idf": (TRANSLATED, ["dense"]),
    "agg-add": (TRANSLATED, ["dense"]),
    "tbt-qt": (TRANSLATED, ["sparse"]),
    "mt-ir": (UNTRANSLATED, ["sparse"]),
    "lm-un": (UNTRANSLATED, ["sparse"]),
}


@pytest.mark.parametrize("model", MODELS)
def test_parts_add_up_and_words_meet_their_translations(index, model):
    words, parts = CASES[model]
    query = "mond and pferd" if model == "lm-un" else "The moon and the horse"
    with Searcher(index, "en", model=model, translator=T5 if model == "mt-ir" else None) as searcher:
        for hit in searcher.search(query, 1000)[::25]:
            explanation = searcher.explain(query, hit.docid)
            assert (explanation.docid, explanation.score, list(explanation.parts)) == (*hit, parts)
            assert sum(explanation.parts.values()) == pytest.approx(hit.score, abs=1e-5)
        matches = searcher.explain(query, PAIR).matches
    best = {match.query_word: match for match in reversed(matches)}
    assert {word: match.document_word for word, match in best.items()} == words
    for match in best.values():
        assert match.weight == ("sparse" in parts)
        assert match.similarity == (pytest.approx(1, abs=0.01) if "dense" in parts else None)


def test_unmatched_word_and_document(index):
    with Searcher(index, "en", model="psq") as searcher:
        assert searcher.explain("moon zorblax", PAIR).matches[-1] == ("zorblax", None, 0, None)
        with pytest.raises(InputError, match="not a hit"):
            searcher.explain("zorblax", PAIR)
        with pytest.raises(KeyError, match="no document"):
            searcher.explain("moon", "gone")


def test_command_prints_parts_and_matches_under_each_hit(tmp_path, cli, index):
    flags = {"index": index, "query": "moon horse quux", "topic_language": "en", "hits": 1}
    hit, parts, *matches = cli("search", explain=True, **flags).out.splitlines()
    assert hit + "\n" == cli("search", **flags).out
    values = re.fullmatch(r"\tscore = sparse (\S+) \+ dense (\S+) \+ alignment (\S+)", parts).groups()
    assert sum(map(float, values)) == pytest.approx(float(hit.split("\t")[2]), abs=3e-4)
    assert "\tmoon  -> mond  (weight 1.00, similarity 1.00)" in matches
    assert matches[-1] == "\tquux  -> (no match)"
    assert cli("search", explain=True, output=tmp_path / "run", **flags).refused("--explain")
