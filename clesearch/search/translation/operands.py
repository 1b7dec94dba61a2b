"""From what a query requires and excludes to conditions on the collection's words."""

from collections.abc import Sequence
from dataclasses import replace

from clesearch.index.analysis import tokenizer
from clesearch.index.store import Index
from clesearch.lucene.query import Clause
from clesearch.search.conditions import Condition
from clesearch.search.operators import Operand
from clesearch.search.plan import Edits, QueryPlan, QueryWord
from clesearch.search.targets import NO_STEM, Targets
from clesearch.search.translation.matcher import WordMatcher
from clesearch.text.languages import Language

# Above the weight of a merely related word in the query's own language, and below that of a compound.
_PLAUSIBLE_SHARE, _PLAUSIBLE_SURENESS = 0.35, 0.35
# Nobody sees what is wrongly excluded, so this takes more, and a compound is not enough.
_CONFIDENT_WEIGHT, _CONFIDENT_SURENESS = 0.55, 0.5


class Constrainer:
    def __init__(self, matcher: WordMatcher, index: Index, language: Language) -> None:
        self._matcher, self._stems = matcher, index.vocabulary.stems
        self._stopwords, self._is_same_language = tokenizer(language).stopwords, language == index.language

    def __call__(self, plan: QueryPlan, operands: Sequence[Operand], edits: Edits) -> QueryPlan:
        """The plan with conditions, and with clauses that spare the check most of the documents that would fail it."""
        conditions, clauses = [], list(plan.clauses)
        for operand, words in zip(operands, self._matcher([operand.text for operand in operands], edits), strict=True):
            if not words or (operand.is_excluded and any(word.corrected for word in words)):
                continue  # `-kubuntu` must not take away `ubuntu`
            condition = self._condition(operand, self._without_stopwords(words, operand.text))
            if all(len(targets.stem) for targets in condition.translations):
                conditions.append(condition)
                clauses += self._clauses(operand.text, condition) if plan.clauses else []
            elif not operand.is_excluded:
                return replace(plan, clauses=(), vector=None)
        return replace(plan, clauses=clauses, conditions=conditions)

    def _without_stopwords(self, words: list[QueryWord], typed: str) -> list[QueryWord]:
        """`IT` is none."""
        return [word for word in words if word.text not in self._stopwords or word.text.upper() in typed] or words

    def _condition(self, operand: Operand, words: Sequence[QueryWord]) -> Condition:
        choose = _confident if operand.is_excluded and len(words) == 1 else _plausible
        has_repeats = any(word.times > 1 for word in words)  # they are listed once, so their order is lost
        translations = [choose(word.targets) for word in words]
        return Condition(translations, operand.is_excluded, self._is_same_language and not has_repeats)

    def _clauses(self, text: str, condition: Condition) -> list[Clause]:
        """They add nothing to a score."""
        if not condition.is_excluded:
            return [Clause(text, self._terms(targets), 0, "required") for targets in condition.translations]
        if len(condition.translations) > 1:
            return []
        [targets] = condition.translations
        stems = [self._stems[stem] for stem in targets.stem[targets.second == NO_STEM].tolist()]
        terms = {stem: 1.0 for stem in stems if len(stem.split()) == 1}
        return [Clause(text, terms, 0, "excluded")] if terms else []

    def _terms(self, targets: Targets) -> dict[str, float]:
        return {term: 1.0 for stem in targets.stem.tolist() for term in self._stems[stem].split()}


def _plausible(targets: Targets) -> Targets:
    is_heavy = (targets.weight > 0) & (targets.weight >= _PLAUSIBLE_SHARE * targets.weight.max(initial=0))
    return targets.at(is_heavy & (targets.sureness >= _PLAUSIBLE_SURENESS))


def _confident(targets: Targets) -> Targets:
    return targets.at((targets.weight >= _CONFIDENT_WEIGHT) & (targets.sureness >= _CONFIDENT_SURENESS))
