"""Which of the collection's stems hold a shorter one: compounds, and words of scripts that join freely."""

from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from clesearch.index.containment import Texts
from clesearch.index.forms import Forms
from clesearch.index.orders import sorted_numbers
from clesearch.index.vocabulary import Vocabulary
from clesearch.support.arrays import Ints, load_mapped, save_array, spans
from clesearch.text.compounds import writes_compounds
from clesearch.text.languages import Language

_DENSE_SCRIPT = regex.compile(r"\p{Han}|\p{Hangul}|\p{Katakana}{2}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{3}")
_WITH_PREFIXES = regex.compile(r"\p{Hebrew}{3}")  # articles and prepositions, which no analyzer here takes off
_SHORTEST_PART = 4
_MOST = 60
_AFTER_ALL = chr(0x10FFFF)


class _Rest(NamedTuple):
    """How many letters may stand before or after a stem."""

    least: int
    most_before: int
    most_after: int


_ANY, _COMPOUND, _PREFIX = _Rest(1, 99, 99), _Rest(_SHORTEST_PART, 99, 99), _Rest(1, 3, 0)
_RESTS = _ANY, _COMPOUND, _PREFIX
_PLACE_OF_REST = {None: -1} | {rest: place for place, rest in enumerate(_RESTS)}


def _rest_for(stem: str, has_compounds: bool) -> _Rest | None:
    if stem >= "\u0590":
        return _ANY if _DENSE_SCRIPT.match(stem) else _PREFIX if _WITH_PREFIXES.match(stem) else None
    return _COMPOUND if has_compounds and len(stem) >= _SHORTEST_PART and stem.isalpha() else None


class Affixes:
    def __init__(self, folder: Path, vocabulary: Vocabulary, language: Language) -> None:
        self.by_start: Ints = load_mapped(folder / "by-start.npy")
        self.by_end: Ints = load_mapped(folder / "by-end.npy")
        self._bounds: Ints = load_mapped(folder / "bounds.npy")
        self._containers: Ints = load_mapped(folder / "containers.npy")
        self._stems, self._has_compounds = vocabulary.stems, writes_compounds(language)

    def containers(self, stems: Ints) -> tuple[Ints, Ints]:
        """Those of each stem in turn, most frequent first, and how many each has."""
        starts = self._bounds[stems]
        counts = self._bounds[stems + 1] - starts
        return self._containers[spans(starts, counts)], counts

    def containers_of_absent(self, stem: str) -> Ints:
        """For a stem that the collection does not have alone."""
        if (rest := _rest_for(stem, self._has_compounds)) is None:
            return np.empty(0, int)
        after = _starting_with(stem, self.by_start, self._stems.__getitem__)
        before = _starting_with(stem[::-1], self.by_end, lambda other: self._stems[other][::-1])
        found: set[int] = set()
        for others, most in ((after, rest.most_after), (before, rest.most_before)):
            found.update(other for other in others if rest.least <= len(self._stems[other]) - len(stem) <= most)
        return np.array(sorted(found)[:_MOST], np.int64)


def _starting_with(start: str, order: Ints, key: Callable[[int], str]) -> list[int]:
    first = bisect_left(order, start, key=key)
    last = bisect_left(order, start + _AFTER_ALL, first, key=key)
    return sorted(order[first:last].tolist())[: 2 * _MOST]


def write_affixes(
    folder: Path, vocabulary: Vocabulary, forms: Forms, language: Language, earlier: tuple[Affixes, Ints] | None = None
) -> None:
    """`earlier` is the affixes before an update, and the numbers that their stems have now."""
    stems, has_compounds = vocabulary.stems, writes_compounds(language)
    rest_of = np.array([_PLACE_OF_REST[_rest_for(stem, has_compounds)] for stem in stems], int)
    parts = np.flatnonzero(rest_of >= 0)
    least, most_before, most_after = np.array(_RESTS)[rest_of[parts]].T
    of_parts, of_all = Texts(list(map(stems.__getitem__, parts.tolist()))), Texts(stems)
    pairs = [forms.part_pairs()]
    for at_end, most in ((False, most_after), (True, most_before)):
        which, wholes = of_all.containing(of_parts, at_end)
        added = of_all.lengths[wholes] - of_parts.lengths[which]
        pairs.append((parts[which] << 32 | wholes)[(least[which] <= added) & (added <= most[which])])

    count = len(stems) if len(parts) else 0
    by_start = by_end = None
    if earlier and count:
        by_start, by_end = earlier[1][earlier[0].by_start], earlier[1][earlier[0].by_end]
    save_array(folder / "by-start.npy", sorted_numbers(count, stems.__getitem__, by_start))
    save_array(folder / "by-end.npy", sorted_numbers(count, lambda number: stems[number][::-1], by_end))
    # Stems are numbered by their most frequent word, so sorting the pairs puts frequent compounds first.
    joined = np.sort(np.concatenate(pairs))
    joined = joined[np.diff(joined, prepend=-1) > 0]
    joined = joined[np.arange(len(joined)) - np.searchsorted(joined >> 32, joined >> 32) < _MOST]
    save_array(folder / "bounds.npy", np.searchsorted(joined >> 32, np.arange(len(stems) + 1)))
    save_array(folder / "containers.npy", (joined & 0xFFFFFFFF).astype(np.int32))
