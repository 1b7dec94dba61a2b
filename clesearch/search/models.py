"""The retrieval models, one row each, and the settings that adjust them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal

from clesearch.errors import InputError
from clesearch.threads import cores


@dataclass(frozen=True)
class Model:
    translator: Literal["none", "nearest", "weighted", "machine"] | None = None
    """How a query becomes index terms; None for a model without a sparse side."""
    similarity: Literal["qld", "bm25"] = "qld"
    aggregation: Literal["add", "idf", "whitened"] | None = None
    """How words become a vector; None for a model without a dense side."""
    fusion: Literal["ranks", "scores"] | None = None
    """Fused scores are then refined by aligning words."""
    depth: int = 1000
    """How many hits of each side are fused, by default."""

    @property
    def uses_space(self) -> bool:
        return self.translator in ("nearest", "weighted") or self.aggregation is not None


MODELS = {
    "hybrid": Model(translator="weighted", similarity="bm25", aggregation="whitened", fusion="scores"),
    "psq": Model(translator="weighted", similarity="bm25"),
    "ensemble": Model(translator="nearest", aggregation="idf", fusion="ranks", depth=2000),
    "agg-idf": Model(aggregation="idf"),
    "agg-add": Model(aggregation="add"),
    "tbt-qt": Model(translator="nearest"),
    "mt-ir": Model(translator="machine"),
    "lm-un": Model(translator="none"),
}
COMPONENTS = ("alternatives", "compounds", "spelling", "alignment", "passages", "order")
"""Parts of `psq` and `hybrid` that can be switched off, to measure what they add."""


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `Searcher`, which are also the flags of `search`."""

    model: str = "hybrid"
    lambda_: float = 0.7
    similarity: Literal["qld", "bm25"] | None = None
    mu: float = 1000
    k1: float = 0.9
    b: float = 0.4
    depth: int | Literal["all"] | None = None
    exact: bool = False
    """Whether to search the full document vectors and every translation, however large the collection."""
    query_idf: bool = False
    stored_lengths: bool = False
    candidates: Literal["collection", "space"] = "collection"
    nearest_by: Literal["cosine", "inner-product"] = "cosine"
    translator: str | None = None
    glossary: Sequence[tuple[str, str]] | None = None
    rerank: str | bool | None = None
    """An encoder's name or folder, or True for the default one."""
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
        if self.rerank and self.model != "hybrid":
            raise InputError(f"re-ranking is for the model hybrid, not {self.model}")
        if self.glossary is not None and MODELS[self.model].translator != "weighted":
            raise InputError(f"a glossary is for the models hybrid and psq, not {self.model}")
        if self.translator is not None and self.model != "mt-ir":
            raise InputError(f"a translator is for the model mt-ir, not {self.model}")

    def without_effect(self) -> list[str]:
        """The settings that were changed, but which this model does not read."""
        model, defaults = MODELS[self.model], Settings()
        similarity = model.translator and (self.similarity or model.similarity)
        is_read = {
            "lambda_": model.fusion,
            "depth": model.fusion,
            "similarity": model.translator,
            "mu": similarity == "qld",
            "k1": similarity == "bm25",
            "b": similarity == "bm25",
            "exact": model.aggregation or model.translator == "weighted",
            "query_idf": model.aggregation in ("add", "idf"),
            "stored_lengths": model.aggregation in ("add", "idf"),
            "without": model.fusion == "scores"
            or set(self.without) <= set(COMPONENTS[:3] if model.translator == "weighted" else ()),
            "candidates": model.translator == "nearest",
            "nearest_by": model.translator == "nearest",
        }
        return [
            name.rstrip("_").replace("_", "-")
            for name, read in is_read.items()
            if not read and getattr(self, name) != getattr(defaults, name)
        ]

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise InputError(f"{name.rstrip('_')} must be {expected}, not {getattr(self, name)!r}")
