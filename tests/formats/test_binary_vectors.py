import gzip
import struct

import numpy as np
import pytest
from gensim.models.fasttext import FastText, load_facebook_vectors, save_facebook_model
from support import GERMAN, write

from clesearch import InputError
from clesearch.formats import fasttext_vectors
from clesearch.space.vectors import load_vectors


@pytest.fixture(scope="module", params=[50, 0], ids=["ngrams", "no-ngrams"])
def model(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("fasttext") / "de.bin"
    sentences = [[*GERMAN.values(), "aaaaaaa", "水"]] * 3
    trained = FastText(sentences, vector_size=6, min_count=1, bucket=request.param, workers=1, epochs=1)
    save_facebook_model(trained, str(path))
    return path


def word2vec(row_end=b"\n", value=0.5):
    rows = [b"hund " + struct.pack("<2f", 1, 2), "tür ".encode() + struct.pack("<2f", -3, value)]
    return b"2 2\n" + b"".join(row + row_end for row in rows)


@pytest.mark.parametrize(("name", "pack"), [("de.bin", bytes), ("de.bin.gz", gzip.compress), ("model", bytes)])
@pytest.mark.parametrize("max_words", [5, 1000])
def test_fasttext_equals_gensim(tmp_path, monkeypatch, model, name, pack, max_words):
    monkeypatch.setattr(fasttext_vectors, "_BLOCK_BYTES", 100)
    expected = load_facebook_vectors(str(model))
    vectors = load_vectors(write(tmp_path / name, pack(model.read_bytes())), "de", max_words)
    assert vectors.words == expected.index_to_key[:max_words]
    np.testing.assert_allclose(vectors.matrix, expected.vectors[:max_words], atol=1e-6)


def test_fasttext_cut_anywhere_is_refused(tmp_path, model):
    content = model.read_bytes()
    for size in [*range(0, len(content), 37), len(content) - 1]:
        with pytest.raises(InputError, match=r"cut\.bin"):
            load_vectors(write(tmp_path / "cut.bin", content[:size]), "de")


def test_quantised_and_damaged_fasttext(tmp_path, model):
    content = model.read_bytes()
    buckets, entries = struct.unpack_from("<i", content, 40)[0], struct.unpack_from("<i", content, 64)[0]
    flag = content.index(struct.pack("<2q", entries + buckets, 6)) - 1
    with pytest.raises(InputError, match="quantised"):
        load_vectors(write(tmp_path / "de.ftz", content[:flag] + b"\1" + content[flag + 1 :]), "de")
    with pytest.raises(InputError, match="damaged"):
        load_vectors(write(tmp_path / "de.bin", content[:8] + struct.pack("<i", 7) + content[12:]), "de")


@pytest.mark.parametrize(
    ("name", "content"), [("a.bin", word2vec()), ("b.BIN", word2vec(b"")), ("c.bin.gz", gzip.compress(word2vec()))]
)
def test_word2vec(tmp_path, name, content):
    vectors = load_vectors(write(tmp_path / name, content), "de")
    assert (vectors.words, vectors.matrix.tolist()) == (["hund", "tür"], [[1, 2], [-3, 0.5]])
    assert load_vectors(tmp_path / name, "de", max_words=1).words == ["hund"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (word2vec()[:-3], "cut short"),
        (word2vec(value=float("nan")), "'tür'.*not finite"),
        (b"Not found", "neither"),
        (bytes(range(256)), "neither"),
        (b"2 2\nhund 0.125 0.25\nkatze 0.125 0.25\n", "holds text"),
    ],
)
def test_bad_word2vec(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load_vectors(write(tmp_path / "bad.bin", content), "de")
