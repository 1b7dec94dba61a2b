import numpy as np
import pytest
from support import VECTORS, make_space, save_space, write

from clesearch import InputError
from clesearch.space.sources import open_space
from clesearch.text.languages import LANGUAGES


def test_saved_space_opens_unchanged(space):
    opened = open_space(space)
    assert opened.record == {"method": "planted"}
    for code, side in VECTORS.items():
        assert np.array_equal(opened.embed(LANGUAGES[code], list(side)), list(side.values()))


def test_look_up_tries_the_word_then_drops_accents_then_gives_zeros():
    space = make_space({"fr": {"cote": [1, 0], "côté": [0, 2]}})
    vectors = space.embed(LANGUAGES["fr"], ["côté", "côte", "mer", "côté"])
    assert vectors.tolist() == [[0, 2], [1, 0], [0, 0], [0, 2]]


def test_fingerprint_follows_languages_words_and_vectors():
    sides = [{"en": {"a": [1, 0]}}, {"de": {"a": [1, 0]}}, {"en": {"b": [1, 0]}}, {"en": {"a": [1, 1]}}]
    assert len({make_space(side).fingerprint for side in sides + sides}) == len(sides)


def test_unequal_dimensions_are_both_named():
    with pytest.raises(InputError, match="en has 2, de has 3"):
        make_space({"en": {"a": [1, 0]}, "de": {"a": [1, 0, 0]}})


def test_damaged_space_is_refused(tmp_path):
    write(save_space(tmp_path / "space") / "de.words", "hund\n")
    with pytest.raises(InputError, match=r"damaged \(de\.words"):
        open_space(tmp_path / "space")


@pytest.mark.parametrize(("name", "cause"), [("gone", "no such space"), ("de.vec", "is a folder"), (".", "neither")])
def test_what_is_no_space_is_refused(tmp_path, name, cause):
    write(tmp_path / "de.vec", "hund 1 2\n")
    with pytest.raises(InputError, match=cause):
        open_space(str(tmp_path / name))
