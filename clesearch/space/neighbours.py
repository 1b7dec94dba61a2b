"""Nearest neighbours by inner product, in blocks. Nothing here allocates vocabulary × vocabulary."""

import numpy as np

from clesearch.support.arrays import Floats, Ints
from clesearch.support.threads import in_parallel

CSLS_NEIGHBOURS = 10

_SPARE = 4
_FEW_QUERIES = 128
_ROUNDING = 1e-5
_PAIRS_AT_ONCE = 1024
_CELLS_AT_ONCE, _FEWEST_AT_ONCE = 1 << 21, 128


def nearest(
    queries: Floats, keys: Floats, k: int, penalty: Floats | None = None, *, coarse: bool = False
) -> tuple[Ints, Floats]:
    """For each query, the rows and scores of the k keys with the highest `query·key − penalty[key]`, best first.

    The last bits of a matrix product depend on the other queries, so it only makes a shortlist, which is scored
    again pair by pair. Ties go to the earlier key. With `coarse`, the shortlist may come from 8-bit products: that
    is three times as fast, loads torch, and can miss a key that all but ties with several others.
    """
    k = min(k, len(keys))
    if not k or not len(queries):
        return np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
    penalty = np.zeros(len(keys), np.float32) if penalty is None else penalty
    if len(queries) <= _FEW_QUERIES and not coarse:  # not worth loading the compiled kernels
        shortlists = np.array(
            [
                _shortlist(row, query, keys, k, penalty)
                for row, query in zip(queries @ keys.T - penalty, queries, strict=True)
            ]
        )
    else:
        from clesearch.space.tiles import shortlist

        shortlists = shortlist(queries, keys, min(k + _SPARE, len(keys)), penalty, coarse)
    scores = pair_scores(queries, keys, shortlists, coarse=coarse)
    return best_of(shortlists, scores - penalty[shortlists], k)


def hubness(vectors: Floats, others: Floats, k: int = CSLS_NEIGHBOURS, *, coarse: bool = False) -> Floats:
    """CSLS's r (Conneau et al. 2018): each unit vector's mean cosine to its k nearest in the other language.

    CSLS(x, y) = 2·cos − r(x) − r(y), so `nearest` ranks by it with the penalty r(y) / 2.
    """
    if coarse:
        return np.asarray(nearest(vectors, others, k, coarse=True)[1].mean(axis=1))
    k, step = min(k, len(others)), max(_CELLS_AT_ONCE // max(len(others), 1), _FEWEST_AT_ONCE)

    def of_block(start: int) -> Floats:
        cosines = vectors[start : start + step] @ others.T
        cosines.partition(-k, axis=1)
        return np.asarray(cosines[:, -k:].mean(axis=1))

    return np.concatenate([np.empty(0, np.float32), *in_parallel(of_block, range(0, len(vectors), step))])


def pair_scores(queries: Floats, keys: Floats, rows: Ints, *, coarse: bool = False) -> Floats:
    """`queries[i] · keys[rows[i, j]]`. The compiled form, for `coarse`, adds up in another order."""
    if coarse:
        from clesearch.space.tiles import gathered_products

        return gathered_products(queries, keys, rows)
    scores = np.empty(rows.shape, np.float32)
    step = max(1, _PAIRS_AT_ONCE // rows.shape[1])
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        scores[block] = np.vecdot(keys[rows[block]], queries[block, None])
    return scores


def best_of(rows: Ints, scores: Floats, k: int) -> tuple[Ints, Floats]:
    """The best k of each line, best first. Lines hold rising rows, so ties go to the earlier."""
    order = scores.argmax(axis=1)[:, None] if k == 1 else np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1)


def _shortlist(rough: Floats, query: Floats, keys: Floats, k: int, penalty: Floats) -> Ints:
    near = np.flatnonzero(rough >= np.partition(rough, -k)[-k] - _ROUNDING)[None]
    return np.sort(best_of(near, pair_scores(query[None], keys, near) - penalty[near], k)[0][0])
