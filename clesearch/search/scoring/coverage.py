"""How well documents cover a query: anywhere, side by side, within a passage, and in the same order."""

import numpy as np

from clesearch.support.arrays import Floats, Ints

_HALF_PASSAGE = 8
_ORDER_DECAY = 2


class Coverage:
    """Each figure is, for each document, a weighted mean over the query's words of their best similarity."""

    def __init__(self, similarities: Floats, sizes: Ints, weights: Floats) -> None:
        """`similarities` is query words × the words of all documents in a row; each document has at least one."""
        self._similarities, self._sizes, self._weights = similarities, sizes, weights / weights.sum()
        self._starts = np.cumsum(sizes) - sizes
        self._positions = np.arange(sizes.sum()) - np.repeat(self._starts, sizes)

    def anywhere(self) -> Floats:
        return self._mean_best(self._similarities)

    def in_pairs(self) -> Floats:
        """Of each two adjacent query words, as the geometric mean over two adjacent words or one compound."""
        if len(self._weights) < 2:
            return self.anywhere()
        following = np.roll(self._similarities, -1, axis=1)
        following[:, self._starts - 1] = 0  # the next document's first word is no neighbour
        first, second = self._similarities[:-1], self._similarities[1:]
        both = np.maximum(first * np.maximum(second, following[1:]), following[:-1] * second)
        result: Floats = (self._weights[:-1] + self._weights[1:]) / 2 @ np.sqrt(self._best(both))
        return result

    def in_passages(self) -> tuple[Floats, Floats]:
        """Within the best and within the first of the passages, which are 16 words long and overlap by half."""
        starts = np.flatnonzero(self._positions % _HALF_PASSAGE == 0)
        halves = np.maximum.reduceat(self._similarities, starts, axis=1)
        is_first = self._positions[starts] == 0
        scores = self._weights @ np.maximum(halves, np.roll(halves * ~is_first, -1, axis=1))
        return np.maximum.reduceat(scores, np.flatnonzero(is_first)), scores[is_first]

    def in_order(self, query_positions: Floats) -> Floats:
        """With each similarity damped by how far apart the two words stand, as shares of their texts."""
        positions = ((self._positions + 0.5) / np.repeat(self._sizes, self._sizes)).astype(np.float32)
        damping = np.exp(-_ORDER_DECAY * np.abs(positions - query_positions[:, None]))
        return self._mean_best(self._similarities * damping)

    def _mean_best(self, values: Floats) -> Floats:
        result: Floats = self._weights @ self._best(values)
        return result

    def _best(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self._starts, axis=1)
