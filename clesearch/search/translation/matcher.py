"""What each word of a query stands for in the collection, given its neighbours and what the user has said."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.analysis import tokenizer
from clesearch.index.store import Index
from clesearch.index.vocabulary import STOP_MARK
from clesearch.search.nearness import Nearness
from clesearch.search.plan import Edits, QueryWord, Reach
from clesearch.search.settings import Settings
from clesearch.search.targets import NO_TARGETS, NO_WORD, Targets
from clesearch.search.translation.glossary import Glossary, stems_that_occur
from clesearch.search.translation.pooling import Pooling
from clesearch.search.translation.reading import Joint, Reader, Reading
from clesearch.search.translation.senses import Sense, Senses
from clesearch.search.translation.units import Unit, parse
from clesearch.space.base import Space
from clesearch.text.languages import Language
from clesearch.text.words import digits_of


class _Share(NamedTuple):
    """What is left of a guess's figures beside something surer."""

    weight: float
    sureness: float


_BESIDE_OWN, _BESIDE_NAME = _Share(0.9, 0.95), _Share(0.8, 0.8)
_IN_SAME_LANGUAGE = _Share(0.3, 0.8)
_BESIDE_GLOSSARY = _Share(0.7, 0.7)  # lower, and a general dictionary with one sense a word does harm
_BESIDE_JOINT = 0.8
_ALIKE_BESIDE_OWN, _ALIKE_BESIDE_SURE = 0.5, 0.3
_ALIKE_SURENESS = 0.95
_PART_DISCOUNT = 0.3
"""Each of a compound's n parts counts n to minus this power."""
_PAIR_MARGIN, _FULL_GAIN = 0.08, 0.1  # cosines
_LOWEST_SHARED = 0.05


