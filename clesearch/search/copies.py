"""Copies of a document count as one, so that they cannot crowd out a better one before it is scored again."""

from collections.abc import Callable

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.engine import Found
from clesearch.search.ranking import ROUNDING
from clesearch.support.arrays import Floats, Ints


def originals(documents: Documents, rows: Ints, scores: Floats) -> Ints:
    """For each place in a sorted ranking, the first place that has a document with the same words."""
    places = np.arange(len(rows))
    is_tied = np.diff(scores) >= -ROUNDING
    tied = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
    # Most ties are between different texts, which their lengths tell apart without reading them.
    lengths = documents.sizes(rows[tied]).astype(np.int64) << 32 | documents.lengths[rows[tied]]
    _, group, sizes = np.unique(lengths, return_inverse=True, return_counts=True)
    first_with: dict[tuple[int, bytes], int] = {}
    for place in tied[sizes[group] > 1].tolist():
        row = rows[place]
        words = documents.words_of(row)
        places[place] = first_with.setdefault((int(documents.lengths[row]), words.tobytes()), place)
    return places


def past_copies(found: Found, depth: int, different: int, search: Callable[[int], Found]) -> Found:
    """`found` is `search(depth)`. It is deepened until it has so many `different` documents, or all that match."""
    while different and len(found.rows) >= depth and _count_different(found, different) < different:
        depth = 4 * len(found.rows)
        found = search(depth)
    return found


def _count_different(found: Found, enough: int) -> int:
    order = np.argsort(-found.scores)
    scores = found.scores[order]
    levels = 1 + np.count_nonzero(np.diff(scores) < -ROUNDING)
    return int(levels) if levels >= enough else len(np.unique(originals(found.documents, found.rows[order], scores)))
