"""How alike two words are spelled, across accents and scripts."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from clesearch.support.arrays import Floats, Ints

_CHANCE = 0.4  # unrelated words often share this much


def romanised(words: Iterable[str]) -> NDArray[np.object_]:
    return np.array([word.lower() if word.isascii() else anyascii(word).lower() or word for word in words], object)


def likeness(words: NDArray[np.object_], others: NDArray[np.object_], rows: Ints) -> Floats:
    """From 0 to 1, of `words[i]` and each of `others[rows[i]]`: by edit distance, less what chance gives."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cpdist

    left, right = np.repeat(words[: len(rows)], rows.shape[1]).tolist(), others[rows.ravel()].tolist()
    shared = cpdist(left, right, scorer=Levenshtein.normalized_similarity, dtype=np.float32, workers=-1)
    return _beyond_chance(shared.reshape(rows.shape))


def likeness_table(words: Sequence[str], others: Sequence[str], lowest: float = 0) -> Floats:
    """As `likeness`, of each word with each of the others; 0 where it is under `lowest`, which saves time."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    cutoff = _CHANCE + lowest * (1 - _CHANCE) - 1e-6
    return _beyond_chance(
        cdist(words, others, scorer=Levenshtein.normalized_similarity, score_cutoff=cutoff, dtype=np.float32)
    )


def comparable_lengths(shortest: int, longest: int, lowest: float) -> tuple[float, float]:
    """Words of other lengths cannot reach the likeness `lowest` with one of these lengths."""
    shared = _CHANCE + lowest * (1 - _CHANCE) - 1e-6
    return shortest * shared, longest / shared


def _beyond_chance(shared: Floats) -> Floats:
    result: Floats = np.maximum(shared - _CHANCE, 0) / (1 - _CHANCE)
    return result


_ALIKE_IN_SOUND = [
    ("sch", "s"),
    ("sh", "s"),
    ("zh", "s"),
    ("ph", "f"),
    ("th", "t"),
    ("kh", "h"),
    ("ts", "k"),
    ("x", "ks"),
    ("'", ""),
]
_ALIKE_LETTERS = str.maketrans("cqzwyj", "kkkvii")
_DOUBLED = re.compile(r"([a-z])(?=\1)")


def sound_keys(words: Sequence[str]) -> list[str]:
    """Romanised, with the letters merged that languages swap in names and loan words: `Konzert` meets `concert`."""
    text = "\n".join(romanised(words))
    for letters, merged in _ALIKE_IN_SOUND:
        text = text.replace(letters, merged)
    return _DOUBLED.sub("", text.translate(_ALIKE_LETTERS)).split("\n") if len(words) else []
