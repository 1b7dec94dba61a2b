"""The loops of indexing that touch every word of every document. Importing this module loads Numba."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clesearch.support.arrays import Floats, Ints
from clesearch.support.compiled import compiled

_SPACE = 32


@compiled
def hash_chunks(text: NDArray[np.uint8], ends: Ints) -> tuple[NDArray[Any], Ints, Ints]:
    """Of the runs between ASCII whitespace: 64-bit hashes, spans, and how many lie before each of `ends`."""
    most = len(text) // 2 + len(ends)
    hashes, spans, before = np.empty(most, np.uint64), np.empty((most, 2), np.int64), np.zeros(len(ends) + 1, np.int64)
    count = at = 0
    for number, end in enumerate(ends):
        while at < end:
            start, value = at, np.uint64(0xCBF29CE484222325)
            while at < end and text[np.uint64(at)] > _SPACE:
                value = (value ^ np.uint64(text[np.uint64(at)])) * np.uint64(0x9E3779B97F4A7C15)
                value ^= value >> np.uint64(29)
                at += 1
            if at == start:
                at += 1
            else:
                hashes[count], spans[count, 0], spans[count, 1] = max(value, np.uint64(1)), start, at
                count += 1
        before[number + 1] = count
    return hashes[:count], spans[:count], before


@compiled
def number_hashes(hashes: NDArray[Any], table: NDArray[Any], known: int) -> tuple[Ints, Ints]:
    """Each hash's number in order of first appearance, and the places of the new ones.

    `table` has 2ⁿ rows of a hash and its number, zeros where free, and room for all of these.
    """
    numbers, new, count = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.int64), 0
    mask = np.uint64(len(table) - 1)
    for place, value in enumerate(hashes):
        slot = value & mask
        while table[slot, 0] and table[slot, 0] != value:
            slot = (slot + np.uint64(1)) & mask
        if not table[slot, 0]:
            table[slot, 0], table[slot, 1], new[count] = value, known + count, place
            count += 1
        numbers[place] = table[slot, 1]
    return numbers, new[:count]


@compiled
def gathered(values: NDArray[Any], starts: Ints, sizes: Ints) -> NDArray[Any]:
    """`values[spans(starts, sizes)]`, without eight bytes of places for each value."""
    result, count = np.empty(sizes.sum(), values.dtype), 0
    for place in range(len(starts)):
        for at in range(starts[place], starts[place] + sizes[place]):
            result[count] = values[at]
            count += 1
    return result


@compiled
def document_frequencies(numbers: Ints, offsets: Ints, size: int) -> Ints:
    counts = np.zeros((size, 2), np.int32)  # with the last document that had it, in one cache line
    for document in range(1, len(offsets)):
        for number in numbers[offsets[document - 1] : offsets[document]]:
            counts[number, 0] += counts[number, 1] != document
            counts[number, 1] = document
    return counts[:, 0].astype(np.int64)


@compiled
def damped_sums(tokens: Ints, offsets: Ints, rows: Ints, weights: Floats, vectors: Floats) -> Floats:
    """For each document, Σ (1 + ln tf) · weights[word, i] · vectors[rows[word, i]], without the rows that are −1."""
    sums, times = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32), np.zeros(len(rows), np.int32)
    for document in range(len(sums)):
        words, total = tokens[offsets[document] : offsets[document + 1]], sums[document]
        for word in words:
            times[word] += 1
        for word in words:
            if times[word]:
                damped = np.float32(1) if times[word] == 1 else np.float32(1 + np.log(times[word]))
                times[word] = 0
                for place in range(rows.shape[1]):
                    if rows[word, place] >= 0 and weights[word, place]:
                        vector, weight = vectors[rows[word, place]], damped * weights[word, place]
                        for column in range(len(total)):
                            total[column] += weight * vector[column]
    return sums
