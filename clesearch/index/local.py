"""An index on this machine: Lucene for the terms, and faiss for the document vectors."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from clesearch.documents.document import Document
from clesearch.documents.filters import Filter
from clesearch.index.adopted import reopen_adopted
from clesearch.index.dense import DenseIndex, Weighting, write_dense
from clesearch.index.documents import Documents
from clesearch.index.engine import Engine, Found
from clesearch.index.store import MANIFEST, Index
from clesearch.index.ties import with_whole_ties
from clesearch.lucene.engine import LuceneEngine
from clesearch.lucene.jvm import java_errors_as
from clesearch.lucene.query import BM25, Dirichlet, WeightedQuery
from clesearch.lucene.reader import LuceneReader
from clesearch.space.base import Space
from clesearch.support.arrays import Flags
from clesearch.support.closable import forget
from clesearch.support.errors import AnyPath


class LocalIndex(Index):
    def __init__(self, folder: AnyPath, unfinished: dict[str, Any] | None = None) -> None:
        super().__init__(folder, unfinished)
        self.documents = self._load(self.folder / "corpus", lambda part: Documents.load(part, self._text))
        if not unfinished:
            self.require_whole()

    def require_whole(self) -> None:
        if not self.lucene.size == len(self.documents) == self.size:
            self.close()
            raise MANIFEST.damaged(self.folder, f"Lucene holds {self.lucene.size:,} documents, not {self.size:,}")

    def _text(self, row: int) -> str:
        return self.lucene.text(row)

    @cached_property
    def lucene(self) -> LuceneReader:
        if not (adopted := self.manifest.get("adopted")):
            with java_errors_as(lambda cause: MANIFEST.damaged(self.folder, cause)):
                return LuceneReader(self.folder / "lucene")
        return reopen_adopted(adopted, self.folder)

    def engine(self, similarity: Dirichlet | BM25, field: str) -> Engine:
        lucene = LuceneEngine(self.lucene, similarity, field)

        def prepare(query: WeightedQuery, depth: int, filters: Sequence[Filter] = ()) -> Callable[[], Found]:
            best = partial(with_whole_ties, lucene.prepare(query, filters), depth, self.size)
            return lambda: Found(*best(), self.documents)

        return Engine(prepare)

    def text(self, docid: str) -> str:
        return self.lucene.text(self.documents.row_of[docid])

    def stored(self, docid: str) -> Document:
        return self.documents.stored(self.documents.row_of[docid], self.language.code)

    def count(self, filters: Sequence[Filter]) -> int:
        return int(self._passing(tuple(filters)).sum()) if filters else self.size

    def field_counts(self, filters: Sequence[Filter] = ()) -> dict[str, dict[str, int]]:
        return self.field_values.counts(self._passing(tuple(filters)) if filters else None)

    @cached_property
    def _passing(self) -> Callable[[tuple[Filter, ...]], Flags]:
        """Remembered, since the topics of a run and the pages of a result share their filters."""
        return lru_cache(maxsize=8)(self.lucene.passing)

    def _load_dense(self, folder: Path) -> DenseIndex:
        return DenseIndex(folder, lambda filters: self._passing(tuple(filters)))

    def dense(self, space: Space, weighting: Weighting) -> DenseIndex:
        lexicon = self.lexicon(space)
        encode, dimension = weighting.encoder(self.vocabulary, lexicon), lexicon.vectors.shape[1]
        return self.part(
            space, weighting.name, self._load_dense, lambda new: write_dense(new, self.documents, encode, dimension)
        )

    def whitened(self, space: Space) -> DenseIndex:
        whitening = self.whitening(space)
        return self.part(
            space,
            "whitened",
            self._load_dense,
            lambda new: write_dense(new, self.documents, whitening.vectors, len(whitening.centre), compressed=True),
        )

    def close(self) -> None:
        if "lucene" in vars(self):
            self.lucene.close()
        super().close()
        forget(self, "documents", "vocabulary", "_parts", "_passing", "field_values")
