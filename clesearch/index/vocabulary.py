"""The collection's surface words, their stems and their frequencies. None of it depends on the space."""

from functools import cached_property
from pathlib import Path

import numpy as np

from clesearch.formats.lines import read_list
from clesearch.support.arrays import Flags, Floats, Ints, load_mapped

STOP_MARK = "~"
"""Starts the stem of a stopword, which would else meet that of another word, as `us` does that of `use`."""


class Vocabulary:
    """Words are numbered by falling frequency, and stems by their most frequent word."""

    def __init__(self, folder: Path, documents: int) -> None:
        self.documents = documents
        self.words = read_list(folder / "words")
        self.frequency: Ints = load_mapped(folder / "frequency.npy")
        self.document_frequency: Ints = load_mapped(folder / "df.npy")
        self.is_capitalised: Flags = load_mapped(folder / "capitalised.npy")
        self.stems = read_list(folder / "stems")
        """What Lucene's analyzer makes of words: one term, or a few with spaces between."""
        self.stem_of: Ints = load_mapped(folder / "stem-of.npy")
        self.stem_frequency: Ints = load_mapped(folder / "stem-df.npy")

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def stem_numbers(self) -> dict[str, int]:
        return dict(zip(self.stems, range(len(self.stems)), strict=True))

    @cached_property
    def stem_counts(self) -> Floats:
        """How often each stem occurs."""
        return np.bincount(self.stem_of, self.frequency, len(self.stems)).astype(np.float32)

    @cached_property
    def total_count(self) -> int:
        """Of the words that are no stopwords."""
        return int(self.frequency[~self.is_stopword].sum())

    @cached_property
    def is_stop_stem(self) -> Flags:
        return np.asarray(np.array(self.stems, "U1") == STOP_MARK)

    @cached_property
    def is_stopword(self) -> Flags:
        return self.is_stop_stem[self.stem_of]

    @cached_property
    def commonest_word(self) -> Ints:
        """Of each stem."""
        return np.unique(self.stem_of, return_index=True)[1]

    @cached_property
    def plain_idf(self) -> Floats:
        """ln(N / df) of each word, as in the papers."""
        return np.log(self.documents / self.document_frequency).astype(np.float32)

    @cached_property
    def stem_idf(self) -> Floats:
        """`idf` of each word's stem, and 0 for a stopword."""
        return np.where(self.is_stop_stem, 0, self.idf(self.stem_frequency))[self.stem_of]

    def idf(self, frequency: Floats | Ints | float) -> Floats:
        """As in Lucene's BM25, and so never zero."""
        frequency = np.asarray(frequency, np.float32)
        result: Floats = np.log1p((self.documents - frequency + 0.5) / (frequency + 0.5))
        return result
