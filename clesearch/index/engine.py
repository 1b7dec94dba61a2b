"""What search asks of the place where the documents are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from clesearch.documents.filters import Filter
from clesearch.index.documents import Documents
from clesearch.lucene.query import WeightedQuery
from clesearch.support.arrays import Floats, Ints


class Listed(NamedTuple):
    """Documents that one side has found, in no exact order."""

    rows: Ints
    scores: Floats


NO_HITS = Listed(np.empty(0, np.int64), np.empty(0, np.float32))


class Found(NamedTuple):
    rows: Ints
    scores: Floats
    documents: Documents
    """What the rows refer to: the whole collection, or only the hits."""


class Prepare(Protocol):
    def __call__(self, query: WeightedQuery, depth: int, filters: Sequence[Filter] = ()) -> Callable[[], Found]: ...


class Engine(NamedTuple):
    prepare: Prepare
    """Prepares the search for at least so many best matches that pass, which another thread may then run."""
    batch_limit: int = 1 << 30
    """How many searches may be under way at once."""
    sends_documents: bool = False
    """Whether each hit comes with all its words, so that none should be asked for that is neither read nor returned."""


class DocumentVectors(Protocol):
    def nearest(self, queries: Floats, depth: int, exact: bool, filters: Sequence[Filter] = ()) -> list[Listed]:
        """For each query, at least the `depth` nearest documents that pass; none if they cannot be searched."""

    def of(self, documents: Documents, rows: Ints) -> Floats:
        """Of length 1; zeros for a document without a vector."""
