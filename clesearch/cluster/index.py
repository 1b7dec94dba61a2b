"""An index whose documents are in a cluster. This machine holds the vocabulary and a sample."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from clesearch.cluster.packed import NEW_NUMBERS, unpacked
from clesearch.documents.details import restored
from clesearch.documents.document import Document
from clesearch.documents.filters import Filter
from clesearch.index.dense import DenseIndex, Weighting
from clesearch.index.documents import Documents
from clesearch.index.engine import NO_HITS, Engine, Found, Listed
from clesearch.index.field_values import FieldValues
from clesearch.index.numbering import known_words_numberer
from clesearch.index.store import Index
from clesearch.index.ties import with_whole_ties
from clesearch.index.whitening import Whitening
from clesearch.lucene.query import BM25, Dirichlet, WeightedQuery
from clesearch.opensearch import MAX_HITS, ClusterError
from clesearch.opensearch.builds import Build, checked_name, is_live, live_build, require_count
from clesearch.opensearch.connection import Connection, Incomplete, Json, Missing, whole
from clesearch.opensearch.files import cached_folder, damaged, download, forget_earlier
from clesearch.opensearch.scoring import FIELDS, PACKED, Scoring, passing
from clesearch.opensearch.statistics import TermStatistics
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints, load_mapped
from clesearch.support.closable import forget
from clesearch.support.errors import InputError
from clesearch.support.staging import build_once

T = TypeVar("T")

_BATCH = 16  # each search in flight holds the words of its hits

_PAGE = 500
FIELD_VALUES = "fields"
"""The folder with those of all documents; the corpus is only a sample."""


class _Stored(NamedTuple):
    docid: str
    text: str
    details: bytes


def _stored_in(hit: Json) -> _Stored:
    source = hit["_source"]
    return _Stored(source["id"], source["contents"], source.get("details", "").encode())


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
        self._connection, self.build = connection, build
        self.documents = self._load(self.folder / "corpus", Documents.load)
        self.field_values = self._load(self.folder / FIELD_VALUES, FieldValues)
        self.field_names = self.field_values.names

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
        fetched, documents_of = self._hit_reader()

        def read(hits: list[Json]) -> Found:
            scores = np.array([hit["_score"] or 0 for hit in hits], np.float32)
            return Found(np.arange(len(hits)), scores, documents_of(hits))

        def find(query: WeightedQuery, depth: int, filters: Sequence[Filter]) -> Found:
            last = read([])

            def fetch(size: int) -> tuple[Ints, Floats]:
                nonlocal last
                if body := scoring.search(query, size, filters):
                    last = self._search(body | fetched, read)
                return last.rows, last.scores

            rows, scores = with_whole_ties(fetch, depth, min(self.size, MAX_HITS))
            return Found(rows, scores, last.documents)

        def prepare(query: WeightedQuery, depth: int, filters: Sequence[Filter] = ()) -> Callable[[], Found]:
            return partial(find, query, depth, filters)

        return Engine(prepare, _BATCH, sends_documents=True)

    def _hit_reader(self) -> tuple[Json, Callable[[list[Json]], Documents]]:
        """What a search must fetch of each hit, and what makes documents of that."""
        if (self.folder / NEW_NUMBERS).exists():
            numbers = self._load(self.folder / NEW_NUMBERS, load_mapped)
            fetched = {"stored_fields": "_none_", "docvalue_fields": [PACKED]}
            return fetched, lambda hits: unpacked([hit["fields"][PACKED][0] for hit in hits], numbers, self.text)
        numberer = known_words_numberer(self.analysis, self.vocabulary)  # format 1 has only the texts

        def from_texts(hits: list[Json]) -> Documents:
            stored = list(map(_stored_in, hits))
            return numberer.documents([each.docid for each in stored], [each.text for each in stored])

        return {}, from_texts

    def text(self, docid: str) -> str:
        return self._fetch(docid).text

    def stored(self, docid: str) -> Document:
        hit = self._fetch(docid)
        return restored(hit.docid, hit.text, hit.details, self.language.code)

    def all_stored(self) -> Iterator[Document]:
        """In the order in which they were indexed. Their keys are their numbers."""
        for start in range(0, self.size, _PAGE):
            keys = list(map(str, range(start, min(start + _PAGE, self.size))))

            def attempt(client: Any, keys: list[str] = keys) -> list[_Stored]:
                found = client.mget(index=self.build.documents, body={"ids": keys})["docs"]
                if not all(each.get("found") for each in found):
                    raise Incomplete("some are missing")
                return [_stored_in(each) for each in found]

            for hit in self._connection.call("read the documents", attempt):
                yield restored(hit.docid, hit.text, hit.details, None)

    def count(self, filters: Sequence[Filter]) -> int:
        if not filters:
            return self.size
        body = {"size": 0, "track_total_hits": True, "query": {"bool": passing(filters)}}

        def attempt(client: Any) -> int:
            return int(whole(client.search(index=self.build.documents, body=body))["hits"]["total"]["value"])

        return self._connection.call("count the documents", attempt)

    def field_counts(self, filters: Sequence[Filter] = ()) -> dict[str, dict[str, int]]:
        totals = self.field_values.counts()
        if not filters or not totals:
            return totals
        values = [(name, value) for name, counts in totals.items() for value in counts]
        buckets = [{"bool": passing([Filter(name, "=", value)])} for name, value in values]
        body = {"size": 0, "query": {"bool": passing(filters)}, "aggs": {"values": {"filters": {"filters": buckets}}}}

        def attempt(client: Any) -> list[int]:
            answer = whole(client.search(index=self.build.documents, body=body))
            return [bucket["doc_count"] for bucket in answer["aggregations"]["values"]["buckets"]]

        found: dict[str, dict[str, int]] = {}
        counts = dict(zip(values, self._connection.call("count the fields' values", attempt), strict=True))
        for name, value in sorted(filter(counts.get, values), key=lambda key: -counts[key]):
            found.setdefault(name, {})[value] = counts[name, value]
        return found

    def _fetch(self, docid: str) -> _Stored:
        is_text, body = docid.encode(errors="ignore").decode() == docid, {"size": 1, "query": {"term": {"id": docid}}}
        if not is_text or not (found := self._search(body, lambda hits: list(map(_stored_in, hits)))):
            raise KeyError(docid)
        return found[0]

    def dense(self, space: Space, weighting: Weighting) -> DenseIndex:
        raise InputError("a cluster holds no document vectors to search", self.build.name)

    def whitened(self, space: Space) -> _VectorsOfHits:
        return _VectorsOfHits(self.whitening(space))

    def is_current(self) -> bool:
        return self._is_unfinished or is_live(self._connection, self.build)

    def _search(self, body: Json, read: Callable[[list[Json]], T]) -> T:
        build = self.build

        def attempt(client: Any) -> T:
            answer = whole(client.search(index=build.documents, body=body, allow_partial_search_results=False))
            return read(answer["hits"]["hits"])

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
