"""Queries and similarities as plain data, between translation and the engine."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

CONTENTS = "contents"
"""The field of Pyserini's terms."""
WORDS = "words"
"""The field of our own."""
KEYWORDS = "keywords"
"""The field that filters are tested on."""


class Clause(NamedTuple):
    """One query word: its index terms, with weights in (0, 1] by which their frequencies are pooled."""

    word: str
    terms: Mapping[str, float]
    boost: float = 1.0
    role: Literal["optional", "required", "excluded"] = "optional"
    """A hit has one of the terms of each required clause, and none of those of an excluded one."""


WeightedQuery = Sequence[Clause]


class Dirichlet(NamedTuple):
    mu: float


class BM25(NamedTuple):
    k1: float
    b: float
