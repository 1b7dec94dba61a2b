"""One language's word vectors."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

import numpy as np

from clesearch.formats.lines import extension, write_bytes
from clesearch.formats.vectors import read_vectors, write_vec
from clesearch.support.arrays import Floats, Ints
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import Language, find_language
from clesearch.text.words import fold

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Distinct lower-case words, most frequent first, with one row of `matrix` each."""

    language: Language
    words: list[str]
    matrix: Floats

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def rows(self, words: Sequence[str]) -> Ints:
        """The row of each word in any letter case, or -1."""
        return np.array([self.row_of.get(fold(word, self.language), -1) for word in words], np.int64)

    def with_matrix(self, matrix: Floats) -> "WordVectors":
        return WordVectors(self.language, self.words, matrix)


def load_vectors(path: AnyPath, language: str, max_words: int = 200_000) -> WordVectors:
    """The usable words among a file's first `max_words`, lower-cased. Of repeated words the first is kept."""
    found = find_language(language)
    if max_words < 1:
        raise InputError(f"the number of words to read must be at least 1, not {max_words}")
    raw_words, matrix = read_vectors(path, max_words)
    kept: dict[str, int] = {}
    skipped: Counter[str] = Counter()
    for row, (raw, has_vector) in enumerate(zip(raw_words, np.count_nonzero(matrix, axis=1).tolist(), strict=True)):
        word = fold(raw.decode(errors="replace"), found)
        if "\ufffd" in word:
            skipped["not UTF-8"] += 1
        elif word.split() != [word]:
            skipped["with whitespace"] += 1
        elif not has_vector:
            skipped["with a zero vector"] += 1
        elif kept.setdefault(word, row) != row:
            skipped["repeated"] += 1
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    if not kept:
        raise InputError(f"holds no usable word vectors{f' ({reasons})' if reasons else ''}", path)
    if skipped:
        log.warning("%s: skipped %s of %s words (%s)", path, f"{skipped.total():,}", f"{len(raw_words):,}", reasons)
    return WordVectors(found, list(kept), matrix[list(kept.values())] if skipped else matrix)


def save_vectors(vectors: WordVectors, path: AnyPath) -> None:
    """A `.vec` file, compressed if its name says so, from which `load_vectors` gets the same numbers back."""
    with vec_output(path) as stream:
        write_vec(stream, [word.encode() for word in vectors.words], vectors.matrix)


def vec_output(path: AnyPath) -> AbstractContextManager[BinaryIO]:
    """Where to write a `.vec` file. Enter it before long work, so that a bad name is refused first."""
    if extension(path) == ".bin":
        raise InputError("vectors are written as text, but .bin means binary; name the file .vec or .vec.gz", path)
    return write_bytes(path)
