"""The retrieval models, one row each. All that the rest of the code knows about a model is in its row."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

Similarity = Literal["qld", "bm25"]

_OF_TRANSLATION = ("alternatives", "compounds", "spelling")
COMPONENTS = (*_OF_TRANSLATION, "alignment", "passages", "order")
"""Parts of `psq` and `hybrid` that can be switched off, to measure what they add."""


@dataclass(frozen=True)
class Model:
    builder: str
    """A function in this package from a `Setup` to a `Pipeline`. It is named, so that `--help` imports nothing."""
    similarity: Similarity | None = None
    """The engine's, by default; None for a model without a sparse side."""
    depth: int | None = None
    """How many hits of each side are fused, by default; None for a model with one side."""
    reads: tuple[str, ...] = ()
    """Settings, beyond those that follow from the above."""
    components: tuple[str, ...] = ()
    uses_space: bool = True
    searches_vectors: bool = False
    """Whether it cannot do without a search among the documents' vectors."""
    downloads: bool = False
    """Whether it fetches a model for each language."""

    @property
    def has_translations(self) -> bool:
        """Weighted ones, which can be listed and edited."""
        return "glossary" in self.reads

    def load(self) -> Callable[[Any], Any]:
        module, _, name = self.builder.rpartition(".")
        builder: Callable[[Any], Any] = getattr(import_module(f"clesearch.search.{module}"), name)
        return builder


_OF_SUMS = ("exact", "query_idf", "stored_lengths")
_OF_NEAREST = ("candidates", "nearest_by")

MODELS = {
    "hybrid": Model("ours.hybrid", "bm25", 1000, ("exact", "glossary", "rerank"), COMPONENTS),
    "psq": Model("ours.psq", "bm25", reads=("exact", "glossary"), components=_OF_TRANSLATION),
    "ensemble": Model("papers.pipelines.ensemble", "qld", 2000, _OF_SUMS + _OF_NEAREST, searches_vectors=True),
    "agg-idf": Model("papers.pipelines.agg_idf", reads=_OF_SUMS, searches_vectors=True),
    "agg-add": Model("papers.pipelines.agg_add", reads=_OF_SUMS, searches_vectors=True),
    "tbt-qt": Model("papers.pipelines.tbt_qt", "qld", reads=_OF_NEAREST),
    "mt-ir": Model("papers.pipelines.mt_ir", "qld", reads=("translator",), uses_space=False, downloads=True),
    "lm-un": Model("papers.pipelines.lm_un", "qld", uses_space=False),
}
