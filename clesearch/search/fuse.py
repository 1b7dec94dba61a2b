"""Joining the sparse and the dense ranking."""

from collections.abc import Callable

import numpy as np

from clesearch.arrays import Floats, Ints
from clesearch.search.ranking import Ranking

_WEAKEST_BEST_COSINE = 0.1  # in a tiny collection the best may be near or below zero


def fuse_ranks(sparse: Ranking, dense: Ranking, lambda_: float, size: int) -> Ranking:
    """−(λ·sparse rank + (1−λ)·dense rank), the ensemble of Litschko et al. (2018).

    Tied documents share their mean rank, where the authors break ties at random. So do all those among the
    collection's `size` that a side did not list.
    """
    rows = _union(sparse.rows, dense.rows)
    sparse_ranks, dense_ranks = _mean_ranks(sparse, rows, size), _mean_ranks(dense, rows, size)
    return Ranking.of_parts(rows, {"sparse": -lambda_ * sparse_ranks, "dense": -(1 - lambda_) * dense_ranks})


def fuse_scores(
    sparse: Ranking,
    dense: Ranking,
    cosines: Callable[[Ints], Floats] | None,
    lambda_: float,
    known: float,
    is_cut: bool,
) -> Ranking:
    """λ·sparse/best + (1−λ)·known·dense/best, where `known` is the share of the query that has vectors.

    `cosines` gives the dense score of documents that only Lucene listed.
    If the sparse list `is_cut`, a document below it scores between 0 and the last one, and is given the middle.
    """
    rows = _union(sparse.rows, dense.rows)
    sparse_part, dense_part = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
    if len(sparse.rows) and sparse.scores.max() > 0:
        sparse_part[:] = sparse.scores.min() / 2 if is_cut else 0
        sparse_part[np.searchsorted(rows, sparse.rows)] = sparse.scores
        sparse_part *= lambda_ / sparse.scores.max()
    if cosines:
        places = np.searchsorted(rows, dense.rows)
        unlisted = np.ones(len(rows), bool)
        unlisted[places] = False
        dense_part[places], dense_part[unlisted] = dense.scores, cosines(rows[unlisted])
        best = max(dense.scores.max(), _WEAKEST_BEST_COSINE)
        # Where copies make up most of a collection, all else lies opposite their centre, which is no fault of its own.
        np.maximum(dense_part, -best, out=dense_part)
        dense_part *= (1 - lambda_) * known / best
    return Ranking.of_parts(rows, {"sparse": sparse_part, "dense": dense_part})


def _union(first: Ints, second: Ints) -> Ints:
    rows = np.sort(np.concatenate([first, second]))  # np.union1d hashes, which is several times slower
    return rows[np.diff(rows, prepend=-1) > 0]


def _mean_ranks(ranking: Ranking, rows: Ints, size: int) -> Floats:
    _, level, tied = np.unique(-ranking.scores, return_inverse=True, return_counts=True)
    ranks = np.full(len(rows), (len(ranking.rows) + 1 + size) / 2)
    ranks[np.searchsorted(rows, ranking.rows)] = (np.cumsum(tied) - (tied - 1) / 2)[level]
    return ranks
