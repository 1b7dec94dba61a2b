"""Which of the collection's stems hold a word as a part."""

import regex

from clesearch.index.store import Index
from clesearch.text.compounds import writes_compounds

_DENSE_SCRIPT = regex.compile(r"\p{Han}|\p{Hangul}|\p{Katakana}{2}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{3}")
_WITH_PREFIXES = regex.compile(r"\p{Hebrew}{3}")  # articles and prepositions, which no analyzer here takes off
_SHORTEST_PART, _SHORTEST_REST, _LONGEST_PREFIX = 4, 4, 3
_MOST = 30


class Containers:
    def __init__(self, index: Index) -> None:
        self._forms, self._affixes, self._vocabulary = index.forms, index.affixes, index.vocabulary
        self._has_compounds = writes_compounds(index.language)

    def of(self, stem: str) -> list[int]:
        """Most frequent first. The stem itself need not be in the collection."""
        number = self._vocabulary.stem_numbers.get(stem)
        found = set() if number is None else set(self._forms.compounds_with(number)[:_MOST].tolist())
        if _DENSE_SCRIPT.match(stem):
            found.update(self._at_either_end(stem, 1))
        elif _WITH_PREFIXES.match(stem):
            longer = self._affixes.ending_with(stem)[:_MOST].tolist()
            found.update(other for other in longer if len(self._vocabulary.stems[other]) - len(stem) <= _LONGEST_PREFIX)
        elif self._has_compounds and len(stem) >= _SHORTEST_PART and stem.isalpha():
            found.update(self._at_either_end(stem, _SHORTEST_REST))
        return sorted(found - {number})[:_MOST]

    def _at_either_end(self, stem: str, shortest_rest: int) -> list[int]:
        longer = self._affixes.starting_with(stem)[:_MOST].tolist() + self._affixes.ending_with(stem)[:_MOST].tolist()
        return [other for other in longer if len(self._vocabulary.stems[other]) - len(stem) >= shortest_rest]
