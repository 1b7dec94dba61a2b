import json

import numpy as np
import pytest
from support import GERMAN, make_space, write_tsv

from clesearch import InputError
from clesearch.eval import lexicon
from clesearch.eval.lexicon import evaluate_lexicon
from clesearch.space.lookup import RULES

PAIRS = [(f"e{n}", f"d{n}") for n in range(60)]


def numbered_space(x, y):
    return make_space(
        {code: {f"{code[0]}{n}": row for n, row in enumerate(rows)} for code, rows in [("en", x), ("de", y)]}
    )


@pytest.fixture
def dictionary(tmp_path):
    return write_tsv(tmp_path / "test.tsv", {"Cat": "Katze", "moon": "mond", "snow": "schnee", "zorblax": "haus"})


@pytest.mark.parametrize("rule", RULES)
def test_measures_are_those_of_a_full_sort(monkeypatch, rule):
    monkeypatch.setattr(lexicon, "_BLOCK_CELLS", 700)
    rng = np.random.default_rng(0)
    x = rng.normal(0.5, size=(90, 12))
    y = x + rng.normal(0, 1.3, x.shape)
    cos = x @ y.T / np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1))
    scores = {
        "cosine": cos,
        "csls": 2 * cos - np.sort(cos, axis=0)[-10:].mean(axis=0),
        "isf": np.exp(7 * cos) / np.exp(7 * cos).sum(axis=0),
    }[rule]
    lines = [*((n, n) for n in range(60)), (0, 70), (1, 1)]
    ranks = np.array([list(np.argsort(-scores[s])).index(t) + 1 for s, t in lines])
    pairs = [*((f"E{s}", f"D{t}") for s, t in lines), ("é1", "d1"), ("e1", "gone")]
    expected = {"mrr": np.mean(1 / ranks), **{f"p@{k}": np.mean(ranks <= k) for k in (1, 5, 10)}, "coverage": 62 / 64}
    assert evaluate_lexicon(numbered_space(x, y), pairs, rule=rule, beta=7) == pytest.approx(expected)


@pytest.mark.parametrize("rule", RULES)
def test_collapsed_space_ranks_every_translation_last(rule):
    same = np.tile(np.random.default_rng(0).normal(size=300), (67, 1))
    expected = {"mrr": 1 / 67, "p@1": 0, "p@5": 0, "p@10": 0, "coverage": 1}
    assert evaluate_lexicon(numbered_space(same, same), PAIRS, rule=rule) == pytest.approx(expected)


@pytest.mark.parametrize("pairs", [[], [("cat", "zorblax")]])
def test_dictionary_without_a_usable_pair_is_refused(space, pairs):
    with pytest.raises(InputError, match="no pair"):
        evaluate_lexicon(space, pairs)


def test_command_prints_json_or_lines(cli, space, dictionary):
    expected = {"mrr": 1, "p@1": 1, "p@5": 1, "p@10": 1, "coverage": 0.75}
    assert json.loads(cli("eval", space=space, dictionary=dictionary, json=True).out) == expected
    lines = cli("eval", space=space, dictionary=dictionary, retrieval="isf", beta=5).out.splitlines()
    assert {name: float(value) for name, value in map(str.split, lines)} == expected


def test_reversed_dictionary_needs_its_languages(tmp_path, cli, space):
    path = write_tsv(tmp_path / "de-en.tsv", {german: english for english, german in GERMAN.items()})
    assert cli("eval", space=space, dictionary=path).refused(path, "--source-language de --target-language en")
    assert cli("eval", space=space, dictionary=path, source_language="de").code == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"qrels": "qrels"}, "--qrels is for scoring runs"),
        ({"per_topic": True}, "--per-topic is for scoring runs"),
        ({"retrieval": "nn"}, "cosine, csls, isf"),
        ({"beta": 3}, "--retrieval isf"),
        ({"retrieval": "isf", "beta": 0}, "above 0"),
        ({"target_language": "fi"}, "has no fi"),
    ],
)
def test_bad_usage_gets_one_line(cli, space, dictionary, flags, cause):
    assert cli("eval", space=space, dictionary=dictionary, **flags).refused(cause)


@pytest.mark.parametrize("flag", ["space", "dictionary", "qrels", "run"])
def test_half_of_a_mode_is_refused(cli, flag):
    assert cli("eval", **{flag: "file"}).refused("--qrels and --run", "--space and --dictionary")
