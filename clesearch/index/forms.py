"""How the collection's words are related by form: parts of compounds, and spelling. No space is involved."""

from bisect import bisect_left, bisect_right
from pathlib import Path

import numpy as np

from clesearch.formats.lines import read_list, write_list
from clesearch.index.containment import Texts
from clesearch.index.vocabulary import Vocabulary
from clesearch.support.arrays import Flags, Ints, load_mapped, save_array
from clesearch.text.compounds import forms_as_first_part, split_compound, writes_compounds
from clesearch.text.languages import Language
from clesearch.text.spelling import sound_keys


class Forms:
    def __init__(self, folder: Path) -> None:
        self.parts: Ints = load_mapped(folder / "parts.npy")
        """For each word, the numbers of up to four words that it is made of; -1 fills the row."""
        self._contained: Ints = load_mapped(folder / "contained.npy")
        self._containers: Ints = load_mapped(folder / "containers.npy")
        self.keys = np.array(read_list(folder / "keys"), object)
        self._by_key: Ints = load_mapped(folder / "by-key.npy")
        self._starting_with: dict[str, tuple[Ints, list[str]]] = {}

    def part_pairs(self) -> Ints:
        """A part's stem times 2³², plus that of a compound that has it."""
        parts = np.repeat(np.arange(len(self._contained) - 1), np.diff(self._contained))
        return parts << 32 | self._containers

    def starting_with(self, prefix: str, shortest: float, longest: float) -> tuple[Ints, list[str]]:
        """The words whose sound key starts with these two letters and has such a length, and those keys."""
        if prefix not in self._starting_with:
            start = bisect_left(self._by_key, prefix, key=lambda number: self.keys[number][:2])
            stop = bisect_right(self._by_key, prefix, key=lambda number: self.keys[number][:2])
            self._starting_with[prefix] = self._by_key[start:stop], self.keys[self._by_key[start:stop]].tolist()
        words, keys = self._starting_with[prefix]
        span = slice(bisect_left(keys, shortest, key=len), bisect_right(keys, longest, key=len))
        return words[span], keys[span]

    def with_key(self, key: str) -> list[int]:
        """The words with this very sound key, most frequent first."""
        words, keys = self.starting_with(key[:2], len(key), len(key))
        return [int(words[place]) for place, other in enumerate(keys) if other == key]


def write_forms(
    folder: Path, vocabulary: Vocabulary, language: Language, earlier: tuple[Forms, Ints] | None = None
) -> None:
    """`earlier` is the forms before an update, and the numbers that their words have now."""
    words, stem_of = vocabulary.words, vocabulary.stem_of
    keys, is_new = np.empty(len(words), object), np.ones(len(words), bool)
    if earlier:
        forms, now = earlier
        is_kept = now >= 0
        keys[now[is_kept]], is_new[now[is_kept]] = forms.keys[is_kept], False
    keys[is_new] = sound_keys([words[number] for number in np.flatnonzero(is_new).tolist()])

    halves = _halves(vocabulary, language, is_new, earlier)
    parts = np.hstack([halves[:-1], halves[halves[:-1, 1]]])  # with the halves of the longer half
    compound, place = np.nonzero(parts >= 0)
    part_stem, compound_stem = stem_of[parts[compound, place]], stem_of[compound]
    # Stems are numbered by their most frequent word, so sorting the pairs puts frequent compounds first.
    pairs = np.sort((part_stem.astype(np.int64) << 32 | compound_stem)[part_stem != compound_stem])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    listed = keys.tolist()
    write_list(folder / "keys", listed)
    save_array(folder / "parts.npy", parts)
    save_array(folder / "contained.npy", np.searchsorted(pairs >> 32, np.arange(len(vocabulary.stems) + 1)))
    save_array(folder / "containers.npy", (pairs & 0xFFFFFFFF).astype(np.int32))
    first, second = np.array(listed, "U2").view(np.uint32).reshape(-1, 2).T.astype(np.int64)
    order = first << 42 | second << 21 | np.fromiter(map(len, listed), np.int64, len(listed))
    save_array(folder / "by-key.npy", np.argsort(order, kind="stable").astype(np.int32))  # by start, then length


def _halves(vocabulary: Vocabulary, language: Language, is_new: Flags, earlier: tuple[Forms, Ints] | None) -> Ints:
    """Each word's two parts, the shorter first, or -1. A last row serves the index -1."""
    words, halves = vocabulary.words, np.full((len(vocabulary) + 1, 2), -1, np.int32)
    if not writes_compounds(language):
        return halves
    is_open = is_new.copy()
    if earlier:  # an old word keeps its parts, unless one is gone or a new word may be one
        forms, now = earlier
        compounds = np.flatnonzero((now >= 0) & (forms.parts[:, 0] >= 0))
        halves[now[compounds]] = now[forms.parts[compounds, :2]]
        is_open[now[compounds]] = halves[now[compounds]].min(axis=1) < 0
        is_open[_may_hold(words, [words[number] for number in np.flatnonzero(is_new).tolist()], language)] = True
        halves[:-1][is_open] = -1

    frequencies, numbers = vocabulary.document_frequency, vocabulary.numbers
    as_parts = dict(zip(words, (frequencies * ~vocabulary.is_stopword).tolist(), strict=True))
    for number, frequency in zip(np.flatnonzero(is_open).tolist(), frequencies[is_open].tolist(), strict=True):
        if found := split_compound(words[number], frequency, language, as_parts.get):
            halves[number] = [numbers[part] for part in sorted(found, key=len)]
    return halves


def _may_hold(words: list[str], parts: list[str], language: Language) -> Ints:
    """The numbers of the words that could be split into one of these and another."""
    texts, starts = Texts(words), [start for part in parts for start in forms_as_first_part(part, language)]
    return np.append(texts.containing(Texts(starts), False).wholes, texts.containing(Texts(parts), True).wholes)
