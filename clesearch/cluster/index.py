"""An index whose documents are in a cluster. This machine holds the vocabulary and a sample."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from clesearch.documents.document import Document
from clesearch.documents.filters import Filter
from clesearch.index.counting import known_words_numberer
from clesearch.index.dense import DenseIndex, Weighting
from clesearch.index.documents import Documents
from clesearch.index.engine import NO_HITS, Engine, Found, Listed
from clesearch.index.store import Index
from clesearch.index.ties import with_whole_ties
from clesearch.index.whitening import Whitening
from clesearch.lucene.query import BM25, Dirichlet, WeightedQuery
from clesearch.opensearch import MAX_HITS, ClusterError
from clesearch.opensearch.builds import Build, checked_name, is_live, live_build, require_count
from clesearch.opensearch.connection import Connection, Json, Missing, whole
from clesearch.opensearch.files import cached_folder, damaged, download, forget_earlier
from clesearch.opensearch.scoring import FIELDS, Scoring
from clesearch.opensearch.statistics import TermStatistics
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints
from clesearch.support.closable import forget
from clesearch.support.errors import InputError
from clesearch.support.staging import build_once

_BATCH = 16  # each search in flight holds the texts of its hits


class _Hit(NamedTuple):
    docid: str
    text: str
    score: float


class _VectorsOfHits:
    """A cluster holds no vectors, so those of its hits are worked out from their words."""

    def __init__(self, whitening: Whitening) -> None:
        self._whitening = whitening

    def nearest(self, queries: Floats, depth: int, exact: bool, filters: Sequence[Filter] = ()) -> list[Listed]:
        return [NO_HITS] * len(queries)

    def of(self, documents: Documents, rows: Ints) -> Floats:
        return self._whitening.vectors(documents.select(rows))


class ClusterIndex(Index):
    """One build, never whatever the alias has come to mean: another's documents would not fit this vocabulary."""

    def __init__(self, folder: Path, connection: Connection, build: Build, unfinished: Json | None = None) -> None:
        super().__init__(folder, unfinished)
        if self.manifest["build"] != build.id:
            raise damaged(build, "its files are those of another build")
        self._connection, self._cluster_build = connection, build
        self.documents = self._load(self.folder / "corpus", Documents.load)

    @classmethod
    def open(cls, cluster: str, name: object) -> Self:
        name, connection = checked_name(name), Connection(cluster)
        try:
            build = live_build(connection, name)
            index = cls(build_once(cached_folder(build), partial(download, connection, build)), connection, build)
            require_count(connection, build.documents, index.size)
            forget_earlier(build)
            return index
        except BaseException:
            connection.close()
            raise

    def engine(self, similarity: Dirichlet | BM25, field: str) -> Engine:
        scoring = Scoring(self._load(self.folder / FIELDS[field].terms, TermStatistics), similarity, field)
        numberer = known_words_numberer(self.analysis, self.vocabulary)

        def find(query: WeightedQuery, depth: int) -> Found:
            hits: list[_Hit] = []

            def fetch(size: int) -> tuple[Ints, Floats]:
                hits[:] = self._search(body) if (body := scoring.search(query, size)) else []
                return np.arange(len(hits)), np.array([hit.score for hit in hits], np.float32)

            rows, scores = with_whole_ties(fetch, depth, min(self.size, MAX_HITS))
            kept = [hits[row] for row in rows.tolist()]
            documents = numberer.documents([hit.docid for hit in kept], [hit.text for hit in kept])
            return Found(np.arange(len(kept)), scores, documents)

        def prepare(query: WeightedQuery, depth: int, filters: Sequence[Filter] = ()) -> Callable[[], Found]:
            if filters:
                raise InputError("a cluster holds no fields to filter by", self._cluster_build.name)
            return partial(find, query, depth)

        return Engine(prepare, _BATCH)

    def text(self, docid: str) -> str:
        is_text = docid.encode(errors="ignore").decode() == docid
        if not is_text or not (hits := self._search({"size": 1, "query": {"term": {"id": docid}}})):
            raise KeyError(docid)
        return hits[0].text

    def stored(self, docid: str) -> Document:
        return Document(docid, self.text(docid), language=self.language.code)

    def field_counts(self, filters: Sequence[Filter] = ()) -> dict[str, dict[str, int]]:
        return {}

    def dense(self, space: Space, weighting: Weighting) -> DenseIndex:
        raise InputError("a cluster holds no document vectors to search", self._cluster_build.name)

    def whitened(self, space: Space) -> _VectorsOfHits:
        return _VectorsOfHits(self.whitening(space))

    def is_current(self) -> bool:
        return self._is_unfinished or is_live(self._connection, self._cluster_build)

    def _search(self, body: Json) -> list[_Hit]:
        build = self._cluster_build

        def attempt(client: Any) -> list[_Hit]:
            hits = whole(client.search(index=build.documents, body=body, allow_partial_search_results=False))["hits"]
            return [_Hit(hit["_source"]["id"], hit["_source"]["contents"], hit["_score"]) for hit in hits["hits"]]

        try:
            return self._connection.call(f"search {build.name}", attempt)
        except Missing:
            if self.is_current():
                raise
            raise ClusterError(f"{build.name}: was rebuilt or deleted after it was opened; search again") from None

    def close(self) -> None:
        self._connection.close()
        super().close()
        forget(self, "documents", "vocabulary", "_parts")
