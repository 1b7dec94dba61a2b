"""From a dictionary's words to rows of the two vocabularies."""

import logging
from collections.abc import Sequence

import numpy as np

from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Ints
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_MIN_COVERAGE = 0.05


def dictionary_rows(
    dictionary: Sequence[tuple[str, str]], source: WordVectors, target: WordVectors, name: AnyPath | None = None
) -> Ints:
    """n×2 rows, one for each pair whose words both have a vector."""
    left, right = [pair[0] for pair in dictionary], [pair[1] for pair in dictionary]
    rows = np.column_stack([source.rows(left), target.rows(right)])
    rows = rows[(rows >= 0).all(axis=1)]
    languages = f"{source.language.code} then {target.language.code}"
    if np.count_nonzero((source.rows(right) >= 0) & (target.rows(left) >= 0)) > 1.5 * len(rows):
        raise InputError(f"the dictionary is the wrong way round: its columns must be {languages}", name)
    if len(rows) < max(2, _MIN_COVERAGE * min(len(dictionary), len(source), len(target))):
        raise InputError(
            f"only {len(rows):,} of {len(dictionary):,} pairs have vectors; are the columns {languages}?", name
        )
    if skipped := len(dictionary) - len(rows):
        log.info(
            "%s: skipped %s of %s pairs with a word that has no vector",
            name or "dictionary",
            f"{skipped:,}",
            f"{len(dictionary):,}",
        )
    return rows
