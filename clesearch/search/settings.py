"""The settings that adjust a model, and whether the model and the engine can honour them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal

from clesearch.index.capabilities import Support
from clesearch.search.models import COMPONENTS, MODELS, Similarity
from clesearch.support.errors import InputError
from clesearch.support.threads import cores

_REFUSED_ELSEWHERE = {"rerank": "re-ranking", "glossary": "a glossary", "translator": "a translator"}
_TOLERATED_ELSEWHERE = ("exact", "query_idf", "stored_lengths", "candidates", "nearest_by")


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `Searcher`, which documents them. They are also the flags of `search`."""

    model: str = "hybrid"
    lambda_: float = 0.7
    similarity: Similarity | None = None
    mu: float = 1000
    k1: float = 0.9
    b: float = 0.4
    depth: int | Literal["all"] | None = None
    exact: bool = False
    query_idf: bool = False
    stored_lengths: bool = False
    candidates: Literal["collection", "space"] = "collection"
    nearest_by: Literal["cosine", "inner-product"] = "cosine"
    translator: str | None = None
    glossary: Sequence[tuple[str, str]] | None = None
    rerank: str | bool | None = None
    without: Collection[str] = ()
    prefix_ids: bool = False
    threads: int = field(default_factory=cores)
    batch_size: int = 128

    def __post_init__(self) -> None:
        for name in ("lambda_", "mu", "k1", "b"):
            self._require(name, isinstance(getattr(self, name), Real), "a number")
        for name in ("threads", "batch_size"):
            self._require(name, isinstance(getattr(self, name), Integral), "a whole number")
        self._require("model", self.model in MODELS, f"one of {', '.join(MODELS)}")
        self._require("lambda_", 0 <= self.lambda_ <= 1, "between 0 and 1")
        self._require("similarity", self.similarity in (None, "qld", "bm25"), "qld or bm25")
        self._require("mu", 0 < self.mu < 1e30, "a number above 0")
        self._require("k1", 0 <= self.k1 < math.inf, "a number from 0 up")
        self._require("b", 0 <= self.b <= 1, "between 0 and 1")
        self._require(
            "depth", self.depth in (None, "all") or (isinstance(self.depth, int) and self.depth > 0), "all, or above 0"
        )
        self._require("candidates", self.candidates in ("collection", "space"), "collection or space")
        self._require("nearest_by", self.nearest_by in ("cosine", "inner-product"), "cosine or inner-product")
        self._require("threads", self.threads > 0, "above 0")
        self._require("batch_size", self.batch_size > 0, "above 0")
        self._require("without", set(self.without) <= set(COMPONENTS), f"a list of some of {', '.join(COMPONENTS)}")
        is_pairs = all(isinstance(entry, tuple | list) and len(entry) == 2 for entry in self.glossary or ())
        if not is_pairs:
            raise InputError("a glossary is a list of (word, translation) pairs, as read_dictionary gives")
        for name, label in _REFUSED_ELSEWHERE.items():
            if getattr(self, name) not in (None, False) and name not in MODELS[self.model].reads:
                others = [other for other, row in MODELS.items() if name in row.reads]
                noun = "models" if len(others) > 1 else "model"
                raise InputError(f"{label} is for the {noun} {' and '.join(others)}, not {self.model}")

    @property
    def scores_by(self) -> Similarity | None:
        """The engine's similarity; None for a model without a sparse side."""
        default = MODELS[self.model].similarity
        return default and (self.similarity or default)

    def without_effect(self) -> list[str]:
        """The settings that were changed, but which this model does not read."""
        model, defaults = MODELS[self.model], Settings()
        is_read = {
            "lambda_": model.depth is not None,
            "depth": model.depth is not None,
            "similarity": self.scores_by is not None,
            "mu": self.scores_by == "qld",
            "k1": self.scores_by == "bm25",
            "b": self.scores_by == "bm25",
            **{name: name in model.reads for name in _TOLERATED_ELSEWHERE},
            "without": set(self.without) <= set(model.components),
        }
        changed = [
            name for name, read in is_read.items() if not read and getattr(self, name) != getattr(defaults, name)
        ]
        return [name.rstrip("_").replace("_", "-") for name in changed]

    def require_support(self, support: Support, hits: int = 1) -> None:
        model, refusal = MODELS[self.model], f"{support.name} cannot serve"
        if self.model not in (served := models_for(support)):
            advice = f"choose from {', '.join(served)}"
            raise InputError(f"{refusal} {self.model}, which searches document vectors; {advice}")
        if model.depth and self.lambda_ == 0 and not support.searches_vectors:
            raise InputError(f"{refusal} lambda 0, since its candidates come from the sparse side")
        if (limit := support.max_hits) is not None:
            if model.depth and (self.depth == "all" or (self.depth or 0) > limit):
                raise InputError(f"{refusal} depth {self.depth}; the limit is {limit:,}")
            if hits > limit:
                raise InputError(f"{refusal} {hits:,} hits; the limit is {limit:,}")

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise InputError(f"{name.rstrip('_')} must be {expected}, not {getattr(self, name)!r}")


def models_for(support: Support) -> list[str]:
    return [name for name, model in MODELS.items() if support.searches_vectors or not model.searches_vectors]
