import numpy as np
import pytest
from support import VECTORS, make_space

from clesearch import InputError
from clesearch.space import lookup
from clesearch.space.encoded import EncodedSpace
from clesearch.space.lookup import RULES, default_languages, penalties, translations
from clesearch.text.languages import find_language

EN, DE = find_language("en"), find_language("de")
SPACE = make_space(VECTORS)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize(("rule", "beta"), [("cosine", 10), ("csls", 10), ("isf", 10), ("isf", 200)])
def test_scores_are_those_of_the_formula(monkeypatch, rule, beta):
    monkeypatch.setattr(lookup, "_BLOCK_CELLS", 700)
    rng = np.random.default_rng(0)
    x, y = rng.normal(0.3, size=(120, 12)), rng.normal(0.3, size=(400, 12))
    space = make_space({code: {f"w{n}": row for n, row in enumerate(rows)} for code, rows in [("en", x), ("de", y)]})
    cos = unit(x) @ unit(y).T
    inverted = np.exp(beta * cos) / np.exp(beta * cos).sum(axis=0)
    expected = {
        "cosine": cos,
        "csls": 2 * cos - np.sort(cos, axis=1)[:, -10:].mean(axis=1)[:, None] - np.sort(cos, axis=0)[-10:].mean(axis=0),
        "isf": inverted / inverted.sum(axis=1, keepdims=True),
    }[rule]
    found = translations(space, EN, DE, [f"w{n}" for n in range(20)], 5, rule, beta)
    for row, best in zip(expected[:20], found.values(), strict=True):
        assert [score for _, score in best] == pytest.approx(np.sort(row)[::-1][:5], abs=1e-4)
        assert [row[int(word[1:])] for word, _ in best] == pytest.approx(np.sort(row)[::-1][:5], abs=1e-4)


@pytest.mark.parametrize("rule", RULES)
def test_any_case_repeats_unknown_words_and_large_k(rule):
    found = translations(SPACE, EN, DE, ["zorblax", "CAT", "moon", "CAT"], 99, rule)
    assert {word: [name for name, _ in best[:1]] for word, best in found.items()} == {
        "zorblax": [], "CAT": ["katze"], "moon": ["mond"],
    }  # fmt: skip
    assert len(found["moon"]) == len(VECTORS["de"])
    assert translations(SPACE, EN, DE, [], 1, rule) == {}


def test_inverted_softmax_sums_over_a_repeatable_sample():
    sources = np.random.default_rng(0).normal(size=(2000, 4)).astype(np.float32)
    targets = np.eye(4, dtype=np.float32)
    assert np.array_equal(penalties(targets, sources, "isf"), penalties(targets, sources, "isf"))
    assert penalties(targets, np.ones_like(sources), "isf") == pytest.approx(0.5 + np.log(1500) / 10)


@pytest.mark.parametrize("settings", [{"rule": "nn"}, {"beta": 0}, {"beta": float("nan")}, {"k": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        translations(SPACE, EN, DE, ["cat"], **{"k": 1, **settings})


def test_two_languages_imply_each_other():
    for given in [(None, None), ("en", None), (None, "DE"), ("en", "de")]:
        assert default_languages(SPACE, *given) == (EN, DE)
    for given in [("de", None), (None, "en"), ("de", "en")]:
        assert default_languages(SPACE, *given) == (DE, EN)
    with pytest.raises(InputError, match="has no fi"):
        default_languages(SPACE, "fi", None)


@pytest.mark.parametrize("kind", ["three languages", "encoder"])
def test_other_spaces_need_both_languages(kind):
    space = EncodedSpace("model", None, "0") if kind == "encoder" else make_space({**VECTORS, "nl": VECTORS["de"]})
    assert default_languages(space, "de", "en") == (DE, EN)
    with pytest.raises(InputError, match="--source-language and --target-language"):
        default_languages(space, "en", None)
