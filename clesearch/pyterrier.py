"""A PyTerrier retriever. It needs the extra `pyterrier`, but not PyTerrier's Java."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from clesearch.search.searcher import Searcher
from clesearch.search.settings import Settings
from clesearch.space.sources import SpaceSource
from clesearch.support.closable import Closable
from clesearch.support.errors import AnyPath

try:
    import pandas as pd
    import pyterrier as pt
except ModuleNotFoundError as error:
    if error.name != "pyterrier":
        raise
    advice = "clesearch.pyterrier needs PyTerrier: pip install 'pyterrier>=1.1,<2', or the extra [pyterrier]"
    raise ModuleNotFoundError(advice, name=error.name) from None

__all__ = ["Retriever"]

_SETTINGS = {field.name for field in fields(Settings)}


class Retriever(pt.Transformer, Closable):
    """From `qid` and `query` to `docno`, `score` and `rank`, and `text` if asked for. Other columns are kept.

    `space` and `settings` are those of `Searcher`.
    """

    def __init__(
        self,
        index: AnyPath | Sequence[AnyPath],
        query_language: str,
        *,
        num_results: int = 1000,
        text: bool = False,
        space: SpaceSource = None,
        **settings: Any,
    ) -> None:
        self.num_results, self.text = num_results, text
        self._open, self._settings = partial(Searcher, index, query_language, space=space), settings
        self.searcher = self._open(**settings)

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.query_frame(inp, extra_columns=["query"], context=self)
        qids = [str(qid) for qid in inp["qid"]]
        found = self.searcher.batch_search(list(inp["query"]), qids, self.num_results)
        rankings = [found[qid] for qid in qids]
        hits = [hit for ranking in rankings for hit in ranking]
        columns = {
            "docno": pd.array([hit.docid for hit in hits], dtype=str),
            "score": np.array([hit.score for hit in hits], np.float64),
            "rank": np.array([rank for ranking in rankings for rank in range(len(ranking))], np.int64),
        }
        if self.text:
            texts = {docid: self.searcher.text(docid) for docid in {hit.docid for hit in hits}}
            columns["text"] = pd.array([texts[hit.docid] for hit in hits], dtype=str)
        rows = np.repeat(np.arange(len(inp)), np.array([len(ranking) for ranking in rankings], np.int64))
        return inp.iloc[rows].reset_index(drop=True).assign(**columns)

    def get_parameter(self, name: str) -> Any:
        return getattr(self.searcher.settings, name) if name in _SETTINGS else super().get_parameter(name)

    def set_parameter(self, name: str, value: Any) -> None:
        """For `pt.GridSearch`: a setting such as `lambda_` takes effect by opening the index again."""
        if name in ("num_results", "text"):
            setattr(self, name, value)
            return
        if name not in _SETTINGS:
            raise ValueError(f"{name!r} cannot be changed; only num_results, text and the settings of Searcher can")
        settings = self._settings | {name: value}
        searcher = self._open(**settings)
        self.close()
        self.searcher, self._settings = searcher, settings

    def close(self) -> None:
        self.searcher.close()

    def __hash__(self) -> int:
        return id(self)  # PyTerrier's is that of the repr, which changes with the model while a grid is keyed by it

    def __repr__(self) -> str:
        names = "+".join(self.searcher.shards.names)
        return f"clesearch({names}, {self.searcher.settings.model})"
