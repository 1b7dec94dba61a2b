import tempfile

import numpy as np
import pytest

from clesearch import InputError
from clesearch.align.cl_cd import ClCd, merge_by_ratio
from clesearch.formats.records import Record
from clesearch.space.skipgram import TrainingText
from clesearch.support.arrays import unit


def documents(shift):
    """Both languages spell their words alike, but word n of one means word n + `shift` of the other."""
    rng = np.random.default_rng(0)
    meanings = [np.repeat(rng.choice(30, 2, replace=False), 4) for _ in range(600)]
    return [Record(str(key), " ".join(f"w{(n + shift) % 30}" for n in row)) for key, row in enumerate(meanings)]


@pytest.mark.parametrize("merge", ["ratio", "shuffle"])
def test_translations_are_found_and_a_seed_repeats(merge, caplog):
    method = ClCd(merge=merge, dimension=24, window=4, subsampling=0)
    sides = [*documents(0), Record("lone", "w1")], "en", documents(7)[::-1], "de"
    source, target = method.train(*sides)
    nearest = (unit(source.matrix) @ unit(target.matrix).T).argmax(axis=1)
    assert [target.words[row] for row in nearest] == [f"w{(int(word[1:]) + 7) % 30}" for word in source.words]
    assert "skipped 1 source and 0 target" in caplog.text
    assert np.array_equal(method.train(*sides)[1].matrix, target.matrix)


def test_merge_by_ratio():
    assert "".join(merge_by_ratio(list("AB"), list("abcde"))) == "abAcdBe"
    assert merge_by_ratio([], ["a"]) == ["a"]


def test_long_documents_reach_gensim_whole():
    with tempfile.TemporaryFile() as spool:
        assert [len(piece) for piece in TrainingText([["a"] * 25_000, []], spool)] == [10_000, 10_000, 5_000]


def test_refusals():
    with pytest.raises(InputError, match="share no id"):
        ClCd().train([Record("1", "dog")], "en", [Record("2", "hund")], "de")
    with pytest.raises(InputError, match="no de word"):
        ClCd().train(documents(0), "en", [Record(str(key), "") for key in range(600)], "de")
    with pytest.raises(InputError, match="ratio or shuffle"):
        ClCd(merge="zip")
