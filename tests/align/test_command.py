import json
import mmap

import numpy as np
import pytest
from support import modules_loaded_by, snapshot, write_jsonl, write_tsv, write_vec

from clesearch import make_method, open_space
from clesearch.align.methods import METHODS


@pytest.fixture
def output(tmp_path):
    return tmp_path / "space"


@pytest.fixture
def align(cli, tmp_path, output):
    """Runs the command on the files of some `sides`, of which the last is the target."""

    def run(*sides, dictionaries=(), options=None, **flags):
        arguments = []
        for side in sides:
            role, code = "target" if side is sides[-1] else "source", side.language.code
            path = write_vec(tmp_path / f"{code}.vec", dict(zip(side.words, side.matrix, strict=True)))
            arguments += [f"--{role}-language", code, f"--{role}-vectors", path]
        for place, pairs in enumerate(dictionaries):
            arguments += ["--dictionary", write_tsv(tmp_path / f"{place}.tsv", dict(pairs)) if pairs else "none"]
        arguments += [f"--option={name}={value}" for name, value in (options or {}).items()]
        return cli("align", *arguments, output=output, **flags)

    return run


def two(world):
    return world.sides["en"], world.sides["de"]


def record(space):
    return json.loads((space / "space.json").read_text())["record"]


def test_the_default_is_auto_and_its_space_translates(align, cli, world, output):
    outcome = align(*two(world), dictionaries=[world.pairs()[:100]])
    assert (outcome.code, outcome.out) == (0, "")
    assert "passed its check" in outcome.err
    made = record(output)["alignments"]["en-de"]
    assert (made["method"], made["pairs"], record(output)["failed"]) == ("auto", 100, False)
    word, translation = world.pairs()[200]
    assert cli("space", "lookup", word, space=output, hits=1).out.split()[:2] == [word, translation]


def test_a_saved_space_is_memory_mapped_and_holds_no_pickle(align, world, output):
    assert align(*two(world), dictionaries=[world.pairs()], method="proc").code == 0
    assert {path.name for path in output.iterdir()} == {"space.json", "en.words", "en.npy", "de.words", "de.npy"}
    for code, side in open_space(output).sides.items():
        assert (output / f"{code}.words").read_text().split() == world.sides[code].words
        assert np.load(output / f"{code}.npy", allow_pickle=False).dtype == np.float32
        owner = side.matrix
        while isinstance(owner, np.ndarray):
            owner = owner.base
        assert isinstance(owner, mmap.mmap)


def test_an_existing_space_is_replaced_only_on_request_and_never_by_a_failure(align, world, output):
    flags = {"dictionaries": [world.pairs()], "method": "proc"}
    assert align(*two(world), **flags).code == 0
    before = snapshot(output)
    assert align(*two(world), **flags).refused("--overwrite")
    assert align(*two(world), method="aligned", overwrite=True).code == 1
    assert snapshot(output) == before
    assert align(*two(world), **flags, overwrite=True, max_words=590).code == 0
    assert len(open_space(output).sides["en"]) == 590


def assert_failed(outcome, folder, advice):
    assert (outcome.code, outcome.out) == (1, "")
    message = outcome.err.splitlines()[-1]
    assert all(part in message for part in ("error: ", "failed its check", advice, "--keep-failed"))
    assert {path.suffix for path in folder.iterdir()} <= {".vec", ".tsv"}


@pytest.mark.parametrize(("method", "advice"), [("vecmap", "try another --seed"), ("auto", "try a dictionary")])
def test_unrelated_vectors_fail(align, plant, tmp_path, method, advice):
    assert_failed(align(*two(plant(related=False)), method=method), tmp_path, advice)


@pytest.mark.parametrize("method", ["proc", "cca", "rcsls", "auto"])
def test_a_shuffled_dictionary_fails(align, world, tmp_path, method):
    shuffled = zip(world.words["en"], np.random.default_rng(0).permutation(world.words["de"]), strict=True)
    outcome = align(*two(world), dictionaries=[list(shuffled)], method=method)
    assert_failed(outcome, tmp_path, "try a dictionary" if method == "auto" else "check that the dictionary is right")


