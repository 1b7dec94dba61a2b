"""Sorting texts by number, without sorting again those that an update keeps."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from clesearch.support.arrays import Ints


def sorted_numbers(count: int, text_of: Callable[[int], str], in_order: Ints | None = None) -> Ints:
    """The numbers below `count`, by their texts. `in_order` has most of them so already, and -1 for those gone."""
    known = np.empty(0, np.int32) if in_order is None else in_order[in_order >= 0].astype(np.int32)
    is_new = np.ones(count, bool)
    is_new[known] = False
    new = sorted(np.flatnonzero(is_new).tolist(), key=text_of)
    if not len(known):
        return np.array(new, np.int32)
    places = [bisect_left(known.data, text_of(number), key=text_of) for number in new]
    return np.insert(known, np.array(places, int), new)
