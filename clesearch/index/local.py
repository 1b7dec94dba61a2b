"""An index on this machine: Lucene for the terms, and faiss for the document vectors."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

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

        def prepare(query: WeightedQuery, depth: int) -> Callable[[], Found]:
            best = partial(with_whole_ties, lucene.prepare(query), depth, self.size)
            return lambda: Found(*best(), self.documents)

        return Engine(prepare)

    def text(self, docid: str) -> str:
        return self.lucene.text(self.documents.row_of[docid])

    def dense(self, space: Space, weighting: Weighting) -> DenseIndex:
        lexicon = self.lexicon(space)
        encode, dimension = weighting.encoder(self.vocabulary, lexicon), lexicon.vectors.shape[1]
        return self.part(
            space, weighting.name, DenseIndex, lambda new: write_dense(new, self.documents, encode, dimension)
        )

    def whitened(self, space: Space) -> DenseIndex:
        whitening = self.whitening(space)
        return self.part(
            space,
            "whitened",
            DenseIndex,
            lambda new: write_dense(new, self.documents, whitening.vectors, len(whitening.centre), compressed=True),
        )

    def close(self) -> None:
        if "lucene" in vars(self):
            self.lucene.close()
        super().close()
        forget(self, "documents", "vocabulary", "_parts")