def test_only_aligned_files_pass_as_aligned(align, world, tmp_path, output):
    en, de = two(world)
    assert_failed(align(en, de, method="aligned"), tmp_path, "align them with --method auto")
    en = en.with_matrix(de.matrix[::-1] + np.float32(0.01))
    assert align(en, de, method="aligned").code == 0
    assert np.array_equal(open_space(output).sides["en"].matrix, en.matrix)


def test_a_failed_space_can_be_kept_and_warns_when_opened(align, cli, world, output):
    outcome = align(*two(world), method="aligned", keep_failed=True)
    assert outcome.code == 0
    assert "failed its check" in outcome.err
    assert record(output)["failed"] is True
    lookup = cli("space", "lookup", world.words["en"][0], space=output)
    assert lookup.code == 0
    assert "failed its check" in lookup.err


@pytest.mark.parametrize(("method", "italian_pairs"), [("proc", 100), ("cca", 100), ("auto", 100), ("auto", 0)])
def test_two_languages_meet_through_a_pivot(align, cli, world, tmp_path, output, method, italian_pairs):
    en, de, it = world.sides.values()
    dictionaries = [world.pairs("de", "en")[:100], world.pairs("it", "en")[:italian_pairs]]
    assert align(de, it, en, dictionaries=dictionaries, method=method).code == 0
    assert list(record(output)["alignments"]) == ["de-en", "it-en"]
    for source, target in (("de", "it"), ("it", "de"), ("it", "en")):
        assert world.accuracy(open_space(output), source, target) > 0.95
    test = write_tsv(tmp_path / "test.tsv", dict(world.pairs("de", "it")[100:]))
    scores = cli("eval", space=output, dictionary=test, source_language="de", target_language="it", json=True)
    assert json.loads(scores.out)["p@1"] == pytest.approx(world.accuracy(open_space(output), "de", "it"))


def test_cl_cd_learns_from_documents_that_share_ids(cli, tmp_path, output):
    rng = np.random.default_rng(0)
    meanings = {f"d{key}": np.repeat(rng.choice(60, 2, replace=False), 4) for key in range(1_500)}
    flags = {}
    for role, code in (("source", "en"), ("target", "de")):
        texts = {key: " ".join(f"{code}{n}" for n in meanings[key]) for key in rng.permutation(list(meanings))}
        flags |= {f"{role}_language": code, f"{role}_documents": write_jsonl(tmp_path / f"{code}.jsonl", texts)}
    options = [f"--option={option}" for option in ("dimension=24", "window=4", "subsampling=0")]
    outcome = cli("align", *options, method="cl-cd", output=output, **flags)
    assert outcome.code == 0
    assert "passed its check" in outcome.err
    found = cli("space", "lookup", *(f"en{n}" for n in range(60)), space=output, hits=1)
    assert [line.split()[1] for line in found.out.splitlines()] == [f"de{n}" for n in range(60)]


@pytest.mark.parametrize("sizes", [(30, 30), (5, 5), (30, 5), (5, 30)], ids=str)
@pytest.mark.parametrize("method", [name for name in METHODS if name != "cl-cd"])
def test_vocabularies_below_every_cut_off(align, plant, brief, output, method, sizes):
    worlds = [plant(size) for size in sizes]
    dictionaries = [worlds[0].pairs()[:3]] if METHODS[method].dictionary == "needed" else []
    sides = worlds[0].sides["en"], worlds[1].sides["de"]
    options = brief.get(method.replace("cl-unsup", "muse"))
    outcome = align(*sides, dictionaries=dictionaries, method=method, options=options)
    assert outcome.code == 0
    assert "too few words to check" in outcome.err
    for side, size in zip(open_space(output).sides.values(), sizes, strict=True):
        assert side.matrix.shape == (size, 8)
        assert np.isfinite(side.matrix).all()


