"""Each model's scores against its formula."""

from collections import Counter
from functools import partial
from math import log

import numpy as np
import pytest
from scipy.stats import rankdata
from support import DOCUMENTS, GERMAN, T5, VECTORS, save_space, scores, write_jsonl

from clesearch import build_index

COUNTS = {docid: Counter(text.split()) for docid, text in DOCUMENTS.items()}
CF = sum(COUNTS.values(), Counter())
DF = Counter(word for counts in COUNTS.values() for word in counts)
QUERY = "The dog, the dog and the moon in the snow of zorblax"
QUERY_WORDS = ["dog", "dog", "moon", "snow"]


def summed(terms, term_score):
    return {
        docid: sum(term_score(term, counts[term], counts.total()) for term in terms if term in counts)
        for docid, counts in COUNTS.items()
        if counts.keys() & set(terms)
    }


def dirichlet(terms, mu=1000):
    """Lucene's form: matched terms only, each clipped at zero, with an add-one collection model."""

    def term_score(term, tf, length):
        p = (CF[term] + 1) / (CF.total() + 1)
        return max(0, log(1 + tf / (mu * p)) + log(mu / (length + mu)))

    return pytest.approx(summed(terms, term_score), abs=1e-5)


@pytest.mark.parametrize("settings", [{}, {"mu": 10}, {"mu": 2500.5}])
def test_lm_un_is_lucenes_dirichlet_model(index, settings):
    found = scores(index, "Der Hund, der Hund und die Tür", "de", model="lm-un", **settings)
    assert found == dirichlet(["hund", "hund", "tür"], **settings)


def test_lm_un_translates_nothing(index):
    assert scores(index, QUERY, model="lm-un") == dirichlet(["zorblax"])


def test_query_beyond_lucenes_1024_clauses(index):
    query = " ".join(f"wort{number}" for number in range(1500)) + " hund"
    assert scores(index, query, "de", model="lm-un") == dirichlet(["hund"])


def test_bm25(index):
    k1, b, size = 1.2, 0.75, sum(map(bool, COUNTS.values()))

    def term_score(term, tf, length):
        idf = log(1 + (size - DF[term] + 0.5) / (DF[term] + 0.5))
        return idf * tf / (tf + k1 * (1 - b + b * length * size / CF.total()))

    found = scores(index, "hund hund mond", "de", model="lm-un", similarity="bm25", k1=k1, b=b)
    assert found == pytest.approx(summed(["hund", "hund", "mond"], term_score), abs=1e-5)


def test_tbt_qt_translates_each_word_and_passes_unknown_ones_through(index):
    assert scores(index, QUERY, model="tbt-qt", mu=50) == dirichlet(["hund", "hund", "mond", "schnee", "zorblax"], 50)


@pytest.mark.parametrize(("candidates", "terms"), [("collection", ["hund", "katze"]), ("space", ["welpe", "katze"])])
def test_tbt_qt_picks_among_the_candidates(index, candidates, terms):
    assert scores(index, "puppy cat", model="tbt-qt", candidates=candidates) == dirichlet(terms)


@pytest.mark.parametrize("stored_lengths", [False, True])
@pytest.mark.parametrize(("model", "query_idf"), [("agg-add", False), ("agg-idf", False), ("agg-idf", True)])
def test_aggregation_is_the_cosine_of_weighted_sums(index, model, query_idf, stored_lengths):
    def total(code, words, weight):
        known = [(VECTORS[code][word].astype(float), weight(word)) for word in words if word in VECTORS[code]]
        return sum(factor * vector / (1 if stored_lengths else np.linalg.norm(vector)) for vector, factor in known)

    def idf(word):
        return log(len(DOCUMENTS) / DF[word])

    query = total("en", QUERY_WORDS, lambda word: idf(GERMAN[word]) if query_idf else 1)
    documents = {
        docid: total("de", text.split(), lambda word: idf(word) if model == "agg-idf" else 1)
        for docid, text in DOCUMENTS.items()
    }
    expected = {
        docid: vector @ query / np.linalg.norm(vector) / np.linalg.norm(query)
        for docid, vector in documents.items()
        if np.any(vector)
    }
    found = scores(index, QUERY, model=model, query_idf=query_idf, stored_lengths=stored_lengths)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("settings", "weight"), [({}, 0.7), ({"lambda_": 0.25}, 0.25)])
@pytest.mark.parametrize("query", [QUERY, "zorblax"])
def test_ensemble_mixes_mean_ranks_over_the_whole_collection(index, query, settings, weight):
    sides = [scores(index, query, model=model) for model in ("tbt-qt", "agg-idf")]
    sparse, dense = (rankdata([-side.get(docid, -np.inf) for docid in DOCUMENTS]) for side in sides)
    keys = dict(zip(DOCUMENTS, weight * sparse + (1 - weight) * dense, strict=True))
    expected = {docid: -keys[docid] for side in sides for docid in side}
    assert scores(index, query, model="ensemble", depth="all", **settings) == pytest.approx(expected)
    top = scores(index, query, k=5, model="ensemble", depth="all", **settings)
    assert list(top.values()) == pytest.approx(sorted(expected.values(), reverse=True)[:5])


@pytest.mark.parametrize(("weight", "model"), [(0, "agg-idf"), (1, "tbt-qt")])
def test_ensemble_at_either_end_of_lambda_is_one_side(index, weight, model):
    expected = list(scores(index, QUERY, model=model))
    assert list(scores(index, QUERY, model="ensemble", lambda_=weight)) == expected != []


def test_mt_ir_searches_translated_topics_as_they_are(index):
    assert scores(index, "Der Hund und die Katze", "de", model="mt-ir") == dirichlet(["hund", "katze"])


def test_mt_ir_translates_every_sentence(index):
    found = scores(index, "The dog drinks water. The cat is in the house.", model="mt-ir", translator=T5)
    assert found == dirichlet(["hund", "wasser", "katze", "haus"])


def test_inner_product_rule_prefers_a_long_vector(tmp_path):
    vectors = {"en": {"dog": [1, 0]}, "de": {"hund": [1, 0.1], "katze": [3, 3]}}
    collection = write_jsonl(tmp_path / "docs.jsonl", {"near": "hund", "long": "katze"})
    build_index(collection, tmp_path / "index", "de", space=save_space(tmp_path / "space", vectors))
    for candidates in ("collection", "space"):
        found = partial(scores, tmp_path / "index", "dog", model="tbt-qt", candidates=candidates)
        assert (list(found()), list(found(nearest_by="inner-product"))) == (["near"], ["long"])
