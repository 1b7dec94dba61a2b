"""What each word of a query stands for in the collection: its weighted translations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from clesearch.index.analysis import tokenizer
from clesearch.index.store import Index
from clesearch.index.vocabulary import STOP_MARK
from clesearch.lucene.query import CONTENTS
from clesearch.search.plan import Edits, QueryWord
from clesearch.search.settings import Settings
from clesearch.search.translation.containing import Containers
from clesearch.search.translation.glossary import glossary_stems, stems_that_occur
from clesearch.search.translation.reading import Joint, Reader, Reading
from clesearch.search.translation.senses import Near, Sense, Senses
from clesearch.search.translation.units import Unit, parse
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, unit
from clesearch.text.languages import Language

_COMPOUNDS = 20
_COMPOUND_SHARE = 0.5
_LOWEST_WEIGHT_IN_COMPOUND = 0.3
_SAME_LANGUAGE_SHARE = 0.3
_SHARE_BESIDE_OWN, _SHARE_BESIDE_NAME = 0.9, 0.8
_YIELD_TO_JOINT = 0.3
_PART_DISCOUNT = 0.3
_COMPOUND_MARGIN, _PAIR_MARGIN, _FULL_GAIN = 0.0, 0.05, 0.1  # cosines
_PHRASE_WORD_SHARE, _PHRASE_WORD_POWER = 0.7, 0.5
_ALIKE, _ALIKE_OWN, _ALIKE_TRUST, _PAIR_SHARE, _WHOLE_VECTOR, _DF_POWER = 1, 1, 0, 1, 0, 1
_SHARE_BESIDE_GLOSSARY = 0.7  # lower, and a general dictionary with one sense a word does harm


@dataclass
class _Draft:
    """A word's translations while they are gathered."""

    vector: Floats
    guess_share: float = 1
    count: float = 1
    stems: dict[int, float] = field(default_factory=dict)
    phrases: dict[int, float] = field(default_factory=dict)
    """By row."""
    absent: dict[str, float] = field(default_factory=dict)
    """Stems that occur at most within others."""

    def add(self, near: Near, share: float) -> None:
        table, key = (self.stems, near.stems[0]) if len(near.stems) == 1 else (self.phrases, near.row)
        table[key] = max(table.get(key, 0), share * near.weight)

    def add_stems(self, weights: Mapping[int, float], share: float = 1) -> None:
        for stem, weight in weights.items():
            self.stems[stem] = max(self.stems.get(stem, 0), share * weight)

    def scale(self, share: float) -> None:
        self.guess_share *= share
        self.stems = {stem: share * weight for stem, weight in self.stems.items()}
        self.phrases = {row: share * weight for row, weight in self.phrases.items()}


