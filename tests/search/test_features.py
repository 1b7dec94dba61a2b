"""Each feature against a value worked out by hand, and what the fitted score and confidence must do."""

from math import exp, log1p

import numpy as np
import pytest
from support import make_space, scores, write_jsonl

from clesearch import Searcher, build_index
from clesearch.index.local import LocalIndex
from clesearch.search.ranker import Ranker
from clesearch.search.scoring.features import SCORED
from clesearch.search.scoring.weights import KINDS, fitted_weights
from clesearch.search.settings import Settings
from clesearch.text.languages import LANGUAGES

WORDS = {"dog": "hund", "moon": "mond", "milk": "milch"} | {f"filler{n}": f"qq{n}" for n in range(12)}
GAP = "milch " * 100
TEXTS = {
    "side-by-side": "hund mond",
    "apart": f"hund {GAP} mond {GAP}",
    "titled": "Hund und Milch\nmilch milch mond",
    "without": "milch",
}


@pytest.fixture(scope="module")
def exact_space(tmp_path_factory):
    """Each word lies on its translation, and far from all others."""
    axes = np.eye(len(WORDS))
    space = make_space({"en": dict(zip(WORDS, axes, strict=True)), "de": dict(zip(WORDS.values(), axes, strict=True))})
    space.save(tmp_path_factory.mktemp("features") / "space")
    return space.folder


def built(folder, texts, space):
    texts = texts | {f"alone-{word}": word for word in list(WORDS.values())[3:]}
    build_index(write_jsonl(folder / "docs.jsonl", texts), folder / "index", "de", space=space)
    return folder / "index"


@pytest.fixture(scope="module")
def features(tmp_path_factory, exact_space):
    """Of `TEXTS` for the query `hund mond`, whose two words are equally rare."""
    index = LocalIndex(built(tmp_path_factory.mktemp("features"), TEXTS, exact_space))
    ranker = Ranker(index, None, LANGUAGES["de"], Settings(without=["alternatives"]))
    [plan] = ranker.plans(["hund mond"], {})
    yield ranker.pipeline.scorer.read(plan, index.documents, np.arange(len(TEXTS)))
    ranker.close()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("phrase", [1, 0.5, 1, 0]),
        ("sentence", [1, 0.5, 1, 0]),
        ("passage", [1, 0.5, 1, 0]),
        ("title", [0, 0, 0.5, 0]),
        ("pairs", [1, 0, 0, 0]),
        ("start", [(1 + exp(-1 / 6)) / 2, (1 + exp(-101 / 6)) / 2, (1 + exp(-4 / 6)) / 2, 0]),
        ("opening", [(1 + exp(-1 / 60)) / 2, (1 + exp(-101 / 60)) / 2, (1 + exp(-4 / 60)) / 2, 0]),
        ("sure_frequency", [1 / 3, 1 / 3, 1 / 3, 0]),
        ("length", [9 / 10, 10 / len(TEXTS["apart"]), 10 / 31, 5 / 10]),
        # The three words are each in three documents, and so have one IDF.
        ("precision", [1, 2 / 202, 2 / 5, 0]),
        ("title_precision", [0, 0, 1 / 2, 0]),
        ("specificity", [log1p(13.5 / 3.5) / log1p(15.5 / 1.5)] * 3 + [0]),
    ],
)
def test_feature_has_its_value(features, name, expected):
    assert getattr(features, name)() == pytest.approx(expected, abs=1e-3)


def test_weights_are_those_of_the_features_and_never_negative():
    weights = fitted_weights().score
    assert weights.keys() == {"sparse", "dense", "feedback", *SCORED}
    assert all(len(column) == len(KINDS) and column.min() >= 0 for column in weights.values())


@pytest.mark.parametrize("place", [0, 6_000, 12_000])
def test_best_passage_counts_wherever_it_stands(tmp_path, exact_space, place):
    filler = ["milch"] * 12_000
    scattered = [("hund" if n % 1000 == 0 else "mond" if n % 1000 == 500 else "milch") for n in range(12_000)]
    texts = {"answer": " ".join([*filler[:place], "hund mond", *filler[place:]])}
    texts |= {f"scattered{n}": " ".join(scattered[n:]) for n in range(20)}
    found = scores(built(tmp_path, texts, exact_space), "what did the dog do to the moon at all")
    assert next(iter(found)) == "answer"


@pytest.mark.parametrize("model", ["hybrid", "psq"])
def test_confidence_tells_a_match_from_a_word_in_passing(tmp_path, cli, exact_space, model):
    index = built(tmp_path, TEXTS | {"passing": f"{GAP} zorblax {GAP}"}, exact_space)
    with Searcher(index, "en", model=model) as searcher:
        hits, [passing, *_] = searcher.search("dog moon"), searcher.search("zorblax unheard")
        assert searcher.explain_hits("dog moon", 1)[0].confidence == hits[0].confidence
    confidences = [hit.confidence for hit in hits]
    assert confidences == sorted(confidences, reverse=True) and 1 >= confidences[0] > 0.5 > passing.confidence >= 0
    docid, score = hits[0]
    assert (docid, score) == ("side-by-side", hits[0].score)
    flags = {"index": index, "topic_language": "en", "model": model}
    assert "nothing is a likely match" in cli("search", query="zorblax unheard", **flags).err
    assert "likely" not in cli("search", query="dog moon", **flags).err


def test_glossary_takes_a_phrase(tmp_path, exact_space):
    index = built(tmp_path, TEXTS | {"given": "Festplatte"}, exact_space)
    glossary = [("hard disk", "Festplatte")]
    assert list(scores(index, "a hard disk", model="psq", glossary=glossary)) == ["given"]
    assert not scores(index, "hard", model="psq", glossary=glossary)
