import numpy as np
import pytest
from support import DOCUMENTS, python, save_space, write, write_jsonl

from clesearch.space.vectors import load_vectors


@pytest.mark.parametrize("name", ["de.vec", "de.vec.gz"])
def test_export_round_trips_every_bit(tmp_path, cli, name):
    matrix = np.random.default_rng(0).integers(0, 1 << 32, (500, 8), np.uint32).view(np.float32)
    matrix[~np.isfinite(matrix)] = -0.0
    german = {f"tür{row}": vector for row, vector in enumerate(matrix)}
    space = save_space(tmp_path / "space", {"en": {"door": np.ones(8)}, "de": german})
    assert cli("space", "export", space=space, language="de", output=tmp_path / name).code == 0
    vectors = load_vectors(tmp_path / name, "de")
    assert (vectors.words, vectors.matrix.tobytes()) == (list(german), matrix.tobytes())


def test_export_refusals(tmp_path, cli, space):
    assert cli("space", "export", space=space, language="fi", output=tmp_path / "fi.vec").refused("has no fi")
    assert cli("space", "export", space=space, language="de", output=tmp_path / "de.bin").refused(".vec")
    assert not list(tmp_path.iterdir())


def test_training_keeps_stopwords_and_repeats_in_another_process(tmp_path, cli):
    source = write_jsonl(tmp_path / "docs.jsonl", {key: f"Und und, UND {text}" for key, text in DOCUMENTS.items()})
    flags = ["train", "--input", source, "--language", "de", "--dimension", 8, "--threads", 1, "--max-words", 12]
    assert cli("space", *flags, output=tmp_path / "a.vec").code == 0
    assert cli("space", *flags, output=tmp_path / "b.vec", seed=1).code == 0
    python("-m", "clesearch.space", *flags, "--output", tmp_path / "c.vec")
    first, reseeded, again = ((tmp_path / f"{name}.vec").read_bytes() for name in "abc")
    assert first == again != reseeded
    vectors = load_vectors(tmp_path / "a.vec", "de")
    assert (vectors.words[0], vectors.matrix.shape) == ("und", (12, 8))


def test_training_refusals(tmp_path, cli):
    source = write(tmp_path / "docs.txt", "ein kurzer Satz\n")
    assert cli("space", "train", input=source, language="de", output=tmp_path / "de.vec").refused("too little text")
    assert cli("space", "train", input=source, language="de", output=source).refused("replace the collection")
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("rule", ["cosine", "csls", "isf"])
def test_lookup(cli, space, rule):
    outcome = cli("space", "lookup", "Moon", "zorblax", space=space, hits=2, retrieval=rule)
    best, second = (line.split("\t") for line in outcome.out.splitlines())
    assert (outcome.code, best[:2]) == (0, ["Moon", "mond"])
    assert float(best[2]) > float(second[2])
    assert "zorblax" in outcome.err


def test_lookup_backwards_and_without_a_known_word(cli, space):
    assert cli("space", "lookup", "tür", space=space, source_language="de").out.startswith("tür\tdoor\t")
    assert cli("space", "lookup", "zorblax", space=space).refused("zorblax")
