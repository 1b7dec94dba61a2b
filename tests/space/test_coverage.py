"""Which languages a space knows, and what is said of the others."""

import pytest
from support import write_jsonl

from clesearch import Searcher, build_index, open_space
from clesearch.space import DEFAULT_ENCODER, MINILM, PINNED_REVISIONS, coverage, encoded
from clesearch.text.languages import find_language


def pinned(model):
    return encoded.EncodedSpace(model, PINNED_REVISIONS[model], "never asked for a vector")


@pytest.mark.parametrize("model", PINNED_REVISIONS)
def test_listed_codes_are_those_that_languages_have(model):
    codes = pinned(model).languages
    assert {find_language(code).code for code in codes} == codes >= {"en", "de"}


@pytest.mark.parametrize(
    ("model", "known", "unknown"),
    [(DEFAULT_ENCODER, "tl fil no nb nn iw zh-TW cmn sw swh yo deu", "ckb qu ps"), (MINILM, "no nb zh pt-BR", "sw tl")],
)
def test_language_is_known_by_any_of_its_codes(model, known, unknown):
    tags = f"{known} {unknown}".split()
    assert [tag for tag in tags if pinned(model).knows(find_language(tag))] == known.split()


def test_other_kinds_of_space(space, tiny_model):
    stored, unlisted, combined = open_space(space), open_space(tiny_model), open_space([space, pinned(MINILM)])
    assert (stored.languages, unlisted.languages) == ({"en", "de"}, set())
    assert combined.languages == pinned(MINILM).languages
    for code, expected in {"de": [True, True, True], "fi": [False, True, True], "qu": [False, True, False]}.items():
        assert [each.knows(find_language(code)) for each in (stored, unlisted, combined)] == expected


def test_each_language_outside_the_list_is_named_once(tmp_path, tiny_model, monkeypatch, caplog):
    def named():
        return [record.args[1] for record in caplog.records if "not trained on" in record.msg]

    monkeypatch.setitem(coverage.TRAINED_ON, str(tiny_model), frozenset(["sw"]))
    build_index(write_jsonl(tmp_path / "docs.jsonl", {"a": "allqu"}), tmp_path / "index", "qu", space=tiny_model)
    assert named() == ["qu"]
    for code in ("sw", "ay", "ay"):
        Searcher(tmp_path / "index", code).close()
    assert named() == ["qu", "ay"]
