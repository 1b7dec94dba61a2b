"""One query over several indexes, and translations that the user edits."""

import math

import pytest
from support import GERMAN, VECTORS, run_lines, save_space, scores, write_jsonl, write_tsv

from clesearch import InputError, Searcher, build_index
from clesearch.search.models import MODELS
from clesearch.search.scoring.weights import fitted_weights

ITALIAN = {word: f"{word}ino" for word in GERMAN}


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    home = tmp_path_factory.mktemp("several")
    space = save_space(
        home / "space", VECTORS | {"it": dict(zip(ITALIAN.values(), VECTORS["de"].values(), strict=True))}
    )
    for code, words, best in (("de", GERMAN, "dog moon"), ("it", ITALIAN, "snow bird")):
        texts = {f"{code}-{word}": f"{word} water" for word in words} | {f"{code}-both": best, "shared": "tree tree"}
        documents = {docid: " ".join(words[word] for word in text.split()) for docid, text in texts.items()}
        build_index(write_jsonl(home / f"{code}.jsonl", documents), home / code, code, space=space, stemmer="none")
    return [home / "de", home / "it"]


@pytest.mark.parametrize("model", ["hybrid", "psq", "agg-idf", "tbt-qt"])
def test_best_document_comes_first_whichever_index_has_it(indexes, model):
    assert [next(iter(scores(indexes, query, model=model))) for query in ("dog moon", "snow bird")] == [
        "de-both",
        "it-both",
    ]


@pytest.mark.parametrize("model", [model for model in MODELS if model not in ("mt-ir", "lm-un")])
def test_each_index_keeps_its_own_order(indexes, model):
    merged = scores(indexes, "dog moon snow", model=model)
    alone = {
        docid: score for docid, score in scores(indexes[1], "dog moon snow", model=model).items() if docid != "shared"
    }
    shifts = [merged[docid] - score for docid, score in alone.items()]
    assert shifts and shifts == pytest.approx([shifts[0]] * len(shifts), abs=1e-5)


@pytest.mark.parametrize(("model", "share"), [("hybrid", 0.25), ("psq", 1)])
def test_scores_move_towards_the_evidence_and_the_best_hit_keeps_its_confidence(indexes, model, share):
    with Searcher(indexes, "en", model=model) as both, Searcher(indexes[1], "en", model=model) as one:
        merged, alone = both.search("snow bird"), one.search("snow bird")[0]
    evidence = math.log(alone.confidence / (1 - alone.confidence)) / fitted_weights().slope
    assert merged[0].score == pytest.approx(alone.score + share * (evidence - alone.score), abs=1e-4)
    confidences = [hit.confidence for hit in merged]
    assert confidences[0] == pytest.approx(alone.confidence) and confidences == sorted(confidences, reverse=True)


def test_shared_id_is_listed_once_or_kept_apart(cli, tmp_path, indexes):
    flags = {"topics": write_tsv(tmp_path / "t.tsv", {"1": "tree"}), "topic_language": "en", "output": tmp_path / "run"}
    both = ["--index", indexes[0], "--index", indexes[1]]
    assert "--prefix-ids" in cli("search", *both, **flags).err
    assert [docid for docid, _, _ in run_lines(tmp_path / "run")["1"]].count("shared") == 1
    assert cli("search", *both, prefix_ids=True, **flags).code == 0
    assert {docid for docid, _, _ in run_lines(tmp_path / "run")["1"][:2]} == {"de:shared", "it:shared"}
    with Searcher(indexes, "en", prefix_ids=True) as searcher:
        assert (searcher.text("de:shared"), searcher.text("it:shared")) == ("baum baum", "treeino treeino")


def test_explanations_add_up_and_name_the_language(indexes):
    with Searcher(indexes, "en") as searcher:
        hits = searcher.explain_hits("snow bird", 6)
        assert [(hit.docid, hit.score) for hit in hits] == searcher.search("snow bird", 6)
    assert all(sum(hit.parts.values()) == pytest.approx(hit.score, abs=1e-5) for hit in hits)
    assert all(hit.docid.startswith(hit.language) for hit in hits) and hits[0].text == "snowino birdino"


@pytest.mark.parametrize("model", ["hybrid", "psq"])
def test_edited_translations_hold_for_one_search(indexes, model):
    edits = {"Dog": {"Hund": 0, "welpe": 0, "Katze": 1}}
    with Searcher(indexes[0], "en", model=model) as searcher:
        before = searcher.search("dog")
        assert searcher.translations("dog")["de"]["dog"][0] == ("hund", 1)
        edited = dict(searcher.translations("dog", edits=edits)["de"]["dog"])
        assert edited["katze"] == 1 and "hund" not in edited
        hits = searcher.explain_hits("dog", 1000, edits=edits)
        assert hits[0].docid == "de-cat"
        assert all(match.document_word != "hund" for hit in hits for match in hit.matches)
        assert searcher.search("dog") == before
        assert not searcher.search("dog", edits={"dog": dict.fromkeys(GERMAN.values(), 0)})
        with pytest.raises(InputError, match="from 0 to 1"):
            searcher.search("dog", edits={"dog": {"hund": 2}})