@pytest.mark.parametrize(("method", "options"), [("auto", {}), ("cca", {"textbook": True})], ids=str)
def test_fewer_pairs_than_dimensions(align, plant, output, method, options):
    world = plant(30, dimension=80)  # wide enough for 8-bit products
    assert align(*two(world), dictionaries=[world.pairs()[:3]], method=method, options=options).code == 0
    assert all(np.isfinite(side.matrix).all() for side in open_space(output).sides.values())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"method": "vecmap", "option": "speed=1"}, "vecmap has no option 'speed'; it has seed_words, words"),
        ({"method": "vecmap", "option": "words=1.5"}, "words must be a whole number"),
        ({"method": "vecmap", "option": "words=0"}, "words must be above 0"),
        ({"method": "vecmap", "option": "keep=2"}, "keep must be at most 1"),
        ({"method": "muse", "option": "centre=maybe"}, "centre must be true or false"),
        ({"method": "muse", "option": "rate=nan"}, "rate must be above 0"),
        ({"option": "spelling=inf"}, "spelling must be 0 or more"),
        ({"seed": -1}, "seed must be 0 or more"),
        ({"method": "muse", "device": "abacus"}, "cannot use the device 'abacus'"),
        ({"method": "icp", "device": "cuda:99"}, "cannot use the device 'cuda:99'"),
        ({"method": "proc"}, "proc needs a --dictionary"),
        ({"method": "vecmap", "dictionaries": [[("a", "b")]]}, "vecmap takes no dictionary"),
        ({"method": "aligned", "dictionaries": [[("a", "b")]]}, "aligned takes no dictionary"),
        ({"dictionary": "missing.tsv"}, "missing.tsv"),
        ({"dictionaries": [[("dog", "hund")]]}, "only 0 of 1 pairs have vectors"),
        ({"dictionaries": [None, None]}, "one --dictionary for each source"),
        ({"method": "cl-cd"}, "one --source-documents for each"),
        ({"source_language": "it"}, "one --source-vectors for each"),
        ({"target_language": "it", "target_vectors": "it.vec"}, "there is one target"),
    ],
    ids=str,
)
def test_bad_usage(align, plant, output, flags, cause):
    assert align(*two(plant(30)), **flags).refused(cause)
    assert not output.exists()


def test_an_option_needs_a_value(align, plant):
    outcome = align(*two(plant(30)), option="words")
    assert outcome.code == 2
    assert "is not NAME=VALUE" in outcome.err


def test_input_that_does_not_fit_together(align, plant, output):
    world = plant(30)
    en, de = two(world)
    assert align(en, plant(30, dimension=6).sides["de"]).refused("en has 8, de has 6")
    assert align(en, en.with_matrix(de.matrix)).refused("a language of its own")
    assert align(en, de, dictionaries=[world.pairs("de", "en")]).refused("0.tsv", "wrong way round")
    assert not output.exists()


def test_the_authors_preset_gives_way_to_options(align, plant, output):
    options = {"epochs": 1, "epoch-size": 32}
    assert align(*two(plant(30)), method="cl-unsup", preset="authors", options=options, seed=7, device="cpu").code == 0
    used = record(output)["alignments"]["en-de"]["options"]
    assert [used[name] for name in ("hidden", "epoch_size", "seed", "device")] == [2_048, 32, 7, "cpu"]


def test_the_authors_preset_changes_only_the_two_slow_schedules():
    muse, cl_cd = make_method("muse", "authors"), make_method("cl-cd", "authors")
    assert (muse.epochs, muse.epoch_size, muse.hidden) == (5, 1_000_000, 2_048)
    assert (cl_cd.negatives, cl_cd.epochs) == (25, 15)
    changed = {name for name in METHODS if make_method(name, "authors") != make_method(name)}
    assert changed == {"muse", "cl-unsup", "cl-cd"}


def test_seed_and_device_are_ignored_by_methods_without_them():
    assert make_method("proc", options={"seed": 3, "device": "cuda"}) == make_method("proc")


def test_the_command_starts_without_its_heavy_libraries():
    assert not modules_loaded_by("import clesearch.align.__main__") & {"torch", "numba", "gensim", "jnius"}


def test_command_offers_every_method():
    from clesearch.align import METHOD_NAMES, methods

    assert tuple(methods.METHODS) == METHOD_NAMES
