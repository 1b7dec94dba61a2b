"""The inner loop of neighbour search: products in tiles that fit the cache, each scanned at once by compiled code."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clesearch.support.arrays import Floats, Ints
from clesearch.support.compiled import compiled
from clesearch.support.pytorch import has_torch
from clesearch.support.threads import cores, product_pool

_QUERIES = 512
_KEYS = 1024
_CHUNK = 64
_NARROW_FROM = 64  # dimensions; below, the products are cheap and 8 bits too few


def shortlist(queries: Floats, keys: Floats, width: int, penalty: Floats, coarse: bool) -> Ints:
    """For each query, in rising order, the rows of the `width` keys with the highest `query·key − penalty[key]`."""
    queries, keys, penalty = (np.ascontiguousarray(array, np.float32) for array in (queries, keys, penalty))
    left: NDArray[Any]
    right: NDArray[Any]
    multiply = _integer_product() if coarse and keys.shape[1] >= _NARROW_FROM else None
    if multiply:
        (left, left_scale), (right, right_scale) = _to_bytes(queries), _to_bytes(keys)
    else:
        left, left_scale = queries, np.ones(len(queries), np.float32)
        right, right_scale = keys, np.ones(len(keys), np.float32)
    rows = np.zeros((len(queries), width), np.int64)

    def scan(block: slice) -> None:
        count = len(rows[block])
        kept_scores, kept_rows = (np.zeros((count, 2 * width + _CHUNK), kind) for kind in (np.float32, np.int32))
        kept = kept_scores, kept_rows, np.zeros(count, np.int64), np.full(count, -np.inf, np.float32)
        buffer = np.empty(count * _KEYS, np.int32 if multiply else np.float32)
        for first in range(0, len(keys), _KEYS):
            part = slice(first, first + _KEYS)
            tile = buffer[: count * len(right[part])].reshape(count, -1)
            (multiply or np.matmul)(left[block], right[part].T, tile)
            is_last = first + _KEYS >= len(keys)
            _keep_best(tile, left_scale[block], right_scale[part], penalty[part], first, width, is_last, *kept)
        rows[block] = kept_rows[:, :width]

    _for_blocks(scan, len(queries))
    return rows


def gathered_products(queries: Floats, keys: Floats, rows: Ints) -> Floats:
    queries, keys = np.ascontiguousarray(queries, np.float32), np.ascontiguousarray(keys, np.float32)
    scores = np.empty(rows.shape, np.float32)
    _for_blocks(lambda block: _gather(queries[block], keys, rows[block], scores[block]), len(rows))
    return scores


def _for_blocks(work: Callable[[slice], None], count: int) -> None:
    rounds = -(-count // (_QUERIES * cores()))
    step = -(-count // (rounds * cores()))  # equal shares, so that no core waits
    with product_pool() as pool:
        list(pool.map(work, [slice(start, start + step) for start in range(0, count, step)]))


@cache
def _integer_product() -> Callable[[NDArray[Any], NDArray[Any], NDArray[Any]], object] | None:
    """int8 × int8 → int32, where the processor has an instruction for it and torch is installed."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    if not features.get("AVX512VNNI") or not has_torch():
        return None
    import torch

    return lambda left, right, out: torch._int_mm(
        torch.from_numpy(left), torch.from_numpy(right), out=torch.from_numpy(out)
    )


@compiled
def _to_bytes(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    narrow, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
    for row in range(len(vectors)):
        vector, out = vectors[row], narrow[row]
        bits, largest = vector.view(np.int32), np.int32(1 << 23)  # as integers, which the compiler vectorises
        for column in range(len(bits)):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        scales[row] = np.int32(largest).view(np.float32) / 127
        factor = np.float32(1) / max(scales[row], np.float32(1e-30))
        for column in range(len(vector)):
            out[column] = np.int32(np.rint(vector[column] * factor))
    return narrow, scales


@compiled
def _keep_best(
    tile: NDArray[Any],
    left_scale: Floats,
    right_scale: Floats,
    penalty: Floats,
    first: int,
    width: int,
    is_last: bool,
    kept_scores: NDArray[Any],
    kept_rows: NDArray[Any],
    counts: Ints,
    thresholds: Floats,
) -> None:
    """Appends to each query's list the keys above its threshold, and cuts a list that grows to twice `width`.

    Most chunks hold no such key, and cost one vectorised pass.
    """
    for query in range(len(tile)):
        products, scale, scores, rows = tile[query], left_scale[query], kept_scores[query], kept_rows[query]
        count, threshold = counts[query], thresholds[query]
        for start in range(0, len(products), _CHUNK):
            better = np.uint64(0)
            if start + _CHUNK <= len(products):
                for offset in range(_CHUNK):
                    key = np.uint64(start + offset)  # unsigned, so that no check for a negative index is compiled in
                    score = np.float32(products[key]) * scale * right_scale[key] - penalty[key]
                    better |= np.uint64(score > threshold) << np.uint64(offset)
            else:
                better = (np.uint64(1) << np.uint64(len(products) - start)) - np.uint64(1)
            while better:
                bit = better & (~better + np.uint64(1))
                better ^= bit
                column = start + (np.int64(np.float32(bit).view(np.int32)) >> 23) - 127  # the exponent is its place
                scores[count] = np.float32(products[column]) * scale * right_scale[column] - penalty[column]
                rows[count] = first + column
                count += 1
            if count >= 2 * width:
                count, threshold = width, _cut(scores, rows, count, width)
        if is_last:
            _cut(scores, rows, count, width)
        counts[query], thresholds[query] = count, threshold


@compiled
def _cut(scores: NDArray[Any], rows: NDArray[Any], count: Any, width: int) -> Any:
    """Moves the best `width` to the front, in order and preferring the earlier; returns a score that they all reach.

    It bisects the floats' bit patterns by counting, which unlike a heap has no branches to mispredict.
    """
    low, high, cut, reaching = -0x7F800000, 0x7F800000, np.float32(-np.inf), count
    while high - low > 1 and reaching > width:
        middle = (low + high) >> 1
        trial = np.int32(abs(middle)).view(np.float32) * np.float32(1 if middle >= 0 else -1)
        found = np.int32(0)
        for place in range(count):
            found += np.int32(scores[np.uint64(place)] >= trial)
        if found >= width:
            low, cut, reaching = middle, trial, found
        else:
            high = middle
    ties, size = width, 0
    for place in range(count):
        ties -= scores[np.uint64(place)] > cut
    for place in range(count):
        score = scores[place]
        scores[size], rows[size] = score, rows[place]
        is_kept_tie = (score == cut) & (ties > 0)
        ties -= is_kept_tie
        size += (score > cut) | is_kept_tie
    return cut


@compiled
def _gather(queries: Floats, keys: Floats, rows: Ints, scores: Floats) -> None:
    for query in range(len(rows)):
        left = queries[query]
        for place in range(rows.shape[1]):
            right, total = keys[rows[query, place]], np.float32(0)
            for column in range(len(left)):
                total += left[column] * right[column]
            scores[query, place] = total
