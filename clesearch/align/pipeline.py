"""From vectors to a checked space."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from clesearch.align.check import agreement, has_failed
from clesearch.align.maps import procrustes
from clesearch.align.method import Method
from clesearch.align.methods import make_method, method_name
from clesearch.align.pairs import dictionary_rows
from clesearch.space.stored import StoredSpace, check_comparable
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Ints, unit
from clesearch.support.errors import AlignmentError, AnyPath, InputError

log = logging.getLogger(__name__)

_PIVOT_WORDS = 20_000
_ADVICE = {
    "needed": "check that the dictionary is right and for these two languages, or try a larger one or --method auto",
    "optional": "try a dictionary of a few thousand frequent words, or vectors from larger or more similar texts",
    "unused": "try another --seed, or --method auto, if possible with a --dictionary",
    "aligned": "these vectors are not in one space; align them with --method auto",
    "cl-cd": "try more documents, and check that those with the same id are about the same thing",
}


def align_vectors(
    source: WordVectors,
    target: WordVectors,
    method: Method | str = "auto",
    dictionary: Sequence[tuple[str, str]] | None = None,
    *,
    keep_failed: bool = False,
    dictionary_name: AnyPath | None = None,
) -> StoredSpace:
    """A space of two languages. Raises `AlignmentError` if it fails the check, unless `keep_failed`."""
    method = make_method(method) if isinstance(method, str) else method
    name = method_name(method)
    check_dictionary_use(method, dictionary is not None)
    check_comparable([source, target])
    pairs: Ints = np.empty((0, 2), np.int64)
    if dictionary is not None:
        pairs = dictionary_rows(dictionary, source, target, dictionary_name)
    x, y = method.fit(source, target, pairs)
    source, target = source.with_matrix(x), target.with_matrix(y)
    score = agreement(x, y)
    languages = f"{source.language.code}-{target.language.code}"
    if failed := has_failed(score):
        message = (
            f"the alignment {languages} failed its check ({score}): {_ADVICE.get(name, _ADVICE[method.dictionary])}"
        )
        if not keep_failed:
            raise AlignmentError(f"{message}. --keep-failed keeps it anyway")
        log.warning("%s", message)
    else:
        log.info(
            "%s: %s",
            languages,
            "too few words to check" if score is None else f"passed its check on {score.evidence} ({score})",
        )
    record = {"method": name, "options": asdict(method), "pairs": len(pairs), "agreement": score and asdict(score)}
    return StoredSpace([source, target], {"failed": failed, "alignments": {languages: record}})


def check_dictionary_use(method: Method, is_given: bool) -> None:
    if method.dictionary == "needed" and not is_given:
        raise InputError(f"the method {method_name(method)} needs a --dictionary; auto works without one")
    if method.dictionary == "unused" and is_given:
        raise InputError(f"the method {method_name(method)} takes no dictionary; auto and proc do")


def join_spaces(spaces: Sequence[StoredSpace], pivot: str) -> StoredSpace:
    """One space from several that were each aligned with the same `pivot` vectors.

    Some methods move the pivot too, so each space is rotated until its pivot lies closest to the first's.
    """
    sides = list(spaces[0].sides.values())
    if any(pivot not in space.sides or space.sides[pivot].words != spaces[0].sides[pivot].words for space in spaces):
        raise InputError(f"the spaces do not all have the same {pivot} vectors")
    goal = unit(spaces[0].sides[pivot].matrix[:_PIVOT_WORDS])
    for space in spaces[1:]:
        rotation = procrustes(unit(space.sides[pivot].matrix[:_PIVOT_WORDS]), goal)
        sides += [side.with_matrix(side.matrix @ rotation) for code, side in space.sides.items() if code != pivot]
    alignments = {pair: record for space in spaces for pair, record in space.record.get("alignments", {}).items()}
    return StoredSpace(sides, {"failed": any(space.record.get("failed") for space in spaces), "alignments": alignments})
