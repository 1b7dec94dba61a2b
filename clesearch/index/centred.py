"""The word vectors of `psq` and `hybrid`: the collection's, centred, and their hubness in each query language."""

from itertools import chain
from pathlib import Path

import numpy as np

from clesearch.index.faiss_files import Compressed, write_compressed
from clesearch.index.lexicon import Embedder
from clesearch.index.vocabulary import Vocabulary
from clesearch.space.base import Space
from clesearch.space.neighbours import best_of, hubness, nearest, pair_scores
from clesearch.support.arrays import Flags, Floats, Ints, kept_rows, load_mapped, save_array, save_blocks, unit
from clesearch.text.languages import Language

FREQUENT_WORDS = 10_000
PRIOR = 20
"""A mean of few vectors is shrunk toward zero, or centring would cancel them."""
_SHORTLIST = 4  # times the neighbours wanted


def centre_of(*blocks: Floats) -> Floats:
    total = np.sum([block.sum(axis=0, dtype=np.float64) for block in blocks], axis=0)
    centre: Floats = (total / (sum(map(len, blocks)) + PRIOR)).astype(np.float32)
    return centre


class CentredWords:
    """Row i is the word `numbers[i]`: its unit vector, centred and of length 1 again."""

    def __init__(self, folder: Path) -> None:
        self.numbers: Ints = load_mapped(folder / "numbers.npy")
        self.vectors: Floats = load_mapped(folder / "vectors.npy")
        self.centre: Floats = load_mapped(folder / "centre.npy")
        self.row_of: Ints = load_mapped(folder / "row-of.npy")
        """For each word its own row, or else that of the most frequent word with its stem, or -1."""


def write_centred_words(
    folder: Path, vocabulary: Vocabulary, embed: Embedder, earlier: tuple[CentredWords, Ints, bool] | None = None
) -> None:
    """`earlier` is the words before an update, the numbers that words have now, and whether the space is an encoder.

    Their rows stay first.
    """
    moved = earlier[1][earlier[0].numbers] if earlier else np.empty(0, np.int32)
    is_new = np.ones(len(vocabulary), bool)
    if earlier:  # an encoder may now take a word that was too rare, but a table will not know it any better
        settled = moved if earlier[2] else earlier[1]
        is_new[settled[settled >= 0]] = False
    found, blocks = zip(*((some, unit(block)) for some, block in embed(np.flatnonzero(is_new))), strict=True)
    centre = earlier[0].centre if earlier else centre_of(*blocks)
    numbers = np.concatenate([moved[moved >= 0], *found])
    new_rows = (unit(part - centre) for block in blocks for part in kept_rows(block, np.ones(len(block), bool), 2_000))
    rows = chain(kept_rows(earlier[0].vectors, moved >= 0) if earlier else (), new_rows)
    save_blocks(folder / "vectors.npy", rows, (len(numbers), len(centre)), np.float32)

    by_frequency = np.argsort(numbers)
    stems, firsts = np.unique(vocabulary.stem_of[numbers[by_frequency]], return_index=True)
    row_of_stem = np.full(len(vocabulary.stems), -1, np.int32)
    row_of_stem[stems] = by_frequency[firsts]
    row_of = row_of_stem[vocabulary.stem_of]
    row_of[numbers] = np.arange(len(numbers))
    save_array(folder / "numbers.npy", numbers)
    save_array(folder / "centre.npy", centre)
    save_array(folder / "row-of.npy", row_of)


class QuerySide:
    """What one query language adds: its centre, and the hubness of the collection's words among its frequent ones."""

    def __init__(self, folder: Path, words: CentredWords) -> None:
        self.centre: Floats = load_mapped(folder / "centre.npy")
        self.frequent: Floats = load_mapped(folder / "frequent.npy")
        self.penalty: Floats = load_mapped(folder / "penalty.npy")
        self._vectors, self.compressed = words.vectors, Compressed.find(folder)

    def nearest(self, queries: Floats, k: int, handicaps: Floats) -> tuple[Ints, Floats]:
        """The rows and scores, `cos − handicap`, of the collection's best k words for each centred unit vector."""
        if self.compressed is None or not len(queries):
            return nearest(queries, self._vectors, k, handicaps)
        rows = self.compressed.shortlist(np.pad(queries, ((0, 0), (0, 1)), constant_values=-1), _SHORTLIST * k)
        return best_of(rows, pair_scores(queries, self._vectors, rows) - handicaps[rows], k)


def write_query_side(
    folder: Path, words: CentredWords, space: Space, language: Language, earlier: tuple[QuerySide, Flags] | None = None
) -> None:
    """`earlier` is the side before an update, and which of its rows are still there."""
    if earlier:
        centre, frequent = earlier[0].centre, earlier[0].frequent
    elif len(listed := space.vocabulary(language, FREQUENT_WORDS)):
        centre = centre_of(unit(listed.matrix))
        frequent = unit(unit(listed.matrix) - centre)
    else:  # an encoder, and a language without a frequency list
        centre, frequent = words.centre, words.vectors[:FREQUENT_WORDS]
    penalty = earlier[0].penalty[earlier[1]] if earlier else np.empty(0, np.float32)
    if len(penalty) < len(words.vectors):
        penalty = np.append(penalty, hubness(words.vectors[len(penalty) :], frequent) / 2)
    save_array(folder / "centre.npy", centre)
    save_array(folder / "frequent.npy", frequent)
    save_array(folder / "penalty.npy", penalty)

    def with_penalty(rows: slice) -> Floats:
        return np.column_stack([words.vectors[rows], penalty[rows]])

    start = earlier[0].compressed.only(earlier[1]) if earlier and earlier[0].compressed else None
    write_compressed(folder, len(penalty), with_penalty, start)
