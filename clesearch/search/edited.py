"""What a request's edits do to each query word's translations."""

from collections.abc import Collection, Sequence
from typing import Any

from clesearch.index.store import Index
from clesearch.search.plan import Edits
from clesearch.search.searcher import Searcher
from clesearch.search.translation.glossary import stems_that_occur
from clesearch.text.words import fold


class AppliedEdits:
    def __init__(self, searcher: Searcher, edits: Edits) -> None:
        self._searcher = searcher
        self._edits = {fold(word, searcher.query_language): weights for word, weights in edits.items()}
        spelled = {word for weights in edits.values() for word in weights}
        self._listed_as = _listed_as(spelled, searcher.indexes)
        self.effective = {
            query_word: {word: weight for word, weight in weights.items() if self._listed_as[word]}
            for query_word, weights in self._edits.items()
        }
        """Without the words that no collection has."""

    def query_words(self, query: str) -> list[dict[str, Any]]:
        """Translations that are switched off stay in their place, so that they can be switched on again."""
        suggested = self._searcher.translations(query)
        current = self._searcher.translations(query, edits=self.effective) if self.effective else suggested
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
        return [
            {
                "word": word,
                "weight": current.get(word, 0.0),
                "suggested": suggested.get(word, 0.0),
                "edit": edit_of.get(word),
            }
            for word in dict.fromkeys([*added, *suggested, *current])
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
