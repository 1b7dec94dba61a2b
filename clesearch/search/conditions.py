"""What operators ask of a hit, in the collection's stems, and the check of it on a document's words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.vocabulary import Vocabulary
from clesearch.search.targets import NO_STEM, Targets
from clesearch.support.arrays import Flags, Ints


class Condition(NamedTuple):
    """A document has it where a translation of each word stands next to the others, or one word translates several."""

    translations: Sequence[Targets]
    """Of each word."""
    is_excluded: bool
    is_ordered: bool
    """Only within a language: `hard disk` is `disque dur`."""


def satisfied(conditions: Sequence[Condition], documents: Documents, rows: Ints, vocabulary: Vocabulary) -> Flags:
    """For each row, whether it has all that is required and nothing that is excluded."""
    found = [np.empty(0, bool)]
    for block in documents.blocks(rows):
        stems = vocabulary.stem_of.take(block.tokens)
        owners = np.repeat(np.arange(len(block)), np.diff(block.offsets))
        is_kept = np.ones(len(block), bool)
        for condition in conditions:
            has_it = np.zeros(len(block), bool)
            has_it[_owners_with(condition, stems, owners, vocabulary.is_stop_stem)] = True
            is_kept &= has_it != condition.is_excluded
        found.append(is_kept)
    return np.concatenate(found)


def _owners_with(condition: Condition, stems: Ints, owners: Ints, is_stop_stem: Flags) -> Ints:
    """`stems` are those of running text, and `owners` says which document each is from."""
    targets = Targets.joined(condition.translations)
    is_read = ~is_stop_stem
    is_read[targets.stem] = True
    kept = np.flatnonzero(is_read.take(stems))
    stems, owners = stems[kept], owners[kept]
    continues = np.diff(owners, prepend=-1) == 0
    matches = [_matches(word, stems, continues) for word in condition.translations]
    if condition.is_ordered:
        reached = matches[0]
        for is_match in matches[1:]:
            reached = is_match & (reached | (np.roll(reached, 1) & continues))
        return owners[reached]
    is_any = np.logical_or.reduce(matches)
    starts_run = is_any & ~(np.roll(is_any, 1) & continues)
    run_of = np.cumsum(starts_run) - 1
    is_complete = np.ones(np.count_nonzero(starts_run), bool)
    for is_match in matches:
        is_complete &= np.bincount(run_of[is_match], minlength=len(is_complete)) > 0
    complete: Ints = owners[starts_run][is_complete]
    return complete


def _matches(word: Targets, stems: Ints, continues: Flags) -> Flags:
    """Where a word's translations stand. One of two words covers both places."""
    is_single = word.second == NO_STEM
    found = np.isin(stems, word.stem[is_single])
    for first, second in zip(word.stem[~is_single], word.second[~is_single], strict=True):
        ends = np.flatnonzero((stems == second) & (np.roll(stems, 1) == first) & continues)
        found[ends] = found[ends - 1] = True
    return found