class WordMatcher:
    """A word stands for itself, its glossary entries, its nearest words and phrases, and words spelled alike."""

    def __init__(self, index: Index, space: Space, language: Language, nearness: Nearness, settings: Settings) -> None:
        self._senses = Senses(index, space, language, nearness, settings.without)
        self._reader = Reader(self._senses, language, space.costly, settings.without)
        self._pooling = Pooling(index, space, "compounds" not in settings.without)
        self._glossary = Glossary(settings.glossary or (), language, index)
        self._index, self._vocabulary, self._tokenizer = index, index.vocabulary, tokenizer(language)
        self._is_same_language = language == index.language
        self._has_alternatives = "alternatives" not in settings.without

    def __call__(self, texts: Sequence[str], edits: Edits) -> list[list[QueryWord]]:
        """For each query its distinct words, in order."""
        fixed = self._glossary.words | {word for word, weights in edits.items() if weights}
        readings = self._reader.read([parse(text, self._tokenizer) for text in texts], fixed)
        forms = [typed.form for reading in readings for typed in reading.units]
        senses = self._senses.look_up(forms + [joint.form for reading in readings for joint in reading.joints])
        closed_up = list({joint.form: None for reading in readings for joint in reading.closed_up})
        stems = dict(zip(closed_up, self._index.analysis.stems(closed_up), strict=True))

        alone: dict[Unit, QueryWord] = {}
        matched = []
        for reading in readings:
            words: dict[str, QueryWord] = {}
            shared, given = self._shared(reading, senses, stems), self._glossary.stems_for(reading.units)
            for place, (typed, worth) in enumerate(zip(reading.units, _worth_of_each(reading), strict=True)):
                sense, edited, bare = senses[typed.form], edits.get(typed.text) or {}, typed._replace(lead=None)
                if word := words.get(typed.text):
                    worth += word.times
                elif shared[place] or given[place]:
                    word = self._word(typed, sense, Targets.joined(shared[place]), given[place], edited)
                elif not (word := alone.get(bare)):
                    word = alone[bare] = self._word(typed, sense, NO_TARGETS, (), edited)
                words[typed.text] = word._replace(times=worth, corrected=reading.corrected.get(typed.text))
            matched.append(list(words.values()))
        return matched

    def _shared(self, reading: Reading, senses: Mapping[str, Sense], stems: Mapping[str, str]) -> list[list[Targets]]:
        """For each unit, the translations that it has together with its neighbours."""
        shared: list[list[Targets]] = [[] for _ in reading.units]
        for joint in reading.joints:
            parts = [senses[reading.units[place].form] for place in joint.places]
            if len((found := self._of_the_whole(joint, senses[joint.form], parts)).stem):
                for place in joint.places:
                    shared[place].append(found)
        for joint in reading.closed_up:
            stem = self._vocabulary.stem_numbers.get(stems[joint.form])
            if stem is not None and not self._vocabulary.is_stop_stem[stem]:
                for place in joint.places:
                    shared[place].append(Targets.certain({stem: 1.0}))
        return shared

    def _of_the_whole(self, joint: Joint, whole: Sense, parts: Sequence[Sense]) -> Targets:
        """Its translations, as far as none of its parts accounts for them."""
        vectors = np.array([whole.vector, *(part.vector for part in parts)])
        cosines = np.vecdot(self._senses.neighbours.vectors_of(whole.near)[:, None], vectors)
        margin = 0 if joint.is_typed else _PAIR_MARGIN
        gains = np.minimum((cosines[:, 0] - cosines[:, 1:].max(axis=1) - margin) / _FULL_GAIN, 1)
        kept = np.flatnonzero(gains * whole.near.targets.weight[: len(gains)] > _LOWEST_SHARED)
        share = _IN_SAME_LANGUAGE.weight if self._is_same_language else 1
        found = whole.near.targets.at(kept).scaled(share * gains[kept], gains[kept])
        return Targets.joined([Targets.certain(whole.spelled.own), found]) if joint.is_typed else found

    def _word(
        self, typed: Unit, sense: Sense, shared: Targets, given: Sequence[str], edits: Mapping[str, float]
    ) -> QueryWord:
        own = self._own(typed, sense)
        share, stem = self._share_of_guesses(typed, sense, own), sense.spelled.stem
        exact = NO_WORD if sense.spelled.word is None else sense.spelled.word
        targets = Targets.joined([Targets.certain(own, exact), self._guesses(sense, own).scaled(*share)])
        # One number or code never stands for another, nor does a word without a vector for any.
        reach = share.sureness if self._has_alternatives and sense.vector.any() and not digits_of(typed.text) else 0
        absent = {stem: 1.0} if not own and stem and not stem.startswith(STOP_MARK) else {}
        if len(shared.stem):
            targets = Targets.joined([targets.scaled(_towards(_BESIDE_JOINT, float(shared.weight.max())), 1), shared])
        if given:
            if not self._is_same_language:  # there, a glossary only adds synonyms
                targets, reach = targets.scaled(*_BESIDE_GLOSSARY), reach * _BESIDE_GLOSSARY.sureness
            targets = self._with(targets, absent, dict.fromkeys(given, 1.0))
        stems = stems_that_occur(edits, self._index) if edits else {}
        if not (edited := {stem: edits[translation] for translation, found in stems.items() for stem in found}):
            return self._pooling.word(typed.text, sense.vector, Reach(reach, sense.near.ceiling), targets, absent)
        # The word now means its translations and nothing else, on the dense side too.
        targets = self._with(targets.at(targets.weight > 0), absent, edited)
        numbers = self._vocabulary.stem_numbers
        off = [numbers[stem] for stem, weight in edited.items() if not weight and stem in numbers]
        return self._pooling.word(typed.text, self._pooling.vector_of(targets), Reach(0), targets, absent, off)

    def _own(self, typed: Unit, sense: Sense) -> Mapping[int, float]:
        """`war` is not the German for `was`."""
        if typed.is_stopword or self._is_same_language:
            return sense.spelled.own
        return {stem: weight for stem, weight in sense.spelled.own.items() if not self._vocabulary.is_stop_stem[stem]}

    def _guesses(self, sense: Sense, own: Mapping[int, float]) -> Targets:
        """Neighbours, and words that are spelled alike, which count less the better it is known what the word means."""
        near = sense.near.targets
        if not (alike := {stem: likeness for stem, likeness in sense.spelled.alike.items() if stem not in own}):
            return near
        likeness = np.array(list(alike.values()), np.float32)
        share = _towards(_ALIKE_BESIDE_SURE, float(near.sureness[:1].sum())) * (_ALIKE_BESIDE_OWN if own else 1)
        sureness = _ALIKE_SURENESS * likeness**3
        return Targets.joined([near, Targets.of_stems(np.array(list(alike)), share * likeness**2, sureness)])

    def _share_of_guesses(self, typed: Unit, sense: Sense, own: Mapping[int, float]) -> _Share:
        if not own:
            return _Share(1, 1)
        if self._is_same_language:  # the word itself is there, and the others are only related
            return _IN_SAME_LANGUAGE
        if not self._is_name(typed, sense):
            return _BESIDE_OWN
        # München is as near to Munich as Munich itself, but Bremen is not to Hamburg.
        lead = max(sense.near.own - sense.near.best, 0) / max(sense.near.own - sense.near.floor, 1e-6)
        return _BESIDE_NAME._replace(weight=min(_BESIDE_NAME.weight, max(1 - lead, 0)))

    def _is_name(self, typed: Unit, sense: Sense) -> bool:
        """Or a code. A capital at the start of a query counts if the collection has it too."""
        exact = sense.spelled.word
        has_capital = exact is not None and typed.is_capitalised and bool(self._vocabulary.is_capitalised[exact])
        return has_capital or typed.form.isupper() or not typed.text.isalpha()

    def _with(self, targets: Targets, absent: dict[str, float], weights: Mapping[str, float]) -> Targets:
        """With the user's own weights for some stems. Those that the collection lacks go into `absent`."""
        numbers = self._vocabulary.stem_numbers
        absent.update({stem: weight for stem, weight in weights.items() if stem not in numbers})
        given = {numbers[stem]: weight for stem, weight in weights.items() if stem in numbers}
        others = targets.at(~np.isin(targets.stem, list(given)) & ~np.isin(targets.second, list(given)))
        return Targets.joined([Targets.certain({stem: weight for stem, weight in given.items() if weight}), others])


def _towards(share: float, how_far: float) -> float:
    """From 1."""
    return 1 - (1 - share) * how_far


def _worth_of_each(reading: Reading) -> list[float]:
    worth = [1.0] * len(reading.units)
    for joint in reading.joints:
        if joint.is_typed:
            for place in joint.places:
                worth[place] = len(joint.places) ** -_PART_DISCOUNT
    return worth
