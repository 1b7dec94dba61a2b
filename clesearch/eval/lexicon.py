"""Bilingual lexicon induction: how high a space ranks the translations in a test dictionary."""

import logging
from collections.abc import Sequence

import numpy as np

from clesearch.space.lookup import DEFAULT_BETA, check_rule, default_languages, penalties
from clesearch.space.sources import SpaceSource, open_space
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_CUTOFFS = (1, 5, 10)
_TIE = 1e-6  # a matrix product can give equal vectors scores that differ in the last bits
_BLOCK_CELLS = 1 << 25


def evaluate_lexicon(
    space: SpaceSource,
    dictionary: Sequence[tuple[str, str]],
    source: str | None = None,
    target: str | None = None,
    rule: str = "cosine",
    beta: float = DEFAULT_BETA,
    *,
    name: AnyPath | None = None,
) -> dict[str, float]:
    """`mrr`, `p@1`, `p@5`, `p@10` and `coverage`, as in Glavaš et al. (ACL 2019). Errors start with `name`.

    Each pair, lower-cased, is one test item, and its rank is that of its translation in the whole target vocabulary.
    MRR = mean(1 / rank), and P@k is the share with rank ≤ k. Only pairs whose words are both in the vocabularies
    count; coverage is their share. A translation ranks below all words that it ties with, so that a collapsed space
    scores badly.
    """
    check_rule(rule, beta)
    space = open_space(space)
    sources, targets = map(space.vocabulary, default_languages(space, source, target))
    pairs = _usable_pairs(dictionary, sources, targets, name)
    keys = unit(targets.matrix)
    ranks = _ranks(unit(sources.matrix[pairs[:, 0]]), keys, pairs[:, 1], penalties(keys, sources.matrix, rule, beta))
    precisions = {f"p@{k}": float(np.mean(ranks <= k)) for k in _CUTOFFS}
    if len(pairs) < len(dictionary) / 2:
        log.warning("only %d of %d pairs have vectors, and the figures are of those alone", len(pairs), len(dictionary))
    return {"mrr": float(np.mean(1 / ranks)), **precisions, "coverage": len(pairs) / len(dictionary)}


def _usable_pairs(
    dictionary: Sequence[tuple[str, str]], sources: WordVectors, targets: WordVectors, name: AnyPath | None
) -> Ints:
    """n×2 rows. A low coverage, which alignment refuses, is a result here."""
    left, right = [pair[0] for pair in dictionary], [pair[1] for pair in dictionary]
    rows = np.column_stack([sources.rows(left), targets.rows(right)])
    rows = rows[(rows >= 0).all(axis=1)]
    source, target = sources.language.code, targets.language.code
    if np.count_nonzero((sources.rows(right) >= 0) & (targets.rows(left) >= 0)) > 1.5 * len(rows):
        flags = f"--source-language {target} --target-language {source}"
        raise InputError(f"the dictionary is the wrong way round for {source} to {target}; give {flags}", name)
    if not len(rows):
        raise InputError(f"no pair has vectors for both its words; are the columns {source} then {target}?", name)
    return rows


def _ranks(queries: Floats, keys: Floats, answers: Ints, penalty: Floats) -> Ints:
    ranks = np.empty(len(queries), np.int64)
    step = max(1, _BLOCK_CELLS // len(keys))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        scores = queries[block] @ keys.T
        scores -= penalty
        own = np.take_along_axis(scores, answers[block, None], axis=1)
        ranks[block] = len(keys) - np.count_nonzero(scores < own - _TIE, axis=1)
    return ranks