class WordMatcher:
    """A word stands for itself, its glossary entries, its nearest words and phrases, and words spelled alike."""

    def __init__(self, index: Index, space: Space, language: Language, settings: Settings) -> None:
        self._senses = Senses(index, space, language, settings.without)
        self.words, self.handicaps = self._senses.words, self._senses.handicaps.words
        self._reader = Reader(self._senses, language, space.costly, settings.without)
        self._analysis, self._vocabulary, self._tokenizer = index.analysis, index.vocabulary, tokenizer(language)
        self._containers = None if "compounds" in settings.without else lru_cache(1 << 16)(Containers(index).of)
        self._index = index
        self._is_same_language = language == index.language
        self._glossary = glossary_stems(settings.glossary or (), language, index)

    def __call__(self, texts: Sequence[str], edits: Edits) -> list[list[QueryWord]]:
        """For each query its distinct words, in order."""
        fixed = self._glossary.keys() | {word for word, weights in edits.items() if weights}
        readings = self._reader.read([parse(text, self._tokenizer) for text in texts], fixed)
        senses = self._senses.look_up(each.form for reading in readings for each in (*reading.units, *reading.joints))
        closed_up = list({joint.form: None for reading in readings for joint in reading.closed_up})
        stems = dict(zip(closed_up, self._analysis.stems(closed_up), strict=True))
        return [self._words(reading, senses, stems, edits) for reading in readings]

    def _words(
        self, reading: Reading, senses: Mapping[str, Sense], closed_up: Mapping[str, str], edits: Edits
    ) -> list[QueryWord]:
        drafts = [self._draft(each, senses[each.form]) for each in reading.units]
        shared = [self._shared(joint, reading.units, senses) for joint in reading.joints]
        for place, draft in enumerate(drafts):
            sureness = [
                max(near.weight for near in found)
                for joint, found in zip(reading.joints, shared, strict=True)
                if found and place in joint.places
            ]
            if sureness:
                draft.scale(1 - _YIELD_TO_JOINT * max(sureness))
        for joint, found in zip(reading.joints, shared, strict=True):
            for place in joint.places:
                for near in found:
                    drafts[place].add(near, 1)
                if joint.is_typed:
                    drafts[place].count = len(joint.places) ** -_PART_DISCOUNT
                    drafts[place].vector = unit(drafts[place].vector + _WHOLE_VECTOR * senses[joint.form].vector)
        for joint in reading.closed_up:
            stem = self._vocabulary.stem_numbers.get(closed_up[joint.form])
            if stem is not None and not self._vocabulary.is_stop_stem[stem]:
                for place in joint.places:
                    drafts[place].stems[stem] = 1.0

        counts: Counter[str] = Counter()
        words: dict[str, QueryWord] = {}
        for each, draft in zip(reading.units, drafts, strict=True):
            counts[each.text] += draft.count
            if each.text not in words:
                word = self._word(each, senses[each.form], draft, edits.get(each.text) or {})
                words[each.text] = word._replace(corrected=reading.corrected.get(each.text))
        return [word._replace(times=float(counts[text])) for text, word in words.items()]

    def _draft(self, typed: Unit, sense: Sense) -> _Draft:
        draft, spelled = _Draft(sense.vector), sense.spelled
        own = spelled.own
        if not typed.is_stopword and not self._is_same_language:  # `war` is not the German for `was`
            own = {stem: weight for stem, weight in own.items() if not self._vocabulary.is_stop_stem[stem]}
        for near in sense.near:
            draft.add(near, 1)
        draft.add_stems(
            spelled.alike,
            _ALIKE * (_ALIKE_OWN if own else 1) * (1 - _ALIKE_TRUST * np.clip(sense.best / 0.4, 0, 1)),
        )
        if self._is_same_language and own:  # the word itself is there, and the others are only related
            draft.scale(_SAME_LANGUAGE_SHARE)
        elif own and self._is_name(typed, sense):
            lead = max(sense.own_score - sense.best, 0) / max(sense.own_score - sense.floor, 1e-6)
            draft.scale(min(_SHARE_BESIDE_NAME, max(1 - lead, 0)))
        elif own:
            draft.scale(_SHARE_BESIDE_OWN)
        draft.add_stems(own)
        if not own and spelled.stem and not spelled.stem.startswith(STOP_MARK):
            draft.absent[spelled.stem] = 1.0
        return draft

    def _is_name(self, typed: Unit, sense: Sense) -> bool:
        """Or a code. A capital at the start of a query counts if the collection has it too."""
        exact = sense.spelled.word
        has_capital = exact is not None and typed.is_capitalised and bool(self._vocabulary.is_capitalised[exact])
        return has_capital or typed.form.isupper() or not typed.text.isalpha()

    def _shared(self, joint: Joint, units: Sequence[Unit], senses: Mapping[str, Sense]) -> list[Near]:
        """The translations of the whole that none of its parts accounts for."""
        whole, parts = senses[joint.form], [senses[units[place].form] for place in joint.places]
        found = [Near((stem,), weight, 1, -1) for stem, weight in whole.spelled.own.items()] if joint.is_typed else []
        if not whole.near:
            return found
        share = _SAME_LANGUAGE_SHARE if self._is_same_language else 1
        if not joint.is_typed:
            share *= _PAIR_SHARE
        vectors = np.array([self._senses.vector_of(near) for near in whole.near])
        apart = (vectors @ np.array([part.vector for part in parts]).T).max(axis=1)
        margin = _COMPOUND_MARGIN if joint.is_typed else _PAIR_MARGIN
        for near, cosine in zip(whole.near, apart.tolist(), strict=True):
            gain = min((near.cosine - cosine - margin) / _FULL_GAIN, 1)
            if gain * near.weight > 0.05:
                found.append(near._replace(weight=share * gain * near.weight))
        return found

    def _word(self, typed: Unit, sense: Sense, draft: _Draft, edits: Mapping[str, float]) -> QueryWord:
        if given := self._glossary.get(typed.text):
            if not self._is_same_language:  # there, a glossary only adds synonyms
                draft.scale(_SHARE_BESIDE_GLOSSARY)
            self._set(draft, dict.fromkeys(given, 1.0))
        stems = stems_that_occur(edits, self._index) if edits else {}
        edited = {stem: edits[translation] for translation, found in stems.items() for stem in found}
        off = self._set(draft, edited)
        pooled = {stem: weight for stem, weight in self._pooled(draft).items() if stem not in off}
        stem_of = self._vocabulary.stem_of
        frequencies, shares = self._vocabulary.stem_frequency[list(pooled)], np.array(list(pooled.values()))
        together = min(frequencies @ shares / shares.max() ** _DF_POWER, self._vocabulary.documents) if pooled else 1
        is_of_pyserini = self._analysis.field == CONTENTS
        word = QueryWord(
            text=typed.text,
            times=1,
            vector=draft.vector,
            best=sense.best,
            trust=sense.trust,
            key=sense.spelled.key,
            guess_share=draft.guess_share,
            exact=sense.spelled.word
            if sense.spelled.word is not None and int(stem_of[sense.spelled.word]) in draft.stems and not given
            else None,
            stems=draft.stems,
            pooled=pooled,
            unlisted=[term for stem in draft.absent for term in stem.split()] if is_of_pyserini else [],
            idf=float(self._vocabulary.idf(together)),
            corrected=None,
        )
        if not edited:
            return word
        # The word now means its translations and nothing else, on the dense side and in alignment too.
        rows = self.words.row_of[self._vocabulary.commonest_word[list(draft.stems)]]
        weights = np.array(list(draft.stems.values()), np.float32)
        vector = unit(weights[rows >= 0] @ self.words.vectors[rows[rows >= 0]])
        return word._replace(vector=vector, best=float(vector.any()), trust=0, key="", guess_share=0)

    def _set(self, draft: _Draft, weights: Mapping[str, float]) -> set[int]:
        """Gives stems the user's own weights, and returns those that are switched off."""
        off = set()
        for stem, weight in weights.items():
            if (number := self._vocabulary.stem_numbers.get(stem)) is None:
                draft.absent[stem] = weight
            elif weight:
                draft.stems[number] = weight
            else:
                draft.stems.pop(number, None)
                off.add(number)
        pairs, stem_of = self._senses.phrases.words, self._vocabulary.stem_of
        draft.phrases = {
            row: w for row, w in draft.phrases.items() if off.isdisjoint(stem_of[pairs[row, ::2]].tolist())
        }
        return off

    def _pooled(self, draft: _Draft) -> dict[int, float]:
        pooled, room, stems = dict(draft.stems), _COMPOUNDS, self._vocabulary.stems
        wholes = {stems[stem]: weight for stem, weight in draft.stems.items()} | draft.absent
        for stem, weight in sorted(wholes.items(), key=lambda entry: -entry[1]):
            if not self._containers or weight < _LOWEST_WEIGHT_IN_COMPOUND or not room:
                break
            for compound in self._containers(stem)[:room]:
                pooled[compound] = max(pooled.get(compound, 0), _COMPOUND_SHARE * weight)
                room -= 1
        phrases = self._senses.phrases
        for row, weight in draft.phrases.items():
            for word, share in zip(phrases.words[row, ::2].tolist(), phrases.shares[row].tolist(), strict=True):
                stem = int(self._vocabulary.stem_of[word])
                pooled[stem] = max(pooled.get(stem, 0), weight * _PHRASE_WORD_SHARE * share**_PHRASE_WORD_POWER)
        return pooled
