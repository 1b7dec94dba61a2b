"""The collection's words that have a vector in a space."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from clesearch.arrays import Floats, Ints, lengths, load_mapped, save_array, save_blocks, unit
from clesearch.index.vocabulary import Vocabulary
from clesearch.space.base import Space
from clesearch.text.languages import Language

_ENCODED_AT_ONCE = 100_000  # an encoder batches words of one length
_LOOKED_UP_AT_ONCE = 1_000  # rows that stay in the processor's cache

Embedder = Callable[[Ints], Iterator[tuple[Ints, Floats]]]
"""From word numbers to those of them that have a vector, and those vectors, in one block or more."""


def word_embedder(vocabulary: Vocabulary, space: Space, language: Language, encoded_words: int) -> Embedder:
    def written(number: int) -> str:
        # An encoder knows a German noun by its capital, and breaks it into pieces without.
        word = vocabulary.words[number]
        return word.capitalize() if space.costly and vocabulary.is_capitalised[number] else word

    def embed(numbers: Ints) -> Iterator[tuple[Ints, Floats]]:
        numbers = numbers[numbers < encoded_words] if space.costly else numbers
        at_once = _ENCODED_AT_ONCE if space.costly else _LOOKED_UP_AT_ONCE
        for block in np.array_split(numbers, len(numbers) // (at_once + 1) + 1):
            vectors = space.embed(language, list(map(written, block.tolist())))
            is_known = vectors.any(axis=1)
            yield block[is_known], vectors if is_known.all() else vectors[is_known]

    return embed


class Lexicon:
    """Row i is the word `numbers[i]`: its unit vector, and the length that the space stores."""

    def __init__(self, folder: Path) -> None:
        self.numbers: Ints = load_mapped(folder / "numbers.npy")
        self.vectors: Floats = load_mapped(folder / "vectors.npy")
        self.lengths: Floats = load_mapped(folder / "lengths.npy")


def write_lexicon(folder: Path, vocabulary: Vocabulary, embed: Embedder) -> None:
    numbers, blocks = zip(*embed(np.arange(len(vocabulary))), strict=True)
    save_array(folder / "numbers.npy", np.concatenate(numbers))
    save_blocks(folder / "vectors.npy", map(unit, blocks), (sum(map(len, blocks)), blocks[0].shape[1]), np.float32)
    save_array(folder / "lengths.npy", np.concatenate(list(map(lengths, blocks))))
