"""The collection's words that have a vector in a space."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from clesearch.index.vocabulary import Vocabulary
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints, lengths, load_mapped, save_array, save_blocks, unit
from clesearch.text.languages import Language
from clesearch.text.words import is_single_letter

_ENCODED_AT_ONCE = 100_000  # an encoder batches words of one length
_LOOKED_UP_AT_ONCE = 1_000  # rows that stay in the processor's cache

Embedder = Callable[[Ints], Iterator[tuple[Ints, Floats]]]
"""From word numbers to those of them that have a vector, and those vectors, in one block or more."""


def written_forms(vocabulary: Vocabulary, numbers: Ints) -> list[str]:
    """An encoder knows a name or a German noun by its capital, and breaks it into pieces without."""
    words = map(vocabulary.words.__getitem__, numbers.tolist())
    capitals = vocabulary.is_capitalised[numbers].tolist()
    return [word.capitalize() if has_capital else word for word, has_capital in zip(words, capitals, strict=True)]


def word_embedder(vocabulary: Vocabulary, space: Space, language: Language, encoded_words: int) -> Embedder:
    def written(numbers: Ints) -> list[str]:
        return written_forms(vocabulary, numbers) if space.costly else [vocabulary.words[n] for n in numbers.tolist()]

    def embed(numbers: Ints) -> Iterator[tuple[Ints, Floats]]:
        numbers = numbers[numbers < encoded_words] if space.costly else numbers
        at_once = _ENCODED_AT_ONCE if space.costly else _LOOKED_UP_AT_ONCE
        for block in np.array_split(numbers, len(numbers) // (at_once + 1) + 1):
            vectors = space.embed(language, written(block))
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
    """Of the papers' words, which are neither stopwords nor single letters."""
    is_letter = np.fromiter(map(is_single_letter, vocabulary.words), bool, len(vocabulary))
    numbers, blocks = zip(*embed(np.flatnonzero(~vocabulary.is_stopword & ~is_letter)), strict=True)
    save_array(folder / "numbers.npy", np.concatenate(numbers))
    save_blocks(folder / "vectors.npy", map(unit, blocks), (sum(map(len, blocks)), blocks[0].shape[1]), np.float32)
    save_array(folder / "lengths.npy", np.concatenate(list(map(lengths, blocks))))
