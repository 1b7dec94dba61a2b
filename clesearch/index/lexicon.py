"""The collection's words that have a vector in a space."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from clesearch.arrays import Floats, Ints, lengths, load_mapped, save_array, unit
from clesearch.index.vocabulary import Vocabulary
from clesearch.space.base import Space
from clesearch.text.languages import Language

_WORDS_AT_ONCE = 100_000

Embedder = Callable[[Ints], tuple[Ints, Floats]]
"""From word numbers to those of them that have a vector, and those vectors."""


def word_embedder(vocabulary: Vocabulary, space: Space, language: Language, encoded_words: int) -> Embedder:
    def written(number: int) -> str:
        # An encoder knows a German noun by its capital, and breaks it into pieces without.
        word = vocabulary.words[number]
        return word.capitalize() if space.costly and vocabulary.is_capitalised[number] else word

    def embed(numbers: Ints) -> tuple[Ints, Floats]:
        numbers = numbers[numbers < encoded_words] if space.costly else numbers
        found, rows = [], []
        for block in np.array_split(numbers, len(numbers) // (_WORDS_AT_ONCE + 1) + 1):
            vectors = space.embed(language, list(map(written, block.tolist())))
            is_known = vectors.any(axis=1)
            found.append(block[is_known])
            rows.append(vectors if is_known.all() else vectors[is_known])
        return np.concatenate(found), np.concatenate(rows) if len(rows) > 1 else rows[0]

    return embed


class Lexicon:
    """Row i is the word `numbers[i]`: its unit vector, and the length that the space stores."""

    def __init__(self, folder: Path) -> None:
        self.numbers: Ints = load_mapped(folder / "numbers.npy")
        self.vectors: Floats = load_mapped(folder / "vectors.npy")
        self.lengths: Floats = load_mapped(folder / "lengths.npy")


def write_lexicon(folder: Path, vocabulary: Vocabulary, embed: Embedder) -> None:
    numbers, vectors = embed(np.arange(len(vocabulary)))
    save_array(folder / "numbers.npy", numbers)
    save_array(folder / "vectors.npy", unit(vectors))
    save_array(folder / "lengths.npy", lengths(vectors))
