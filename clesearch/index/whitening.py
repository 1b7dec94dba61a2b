"""The document vectors of `hybrid`."""

from functools import cached_property
from pathlib import Path

import numpy as np

from clesearch.index.centred import PRIOR, CentredWords
from clesearch.index.documents import Documents
from clesearch.index.forms import Forms
from clesearch.index.vocabulary import Vocabulary
from clesearch.support.arrays import Floats, Ints, load_mapped, save_array, unit
from clesearch.support.threads import in_parallel

SAMPLE = 30_000
"""How many documents the whitening is estimated from."""
_RIDGE = 0.3


class WordSums:
    """Σ (1 + ln tf)·idf·v, of length 1. A word without a vector stands for its parts, if it is a compound."""

    def __init__(self, vocabulary: Vocabulary, forms: Forms, words: CentredWords) -> None:
        self._vocabulary, self._forms, self._words = vocabulary, forms, words

    @cached_property
    def _stand_ins(self) -> tuple[Ints, Floats]:
        """For each word, up to two rows of vectors and their weights."""
        row_of = np.append(self._words.row_of, np.int32(-1))  # the last serves the index -1
        words = np.array(self._forms.parts[:, :2])
        words[row_of[:-1] >= 0] = -1
        words[row_of[:-1] >= 0, 0] = np.flatnonzero(row_of[:-1] >= 0)
        return row_of[words], self._vocabulary.stem_idf[words]

    def __call__(self, documents: Documents) -> Floats:
        from clesearch.index.kernels import damped_sums

        return unit(damped_sums(documents.tokens, documents.offsets, *self._stand_ins, self._words.vectors))


class Whitening:
    """Sums are centred and multiplied by `matrix`, (C + ridge·mean eigenvalue·I)^−½. A query is only multiplied."""

    def __init__(self, folder: Path, sums: WordSums) -> None:
        self.centre: Floats = load_mapped(folder / "centre.npy")
        self.matrix: Floats = load_mapped(folder / "matrix.npy")
        self._sums = sums

    def vectors(self, documents: Documents) -> Floats:
        """Of length 1, or zeros for a document none of whose words has a vector."""
        sums = self._sums(documents)
        is_empty = ~sums.any(axis=1)
        sums -= self.centre
        sums[is_empty] = 0
        return unit(sums @ self.matrix)


def write_whitening(folder: Path, documents: Documents, sums: WordSums) -> None:
    def moments(block: Documents) -> tuple[int, Floats, Floats]:
        vectors = sums(block)
        second = (vectors.T @ vectors).astype(np.float64)
        return int(vectors.any(axis=1).sum()), vectors.sum(axis=0, dtype=np.float64), second

    rows = np.sort(np.random.default_rng(0).choice(len(documents), min(SAMPLE, len(documents)), replace=False))
    count, total, products = (
        np.sum(parts, axis=0) for parts in zip(*in_parallel(moments, documents.blocks(rows)), strict=True)
    )
    centre, dimension = total / (count + PRIOR), len(total)
    values, axes = np.linalg.eigh(products / (count + PRIOR) - np.outer(centre, centre))
    ridge = (_RIDGE + dimension / max(count, 1)) * values.sum() / max(dimension, 1)  # few documents whiten less
    save_array(folder / "centre.npy", centre.astype(np.float32))
    save_array(folder / "matrix.npy", ((axes / np.sqrt(np.maximum(values + ridge, 1e-12))) @ axes.T).astype(np.float32))
