"""A word's translations in a space, by one of three retrieval rules.

Each rule ranks the target words t of a source word s by cos(s, t) − penalty(t):

- `cosine`: no penalty.
- `csls` (Conneau et al. 2018): CSLS(s, t) = 2·cos − r(s) − r(t), where r is a word's mean cosine to its 10 nearest in
  the other language. The penalty is r(t) / 2.
- `isf`, inverted softmax (Smith et al. 2017): P(t | s) ∝ exp(β·cos(s, t)) / Σ exp(β·cos(s′, t)), over a sample of
  1,500 source words s′. The penalty is the logarithm of that sum, over β. The paper fits β; here it is a setting.
"""

import math
from collections.abc import Sequence

import numpy as np

from clesearch.space.base import Space
from clesearch.space.neighbours import best_of, hubness, nearest
from clesearch.space.stored import StoredSpace
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints, lengths, unit
from clesearch.support.errors import InputError
from clesearch.text.languages import Language, find_language
from clesearch.text.words import fold

RULES = ("cosine", "csls", "isf")
DEFAULT_BETA = 10.0

_ISF_SAMPLE = 1_500
_CSLS_SHORTLIST = 200
_COARSE_FROM = 10**9  # pairs of words; below, loading torch costs more than 8-bit products save
_BLOCK_CELLS = 1 << 23


def default_languages(space: Space, source: str | None, target: str | None) -> tuple[Language, Language]:
    """The languages to translate from and into. A space of two supplies those that are not given, in its own order."""
    first, second = (None if tag is None else find_language(tag) for tag in (source, target))
    for language in filter(None, (first, second)):
        space.require(language)
    if first and second:
        return first, second
    if not isinstance(space, StoredSpace) or len(space.sides) != 2:
        has = f"the space has {', '.join(space.sides)}" if isinstance(space, StoredSpace) else "the space is an encoder"
        raise InputError(f"{has}, so give both --source-language and --target-language")
    one, other = (side.language for side in space.sides.values())
    return (other, one) if first == other or second == one else (one, other)


def check_rule(rule: str, beta: float) -> None:
    if rule not in RULES:
        raise InputError(f"unknown retrieval rule {rule!r}; use one of {', '.join(RULES)}")
    if not 0 < beta < math.inf:
        raise InputError(f"beta must be a number above 0, not {beta}")


def penalties(targets: Floats, sources: Floats, rule: str, beta: float = DEFAULT_BETA) -> Floats:
    """The rule's penalty for each row of `targets`, which have length 1. `sources` is the whole other vocabulary."""
    check_rule(rule, beta)
    if rule == "csls":
        return hubness(targets, unit(sources), coarse=len(targets) * len(sources) >= _COARSE_FROM) / 2
    if rule == "isf":
        sample = np.random.default_rng(0).choice(len(sources), min(_ISF_SAMPLE, len(sources)), replace=False)
        return _soft_maximum(targets, unit(sources[sample]), beta)
    return np.zeros(len(targets), np.float32)


def translations(
    space: Space,
    source: Language,
    target: Language,
    words: Sequence[str],
    k: int,
    rule: str = "cosine",
    beta: float = DEFAULT_BETA,
) -> dict[str, list[tuple[str, float]]]:
    """For each word as given, its k best translations with their cosine, CSLS or probability; none if it is unknown.

    CSLS chooses among a word's k + 200 nearest by cosine, which spares a pass over all pairs of words.
    """
    check_rule(rule, beta)
    if k < 1:
        raise InputError(f"the number of translations must be above 0, not {k}")
    space.require(target)
    found: dict[str, list[tuple[str, float]]] = {word: [] for word in words}
    vectors = space.embed(source, [fold(word, source) for word in found])
    is_known = lengths(vectors) > 0
    if not is_known.any():
        return found
    targets = _vocabulary(space, target)
    queries, keys = unit(vectors[is_known]), unit(targets.matrix)
    if rule == "cosine":
        rows, scores = nearest(queries, keys, k)
    elif rule == "csls":
        rows, scores = _by_csls(queries, keys, _vocabulary(space, source).matrix, k)
    else:
        penalty = penalties(keys, _vocabulary(space, source).matrix, rule, beta)
        rows, scores = nearest(queries, keys, k, penalty)
        scores = np.exp(beta * (scores - _soft_maximum(queries, keys, beta, penalty)[:, None])).clip(max=1)
    known = [word for word, has_vector in zip(found, is_known, strict=True) if has_vector]
    for word, best, values in zip(known, rows.tolist(), scores.tolist(), strict=True):
        found[word] = [(targets.words[row], value) for row, value in zip(best, values, strict=True)]
    return found


def _vocabulary(space: Space, language: Language) -> WordVectors:
    if not len(vocabulary := space.vocabulary(language)):
        raise InputError(f"the space has no list of words in {language.code}")
    return vocabulary


def _by_csls(queries: Floats, keys: Floats, sources: Floats, k: int) -> tuple[Ints, Floats]:
    rows, cosines = nearest(queries, keys, k + _CSLS_SHORTLIST)
    distinct, places = np.unique(rows, return_inverse=True)
    scores = 2 * (cosines - penalties(keys[distinct], sources, "csls")[places.reshape(rows.shape)])
    return best_of(rows, scores - hubness(queries, keys)[:, None], k)


def _soft_maximum(queries: Floats, keys: Floats, beta: float, penalty: Floats | float = 0.0) -> Floats:
    """For each query, log Σ exp(β·(query·key − penalty[key])) / β."""
    result = np.empty(len(queries), np.float32)
    step = max(1, _BLOCK_CELLS // len(keys))
    for start in range(0, len(queries), step):
        scores = queries[start : start + step] @ keys.T
        scores -= penalty
        highest = scores.max(axis=1)  # taken out first, so that a large β cannot overflow
        scores -= highest[:, None]
        scores *= beta
        result[start : start + step] = highest + np.log(np.exp(scores, out=scores).sum(axis=1)) / beta
    return result
