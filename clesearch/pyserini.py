"""Searchers and a query encoder for Pyserini's `HybridSearcher` and `FaissSearcher`.

Importing this module starts pip's Java, unless a JVM is running, so that any part of Pyserini can be imported after it.
Pyserini's classes are matched by their methods and not subclassed, because importing them loads torch.
"""

import os
import unicodedata
from collections.abc import Callable, Sequence
from importlib.metadata import version
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import orjson

from clesearch.index.dense import DenseIndex
from clesearch.index.local import LocalIndex
from clesearch.lucene import jvm
from clesearch.search.hit import Hit
from clesearch.search.opening import open_rankers
from clesearch.search.places import place_of
from clesearch.search.ranker import Ranker
from clesearch.search.searcher import Searcher
from clesearch.search.settings import Settings
from clesearch.space.sources import SpaceSource, open_space
from clesearch.support.arrays import Floats
from clesearch.support.closable import Closable, forget
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import find_language

__all__ = ["AggIdfQueryEncoder", "DenseSearcher", "Document", "SearchResult", "SparseSearcher"]

jvm.start()
if version("pyserini").startswith(("1.", "2.0.")) and not os.environ.get("OPENAI_API_KEY"):
    os.environ["OPENAI_API_KEY"] = "unused"  # these releases make a client at import, which refuses to go without one


class Document:
    """As Pyserini's, except that `contents` and `raw` are there whichever of them the index stores."""

    def __init__(self, docid: str, contents: str, stored: dict[str, str]) -> None:
        raw = orjson.dumps({"id": docid, "contents": contents}).decode()
        self._fields = {"raw": raw} | stored | {"id": docid, "contents": contents}

    def docid(self) -> str:
        return self._fields["id"]

    id = docid

    def contents(self) -> str:
        return self._fields["contents"]

    def raw(self) -> str:
        return self._fields["raw"]

    def get(self, field: str) -> str | None:
        return self._fields.get(field)


class SearchResult:
    """Unlike `Hit` it can be changed, as code that re-ranks Pyserini's hits does."""

    def __init__(self, docid: str, score: float, load: Callable[[str], Document | None]) -> None:
        self.docid, self.score, self._load = docid, score, load

    @property
    def lucene_document(self) -> Document | None:
        return self._load(self.docid)

    def __repr__(self) -> str:
        return f"SearchResult(docid={self.docid!r}, score={self.score!r})"


class _LevelScore(float):
    """A score in a list of equal ones, for which 0 / 0 is 0.

    `HybridSearcher` normalises by (score - middle) / (max - min), and would otherwise fail on a query with one hit.
    """

    def __sub__(self, other: float) -> float:
        return _LevelScore(float(self) - other) if self == other else float(self) - other

    def __truediv__(self, other: float) -> float:
        return 0.0 if self == other == 0 else float(self) / other


class _Side(Closable):
    _MODEL: ClassVar[str]

    def __init__(self, index: AnyPath | Sequence[AnyPath], query_language: str, **settings: Any) -> None:
        self.searcher = Searcher(index, query_language, **{"model": self._MODEL, **settings})
        self.num_docs = self.searcher.num_docs

    def search(self, q: str, k: int = 10, threads: int | None = None) -> list[SearchResult]:
        """Fewer than k hits if fewer documents match. The setting `threads` decides, not this argument."""
        return self._results(self.searcher.search(q, k))

    def batch_search(
        self, queries: Sequence[str], qids: Sequence[str], k: int = 10, threads: int | None = None
    ) -> dict[str, list[SearchResult]]:
        return {qid: self._results(hits) for qid, hits in self.searcher.batch_search(queries, qids, k).items()}

    def doc(self, docid: str | int) -> Document | None:
        """None for an unknown id. As in Pyserini, an integer is a position in the index."""
        wanted = self._docid_at(int(docid)) if isinstance(docid, Integral) else unicodedata.normalize("NFC", str(docid))
        try:
            return None if wanted is None else Document(wanted, self.searcher.text(wanted), self._stored(wanted))
        except KeyError:
            return None

    def batch_doc(self, docids: Sequence[str], threads: int | None = None) -> dict[str, Document]:
        """Unknown ids are left out."""
        return {docid: document for docid in docids if (document := self.doc(docid))}

    def close(self) -> None:
        self.searcher.close()

    def _results(self, hits: Sequence[Hit]) -> list[SearchResult]:
        number = _LevelScore if hits and hits[0].score == hits[-1].score else float
        return [SearchResult(docid, number(score), self.doc) for docid, score in hits]

    def _local_indexes(self) -> list[tuple[str, LocalIndex]]:
        shards = self.searcher.shards.all
        return [(shard.prefix, shard.index) for shard in shards if isinstance(shard.index, LocalIndex)]

    def _docid_at(self, position: int) -> str | None:
        for prefix, index in self._local_indexes():
            if 0 <= position < index.size:
                return prefix + index.documents.docids[position]
            position -= index.size
        return None

    def _stored(self, docid: str) -> dict[str, str]:
        for prefix, index in self._local_indexes():
            if docid.startswith(prefix) and (row := index.documents.row_of.get(docid[len(prefix) :])) is not None:
                return index.lucene.fields(row)
        return {}


class SparseSearcher(_Side):
    """In the place of `LuceneSearcher`. It takes the arguments of `Searcher`, and the model is `psq` by default."""

    _MODEL = "psq"


class DenseSearcher(_Side):
    """In the place of `FaissSearcher`. It takes the arguments of `Searcher`, and the model is `agg-idf` by default."""

    _MODEL = "agg-idf"


class AggIdfQueryEncoder(Closable):
    """`FaissSearcher(encoder.index_dir, encoder)` gives the scores of the model `agg-idf`."""

    def __init__(
        self,
        index: AnyPath,
        query_language: str,
        *,
        space: SpaceSource = None,
        query_idf: bool = False,
        stored_lengths: bool = False,
    ) -> None:
        settings = Settings(model="agg-idf", query_idf=query_idf, stored_lengths=stored_lengths)
        language = find_language(query_language)
        opened = None if space is None else open_space(space)
        place = place_of(None)
        if len(shards := place.shards(index)) > 1:
            advice = f"name one of its shards, such as {shards[0]}, or use DenseSearcher"
            raise InputError(f"FaissSearcher reads one language, and this index has several; {advice}", index)
        [self._ranker] = open_rankers(place, shards[0], lambda found: Ranker(found, opened, language, settings)).rankers
        documents = self._ranker.pipeline.vectors
        assert isinstance(documents, DenseIndex)
        self._dimension, self._closed = documents.dimension, False
        self.index_dir = str(documents.folder)
        """The documents' vectors, built if need be. For a read-only index the folder lasts until `close`."""

    def encode(self, query: str) -> Floats:
        """A unit vector; all NaN if no word has a vector, so that faiss finds nothing. Zeros would match everything."""
        vector: Floats = self.encode_batch([query])[0]
        return vector

    def encode_batch(self, queries: Sequence[str]) -> Floats:
        if isinstance(queries, str) or not len(queries) or not all(isinstance(query, str) for query in queries):
            raise InputError("expected a list of one or more queries, each a string")
        if self._closed:
            raise ValueError("the encoder is closed")
        unknown = np.full(self._dimension, np.nan, np.float32)
        plans = self._ranker.plans(list(queries), {})
        return np.array([unknown if plan.vector is None else plan.vector for plan in plans])

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._ranker.close()
            forget(self, "_ranker")
