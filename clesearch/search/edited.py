"""What a request's edits do to each query word's translations."""

from collections.abc import Collection, Sequence
from typing import Any

from clesearch.index.store import Index
from clesearch.search.plan import Edits
from clesearch.search.searcher import Searcher
from clesearch.search.translation.glossary import stems_that_occur
from clesearch.text.words import fold


class AppliedEdits:
    def __init__(self, searcher: Searcher, edits: Edits, as_typed: Collection[str] = ()) -> None:
        """The query words in `as_typed` are not taken for typos."""
        self._searcher = searcher
        self._edits = {fold(word, searcher.query_language): weights for word, weights in edits.items()}
        spelled = {word for weights in edits.values() for word in weights}
        self._listed_as = _listed_as(spelled, searcher.indexes)
        # An edited word is never corrected, and this edit says no more than that the word may stand for itself.
        self._uncorrected = {word: {word: 1.0} for word in as_typed}
        usable = {
            query_word: {word: weight for word, weight in weights.items() if self._listed_as[word]}
            for query_word, weights in self._edits.items()
        }
        self.effective = self._uncorrected | {word: weights for word, weights in usable.items() if weights}
        """Without the words that no collection has."""

    def query_words(self, query: str) -> list[dict[str, Any]]:
        """Translations that are switched off stay in their place, so that they can be switched on again."""
        suggested = self._searcher.translations(query, edits=self._uncorrected)
        current = self._searcher.translations(query, edits=self.effective) if self._edits else suggested
        return [
            {
                "word": word,
                "translations": {
                    code: self._translations(word, code, dict(suggested[code][word]), dict(current[code][word]))
                    for code in suggested
                    if word in suggested[code] and word in current[code]
                },
                "ignored_edits": [edit for edit in self._edits_of(word) if not self._listed_as[edit]],
            }
            for word in dict.fromkeys(word for words in suggested.values() for word in words)
        ]

    def _edits_of(self, query_word: str) -> Collection[str]:
        return self._edits.get(fold(query_word, self._searcher.query_language), ())

    def _translations(
        self, query_word: str, language: str, suggested: dict[str, float], current: dict[str, float]
    ) -> list[dict[str, Any]]:
        edit_of = {
            word: edit
            for edit in self._edits_of(query_word)
            for code, word in self._listed_as[edit]
            if code == language
        }
        added = [word for word in edit_of if word not in suggested]
        # The words of one edit are one entry, since they can only be switched together.
        entries: dict[str, list[str]] = {}
        for word in dict.fromkeys([*added, *suggested, *current]):
            entries.setdefault(edit_of.get(word, word), []).append(word)
        return [
            {
                "word": words[0] if len(words) == 1 else spelled,
                "weight": max(current.get(word, 0.0) for word in words),
                "suggested": suggested.get(words[0], 0.0) if len(words) == 1 else 0.0,
                "edit": edit_of.get(words[0]),
            }
            for spelled, words in entries.items()
        ]


def _listed_as(texts: Collection[str], indexes: Sequence[Index]) -> dict[str, list[tuple[str, str]]]:
    """For each text, languages and the words under which `Searcher.translations` lists its stems.

    A stem that occurs only inside compounds is listed as those.
    """
    found: dict[str, list[tuple[str, str]]] = {text: [] for text in texts}
    for index in indexes if texts else ():
        vocabulary = index.vocabulary
        for text, stems in stems_that_occur(texts, index).items():
            for stem in stems:
                own = vocabulary.stem_numbers.get(stem)
                for number in index.affixes.containers_of_absent(stem).tolist() if own is None else [own]:
                    found[text].append((index.language.code, vocabulary.words[vocabulary.commonest_word[number]]))
    return found
