"""Which texts start or end with which others, by 64-bit hashes that grow a letter at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clesearch.support.arrays import Ints

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 20


class Contained(NamedTuple):
    """`parts[i]` is in `wholes[i]`."""

    parts: Ints
    wholes: Ints


class _Starts(NamedTuple):
    """Of one length. The texts that have no more letters come last."""

    numbers: Ints
    hashes: NDArray[Any]
    longer: int


class Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        self.lengths: Ints = np.fromiter(map(len, texts), np.int64, len(texts))
        self._letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
        self._ends = np.cumsum(self.lengths)

    def containing(self, parts: "Texts", at_end: bool) -> Contained:
        """Each part with each longer text that starts with it, or ends. Of equal parts, one is listed."""
        none = np.empty(0, np.int64)
        found = [Contained(none, none)]
        for of_parts, of_wholes in zip(parts._starts(at_end), self._starts(at_end), strict=False):
            wanted, hashes = of_parts.hashes[of_parts.longer :], of_wholes.hashes[: of_wholes.longer]
            sieve = np.zeros(1 << _SIEVE_BITS, bool)  # spares most of the binary searches
            sieve[_top_bits(wanted)] = True
            order, likely = np.argsort(wanted), np.flatnonzero(sieve[_top_bits(hashes)])
            nearest = order.take(np.searchsorted(wanted[order], hashes[likely]), mode="clip")
            is_equal = wanted[nearest] == hashes[likely]
            numbers = of_parts.numbers[of_parts.longer :]
            found.append(Contained(numbers[nearest[is_equal]], of_wholes.numbers[likely[is_equal]]))
        return Contained(*map(np.concatenate, zip(*found, strict=True)))

    def _starts(self, backwards: bool) -> Iterator[_Starts]:
        """Of one letter, of two, and so on."""
        numbers = np.argsort(-self.lengths, kind="stable")
        places = (self._ends - 1 if backwards else self._ends - self.lengths)[numbers]
        longer_than = len(numbers) - np.cumsum(np.bincount(self.lengths))
        hashes = np.ones(len(numbers), np.uint64)
        for done, count in enumerate(longer_than[:-1]):
            hashes = (hashes[:count] ^ self._letters[places[:count] + (-done if backwards else done)]) * _MULTIPLIER
            hashes ^= hashes >> np.uint64(29)
            yield _Starts(numbers[:count], hashes, longer_than[done + 1])


def _top_bits(hashes: NDArray[Any]) -> Ints:
    bits: Ints = (hashes >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)
    return bits
