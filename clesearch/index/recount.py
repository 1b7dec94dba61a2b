"""A check of the corpus's largest file where a manifest has only a sampled checksum of it."""

from pathlib import Path

import numpy as np

from clesearch.support.arrays import load_mapped
from clesearch.support.checksums.verified import passes

TOKENS = "corpus/tokens.npy"
_FREQUENCIES = "corpus/frequency.npy"
_BLOCK = 1 << 22


def tokens_fit_frequencies(index: Path, reread: bool) -> bool:
    """Whether each word occurs as often as was counted. A changed word in either file fails this."""

    def recount() -> bool:
        tokens, remaining = load_mapped(index / TOKENS), load_mapped(index / _FREQUENCIES).copy()
        for start in range(0, len(tokens), _BLOCK):
            block = tokens[start : start + _BLOCK]
            if block.min() < 0 or block.max() >= len(remaining):
                return False
            remaining -= np.bincount(block, minlength=len(remaining))
        return not remaining.any()

    return passes([index / TOKENS, index / _FREQUENCIES], True, recount, reread)
