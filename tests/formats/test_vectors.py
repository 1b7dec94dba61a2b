import gzip

import pytest
from support import write

from clesearch import InputError
from clesearch.space.vectors import load_vectors

FILES = {
    "header.vec": "2 2\nhund 1 2\ntür -3 0.5\n",
    "bare.vec": "hund 1 2\ntür -3 5e-1",
    "fasttext.vec": "\ufeff2 2\r\nhund 1 2 \r\ntür -3 0.5 \r\n",
    "wide-gaps.vec": "hund  1 2\ntür -3\t0.5\n",
    "packed.vec.gz": gzip.compress("2 2\nhund 1 2\ntür -3 0.5\n".encode()),
    "unusable-rows.vec": b"6 2\nHund 1 2\nhund 9 9\nnew york 9 9\nnull 0 0\n\xff 9 9\nT\xc3\xbcr -3 0.5\n",
}


@pytest.mark.parametrize("name", FILES)
def test_words_and_vectors(tmp_path, name):
    vectors = load_vectors(write(tmp_path / name, FILES[name]), "de")
    assert (vectors.words, vectors.matrix.tolist()) == (["hund", "tür"], [[1, 2], [-3, 0.5]])


def test_max_words_keeps_the_first(tmp_path):
    assert load_vectors(write(tmp_path / "de.vec", FILES["header.vec"]), "de", max_words=1).words == ["hund"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 2\na 1 2\nb 1\n", ":3: 1 numbers, but 2"),
        ("2 2\na 1 2\nb 1 x\n", ":3: expected a word"),
        ("2 2\na 1 2\nb 1 nan\n", ":3: .*not finite"),
        ("3 2\na 1 2\n", ": the header promises 3"),
        ("", ":1: not a vector file"),
    ],
)
def test_fault_names_file_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"bad\.vec{message}"):
        load_vectors(write(tmp_path / "bad.vec", content), "de")


def test_header_with_too_small_a_dimension_is_refused(tmp_path):
    with pytest.raises(InputError):
        load_vectors(write(tmp_path / "bad.vec", "2 2\na 1 2 3\nb 4 5 6\n"), "de")


def test_surplus_numbers_are_an_error_but_a_word_with_a_number_is_not(tmp_path):
    assert load_vectors(write(tmp_path / "de.vec", "2 2\na 1 2\nformel 1 3 4\n"), "de").words == ["a"]
    with pytest.raises(InputError, match=":3: 4 numbers, but 2"):
        load_vectors(write(tmp_path / "bad.vec", "2 2\na 1 2\nb 0.5 -1.5e-3 3.0 4.0\n"), "de")
