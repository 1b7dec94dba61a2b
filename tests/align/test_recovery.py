import logging

import numpy as np
import pytest

from clesearch import AlignmentError, InputError, align_vectors, join_spaces, make_method
from clesearch.align.check import agreement, has_failed

SUPERVISED = [
    ("proc", {}),
    ("proc-b", {}),
    ("cca", {}),
    ("cca", {"textbook": True}),
    ("rcsls", {}),
    ("rcsls", {"centre": True, "spectral": True}),
    ("cl-wt", {}),
    ("auto", {}),
]
UNSUPERVISED = [
    ("vecmap", {}),
    ("muse", {"epochs": 3, "epoch_size": 60_000, "hidden": 64, "beta": 0.01, "dropout": 0, "device": "cpu"}),
    ("icp", {"restarts": 6, "epochs": 20, "full_epochs": 40, "mutual_epochs": 5, "device": "cpu"}),
]


def align(world, method, options=None, dictionary=None, **flags):
    method = make_method(method, options=options)
    return align_vectors(world.sides["en"], world.sides["de"], method, dictionary, **flags)


def test_the_planted_world_is_not_aligned_already(world):
    assert world.accuracy(align(world, "aligned", keep_failed=True)) < 0.02


@pytest.mark.parametrize(("method", "options"), SUPERVISED, ids=str)
def test_a_rotation_is_recovered_for_words_outside_the_dictionary(world, method, options):
    space = align(world, method, options, world.pairs()[:100])
    assert world.accuracy(space) > 0.95
    assert world.accuracy(space, "de", "en") > 0.95


@pytest.mark.parametrize(("method", "options"), UNSUPERVISED, ids=[name for name, _ in UNSUPERVISED])
def test_a_rotation_is_recovered_without_a_dictionary(world, method, options):
    assert world.accuracy(align(world, method, options)) > 0.95


def test_proc_b_gains_from_bootstrapping(world):
    few = world.pairs()[:7]
    plain, bootstrapped = (world.accuracy(align(world, name, {}, few, keep_failed=True)) for name in ("proc", "proc-b"))
    assert bootstrapped > plain


@pytest.mark.parametrize("method", ["vecmap", "muse", "icp"])
def test_the_seed_decides_the_space(plant, brief, method):
    unrelated = plant(200, related=False)  # where there is an answer, every seed may find it
    first, again, other = (
        align(unrelated, method, brief[method] | {"seed": seed, "device": "cpu"}, keep_failed=True).fingerprint
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("method", ["proc-b", "rcsls", "auto"])
def test_supervised_methods_repeat_and_leave_their_input_alone(plant, method):
    world = plant()
    for side in world.sides.values():
        side.matrix.flags.writeable = False
    assert len({align(world, method, {}, world.pairs()[:100]).fingerprint for _ in range(2)}) == 1


@pytest.mark.parametrize(
    ("start", "by_spelling", "unsupervised"),
    [("dictionary", False, False), ("identical", True, False), ("nothing", False, True), ("misleading", True, True)],
)
def test_auto_starts_from_the_best_that_there_is(world, caplog, start, by_spelling, unsupervised):
    if start != "nothing":
        shift = 300 if start == "misleading" else 0
        world = world.respelled("de", {meaning: world.words["en"][meaning + shift] for meaning in range(40)})
    with caplog.at_level(logging.INFO, "clesearch"):
        space = align(world, "auto", {}, world.pairs()[40:100] if start == "dictionary" else None)
    assert world.accuracy(space) > 0.95
    assert ("from 40 identically spelled words" in caplog.text) == by_spelling
    assert ("without supervision" in caplog.text) == unsupervised


def test_failure_is_an_error_of_its_own(world):
    with pytest.raises(AlignmentError, match="en-de failed its check"):
        align(world, "aligned")


def test_the_check_is_skipped_under_fifty_words():
    x, y = np.random.default_rng(0).standard_normal((2, 50, 8), np.float32)
    assert agreement(x[:49], y) is None
    assert agreement(x, y[:49]) is None
    assert agreement(x, x) is not None
    assert not has_failed(agreement(x, x))


@pytest.mark.parametrize("value", [0, 1, np.nan])
def test_a_collapsed_or_diverged_space_fails_the_check(world, value):
    y = world.sides["de"].matrix
    assert has_failed(agreement(np.full_like(y, value), y))


def test_joining_needs_the_same_pivot_and_remembers_a_failure(world, plant):
    en, de, it = world.sides.values()
    good = align_vectors(de, en, "proc", world.pairs("de", "en"))
    assert join_spaces([good, align_vectors(it, en, "aligned", keep_failed=True)], "en").record["failed"]
    other = align_vectors(it, plant(100).sides["en"], "aligned", keep_failed=True)
    with pytest.raises(InputError, match="same en vectors"):
        join_spaces([good, other], "en")
