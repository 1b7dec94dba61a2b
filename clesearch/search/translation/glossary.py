"""The user's own translations, as stems."""

import logging
from collections.abc import Iterable, Sequence

from clesearch.index.analysis import tokenizer
from clesearch.index.store import Index
from clesearch.index.vocabulary import STOP_MARK
from clesearch.search.translation.units import Unit, parse
from clesearch.text.languages import Language

log = logging.getLogger(__name__)


class Glossary:
    """Entries of no use are reported."""

    def __init__(self, pairs: Iterable[tuple[str, str]], language: Language, index: Index) -> None:
        listed = list(pairs)
        stems = stems_that_occur([translation for _, translation in listed], index)
        if absent := [text for text, found in stems.items() if not found]:
            hint = "; query words go in its first column" if 2 * len(absent) > len(stems) else ""
            log.warning(
                "glossary: the collection lacks %d of its translations, such as %r%s", len(absent), absent[0], hint
            )
        self._stems: dict[tuple[str, ...], list[str]] = {}
        for source, translation in listed:
            words = tuple(unit.text for unit in parse(source, tokenizer(language)))
            if words and stems[translation]:
                self._stems.setdefault(words, []).extend(stems[translation])
        self._lengths = sorted({len(words) for words in self._stems})
        self.words = {word for words in self._stems for word in words}

    def stems_for(self, units: Sequence[Unit]) -> list[tuple[str, ...]]:
        """For each unit of a query, those of its own entries and of the phrases that it is in."""
        found: list[tuple[str, ...]] = [()] * len(units)
        for length in self._lengths:
            for start in range(len(units) - length + 1):
                stems = self._stems.get(tuple(unit.text for unit in units[start : start + length]), ())
                for place in range(start, start + length):
                    found[place] += tuple(stems)
        return found


def stems_that_occur(texts: Iterable[str], index: Index) -> dict[str, list[str]]:
    """Of each text in the collection's language. Stopwords count only in a text that has nothing else."""
    words_of = {text: index.analysis.words(text) for text in texts}
    words = list({word: None for listed in words_of.values() for word in listed})
    stem_of = dict(zip(words, index.analysis.stems(words), strict=True))
    numbers, affixes, found = index.vocabulary.stem_numbers, index.affixes, {}
    for text, listed in words_of.items():
        stems = [stem_of[word] for word in listed if stem_of[word]]
        stems = [stem for stem in stems if not stem.startswith(STOP_MARK)] or stems
        found[text] = [stem for stem in stems if stem in numbers or len(affixes.containers_of_absent(stem))]
    return found
