"""A uniform sample of a collection that is read once."""

from collections.abc import Iterable, Iterator

import numpy as np

from clesearch.index.documents import Documents


def sampled(blocks: Iterable[Documents], size: int) -> Iterator[Documents]:
    """Those that draw the lowest random keys, in their order, as one block after the last has been read."""
    rng, keys = np.random.default_rng(0), np.empty(0)
    kept: list[Documents] = []
    for block in blocks:
        keys = np.append(keys, rng.random(len(block)))
        rows = np.sort(np.argsort(keys)[:size])
        kept, keys = [Documents.joined([*kept, block]).select(rows)], keys[rows]
    yield from kept
