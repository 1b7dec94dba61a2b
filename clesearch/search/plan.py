"""What is searched for. A plan is made once for a query and an index, and every later stage only reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from clesearch.documents.filters import Filter
from clesearch.lucene.query import WeightedQuery
from clesearch.search.conditions import Condition
from clesearch.search.targets import Targets
from clesearch.support.arrays import Floats

Edits = Mapping[str, Mapping[str, float]]
"""By query word, the weights of some translations: 0 switches one off, and one that was not found is added."""


class Reach(NamedTuple):
    """What the words count that lie near a query word's vector, but are not among its targets."""

    share: float
    ceiling: float = 1
    """The sureness that counts in full: that of its best translation, if that is over 1."""


class QueryWord(NamedTuple):
    """A distinct word of the query, with its weighted translations."""

    text: str
    times: float
    """How often it occurs. The parts of a compound count less than once each."""
    vector: Floats
    """Centred and of length 1; zeros if the space has none."""
    reach: Reach
    targets: Targets
    pooled: Mapping[int, float]
    """By stem, what the engine searches for: translations, compounds that hold them, and the words of phrases."""
    unlisted: Sequence[str]
    """Terms that only the engine may have, as part of a longer word or a stopword."""
    idf: float
    share: float
    """That of its translations in the collection's running text."""
    corrected: str | None
    """What is searched for in its place, if it seems mistyped."""


@dataclass(frozen=True)
class QueryPlan:
    text: str
    clauses: WeightedQuery = ()
    """For the engine."""
    vector: Floats | None = None
    """Of length 1; None if the model has no dense side, or no word has a vector."""
    words: Sequence[QueryWord] = ()
    """For `psq` and `hybrid`."""
    word_vectors: Mapping[str, Floats] = field(default_factory=dict)
    """For the papers' dense models."""
    conditions: Sequence[Condition] = ()
    """What the operators require and exclude."""
    filters: Sequence[Filter] = ()


class Planner(Protocol):
    def __call__(self, texts: Sequence[str], edits: Edits) -> list[QueryPlan]:
        """A batch costs less than its queries alone, and gives the same plans."""
