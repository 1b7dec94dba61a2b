"""The stages that make up a retrieval model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from clesearch.index.engine import DocumentVectors
from clesearch.index.store import Index
from clesearch.search.operators import Operand
from clesearch.search.plan import Edits, Planner, QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.retrieve import Candidates
from clesearch.search.scoring.confidence import Judge
from clesearch.search.settings import Settings
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints
from clesearch.text.languages import Language


class Scorer(Protocol):
    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        """In any order."""

    def most_read(self, plan: QueryPlan) -> int:
        """How many of the best candidates it reads, with copies counted once. The others keep their order below."""

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        """For each query word, how alike it is to these words of the collection; empty if that plays no part."""


@dataclass(frozen=True)
class Pipeline:
    planner: Planner
    scorer: Scorer
    field: str
    """The engine's field that the plans' clauses are for."""
    vectors: DocumentVectors | None = None
    judge: Judge | None = None
    constrain: Callable[[QueryPlan, Sequence[Operand], Edits], QueryPlan] | None = None
    """Adds a query's operators to its plan; None for a model that has no translations to check them by."""


@dataclass(frozen=True)
class Setup:
    """What a model's pipeline is made from."""

    index: Index
    language: Language
    """Of the queries."""
    settings: Settings
    given_space: Space | None

    def open_space(self) -> Space:
        space = self.given_space or self.index.indexed_space()
        space.require(self.index.language)
        space.require(self.language)
        return space
