"""What a grid has measured, as plain data between the runner and the tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    model: str
    space: str = ""
    """Empty for a model that uses none."""

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


@dataclass(frozen=True)
class Cell:
    pair: str
    row: Row
    value: float | None = None
    """None if the cell failed, and `error` says why."""
    by_topic: Mapping[str, float] = field(default_factory=dict)
    """Every judged topic of the pair. Empty for lexicon induction."""
    error: str | None = None
    note: str | None = None
    """A caution about the value, such as that its space failed its check."""
    is_comparable: bool = True
    """False for a lexicon score that rests on few of the test pairs."""
    published: float | None = None
    commands: Sequence[str] = ()
    """Shell commands that reproduce the cell from the inputs, in order."""
    lambda_: float | None = None
    """Only on a curve."""


@dataclass(frozen=True)
class Results:
    """Rows and pairs are shown in order of first appearance. A row need not have a cell for every pair."""

    title: str
    description: str
    measure: str
    """trec_eval's name for the values of `retrieval` and `curves`."""
    retrieval: Sequence[Cell]
    lexicon: Sequence[Cell]
    """The MRR of lexicon induction. A row is `Row("", space)`."""
    curves: Sequence[Cell]
    """A row's values for several λ."""
    baseline: Row | None
    """The row of `retrieval` that the others are tested against."""
