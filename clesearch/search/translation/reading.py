"""Reading units as their user meant them: compounds by their parts, and typos as the word that was intended."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import regex

from clesearch.index.analysis import tokenizer
from clesearch.search.translation.senses import Sense, Senses
from clesearch.search.translation.units import SHORT_QUERY, Unit
from clesearch.text.compounds import parts_in_language, writes_compounds
from clesearch.text.languages import Language
from clesearch.text.typos import SHORTEST_TYPO, corrections

_CODE = regex.compile(r"(\p{L}+)(\d+)")
_SHORTEST_COMPOUND = 8
_DOUBTFUL_BELOW = 0.55  # the score of a word's best translation
_CORRECTION_GAIN = 0.1
_LIKELIHOOD_WEIGHT = 0.03


class Joint(NamedTuple):
    """Neighbouring units that may be one word in the collection's language."""

    places: range
    form: str
    is_typed: bool
    """Whether the user typed it as one word."""


class Reading(NamedTuple):
    units: list[Unit]
    joints: list[Joint]
    corrected: dict[str, str]
    """What was typed, and what is searched for."""
    closed_up: list[Joint]
    """Pairs of units written as one word, which only their spelling can match."""


class Reader:
    def __init__(self, senses: Senses, language: Language, has_phrases: bool, without: Container[str]) -> None:
        self._senses, self._language, self._has_phrases = senses, language, has_phrases
        self._splits = "compounds" not in without
        self._corrects = "spelling" not in without and language.has_spaces

    def read(self, queries: Sequence[list[Unit]], fixed: Container[str]) -> list[Reading]:
        """Words that the user has `fixed` by an edit or a glossary stay as they are."""
        units = {unit.form: unit for units in queries for unit in units if unit.text not in fixed}
        # With the pairs as they are typed, which are mostly those that are wanted next: each look-up has a fixed cost.
        pairs = [joint.form for typed in queries for joint in self._reading(typed, {}, {}).joints]
        senses = self._senses.look_up([*units, *pairs])
        parts = {form: found for form, unit in units.items() if (found := self._parts(unit, senses[form]))}
        doubtful = [unit for form, unit in units.items() if form not in parts and self._may_be_typo(unit, senses[form])]
        corrected = self._corrected(doubtful, senses)
        return [self._reading(units, parts, corrected) for units in queries]

    def _parts(self, unit: Unit, sense: Sense) -> list[str]:
        if not self._splits:
            return []
        if (code := _CODE.fullmatch(unit.form)) and not sense.spelled.own:
            return [code[1], code[2]]
        if not writes_compounds(self._language) or len(unit.text) < _SHORTEST_COMPOUND:
            return []
        parts = parts_in_language(unit.text, self._language, tokenizer(self._language).stopwords)
        return (
            [part.capitalize() for part in parts] if unit.form.istitle() and self._language.capitalises_nouns else parts
        )

    def _may_be_typo(self, unit: Unit, sense: Sense) -> bool:
        is_word = unit.text.isalpha() and len(unit.text) >= SHORTEST_TYPO and not unit.form.isupper()
        return self._corrects and is_word and not sense.spelled.own and sense.near.best < _DOUBTFUL_BELOW

    def _corrected(self, units: Sequence[Unit], senses: Mapping[str, Sense]) -> dict[str, str]:
        """A correction must have a clearly better translation than the word as it stands."""
        options = {}
        for unit in units:
            listed = corrections(unit.text, self._language)
            options[unit.form] = {
                word.capitalize() if unit.form.istitle() else word: likelihood for word, likelihood in listed
            }
        theirs = self._senses.look_up(form for found in options.values() for form in found)
        corrected = {}
        for typed, found in options.items():
            score = {form: max(theirs[form].near.best, theirs[form].near.own) for form in found}
            lowest = senses[typed].near.best + _CORRECTION_GAIN
            if better := [form for form in found if score[form] > lowest]:
                corrected[typed] = max(better, key=lambda form: score[form] + _LIKELIHOOD_WEIGHT * found[form])
        return corrected

    def _reading(self, typed: list[Unit], parts: Mapping[str, list[str]], corrected: Mapping[str, str]) -> Reading:
        reading = Reading([], [], {}, [])
        units = reading.units
        pairs_are_phrases = self._has_phrases and (len(typed) <= SHORT_QUERY or self._language.has_short_words)
        for place, unit in enumerate(typed):
            if unit.form in parts:
                reading.joints.append(Joint(range(len(units), len(units) + len(parts[unit.form])), unit.form, True))
                units += [Unit(part.lower(), part, lead=unit.lead) for part in parts[unit.form]]
                continue
            if unit.form in corrected:
                reading.corrected[unit.text] = corrected[unit.form].lower()
                unit = unit._replace(form=corrected[unit.form])
            if unit.lead is not None and typed[place - 1].form not in parts:
                pair, before = range(len(units) - 1, len(units) + 1), units[-1]
                if pairs_are_phrases:
                    reading.joints.append(Joint(pair, before.form + unit.lead + unit.form, False))
                if not unit.lead.strip():
                    reading.closed_up.append(Joint(pair, before.text + unit.text, False))
            units.append(unit)
        return reading
