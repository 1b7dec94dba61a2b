"""From numbers of terms back to the text that an engine takes."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from clesearch.support.arrays import Ints


class TermTable:
    """Terms by number, as bytes with a space after each, so that NumPy can string them together."""

    def __init__(self) -> None:
        self._bytes, self._bounds = bytearray(), array("q", [0])

    def extend(self, terms: Sequence[str]) -> None:
        added = "\n".join([*terms, ""]).encode()
        ends = np.flatnonzero(np.frombuffer(added, np.uint8) == ord("\n")) + len(self._bytes) + 1
        self._bounds.frombytes(ends.tobytes())
        self._bytes += added.replace(b"\n", b" ")

    def joined(self, numbers: Ints, offsets: Ints) -> list[str]:
        """For each range of `numbers` between two `offsets`."""
        from clesearch.index.kernels import gathered

        bounds = np.frombuffer(self._bounds, np.int64)
        starts = bounds[numbers]
        sizes = bounds[numbers + 1] - starts
        text = gathered(np.frombuffer(self._bytes, np.uint8), starts, sizes).tobytes()
        cuts = np.append(0, np.cumsum(sizes))[offsets]
        return [text[start:stop].decode() for start, stop in pairwise(cuts.tolist())]
