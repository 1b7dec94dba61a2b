"""What an alignment method is."""

import math
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, Ints
from clesearch.support.errors import InputError

Mapped = tuple[Floats, Floats]
"""The source's and the target's vectors in the shared space, row for row."""


@dataclass(frozen=True)
class Method:
    """Its fields are its hyper-parameters. Cut-offs that exceed a vocabulary take all of it."""

    dictionary: ClassVar[Literal["needed", "optional", "unused"]] = "needed"
    authors: ClassVar[dict[str, Any]] = {}
    """The authors' settings, where the defaults differ from them."""
    positive: ClassVar[tuple[str, ...]] = ()
    """Fields that cannot be 0; no number can be negative."""
    fractions: ClassVar[tuple[str, ...]] = ()
    """Fields that cannot be above 1."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, int | float):
                if isinstance(value, int) and value >= 2**63:
                    raise InputError(f"{field.name} is too large: {value}")
                if not 0 <= value < math.inf or (value == 0 and field.name in self.positive):
                    least = "above 0" if field.name in self.positive else "0 or more"
                    raise InputError(f"{field.name} must be {least}, not {value}")
                if value > 1 and field.name in self.fractions:
                    raise InputError(f"{field.name} must be at most 1, not {value}")

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        """`pairs` is n×2: the dictionary as source and target rows, empty if there is none."""
        raise NotImplementedError
