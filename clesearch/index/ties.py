"""Asking an engine for enough hits that it does not decide a tie."""

from collections.abc import Callable

import numpy as np

from clesearch.support.arrays import Floats, Ints


def padded(depth: int) -> int:
    """How many hits to ask an engine for, so that a tie at `depth` is seldom cut."""
    return depth + depth // 8 + 16


def with_whole_ties(
    fetch: Callable[[int], tuple[Ints, Floats]], depth: int, size: int, first: tuple[Ints, Floats] | None = None
) -> tuple[Ints, Floats]:
    """The best `depth` of `size` documents and all that tie with the last, so that no engine decides who is cut.

    `first` is `fetch(padded(depth))`, for a caller who has it already.
    """
    asked = min(padded(depth), size)
    rows, scores = first or fetch(asked)
    while len(rows) > depth:
        lowest_kept = np.partition(scores, -depth)[-depth]
        if scores.min() < lowest_kept or len(rows) < asked or asked == size:
            kept = scores >= lowest_kept
            return rows[kept], scores[kept]
        asked = min(4 * asked, size)
        rows, scores = fetch(asked)
    return rows, scores
