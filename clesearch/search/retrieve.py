"""From plans to candidates: the engine's hits, and the nearest document vectors."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.engine import NO_HITS, DocumentVectors, Engine, Found, Listed
from clesearch.search.copies import past_copies
from clesearch.search.plan import QueryPlan
from clesearch.search.settings import Settings

_MAX_HITS_IN_FLIGHT = 1 << 21


class Candidates(NamedTuple):
    documents: Documents
    """What the rows refer to: the whole collection, or only the hits."""
    sparse: Listed
    dense: Listed
    depth: int
    """How many each side was asked for."""


class _Begun(NamedTuple):
    plan: QueryPlan
    sparse: Future[Found] | None
    dense: Listed


class Retriever:
    def __init__(
        self, engine: Engine, vectors: DocumentVectors | None, documents: Documents, different: int, settings: Settings
    ) -> None:
        self._engine, self._vectors, self._documents = engine, vectors, documents
        self._different, self._settings = different, settings
        self._pool = ThreadPoolExecutor(settings.threads)

    def __call__(self, plans: Sequence[QueryPlan], depth: int) -> Iterator[Candidates]:
        """The pool only waits on the engine, a batch ahead. The rest needs the GIL, and is faster without rivals."""
        step = max(1, min(self._settings.batch_size, self._engine.batch_limit, _MAX_HITS_IN_FLIGHT // depth))
        ahead = self._begin(plans[:step], depth)
        for start in range(step, len(plans) + step, step):
            batch, ahead = ahead, self._begin(plans[start : start + step], depth)
            for begun in batch:
                yield self._finish(begun, depth)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _begin(self, plans: Sequence[QueryPlan], depth: int) -> list[_Begun]:
        sparse = [
            self._pool.submit(self._engine.prepare(plan.clauses, depth)) if plan.clauses else None for plan in plans
        ]
        dense = [NO_HITS] * len(plans)
        vectors = {place: plan.vector for place, plan in enumerate(plans) if plan.vector is not None}
        if self._vectors is not None and vectors:
            nearest = self._vectors.nearest(np.array(list(vectors.values())), depth, self._settings.exact)
            for place, listed in zip(vectors, nearest, strict=True):
                dense[place] = listed
        return list(map(_Begun, plans, sparse, dense))

    def _finish(self, begun: _Begun, depth: int) -> Candidates:
        if begun.sparse is None:
            return Candidates(self._documents, NO_HITS, begun.dense, depth)

        def deeper(hits: int) -> Found:
            return self._engine.prepare(begun.plan.clauses, hits)()

        found = past_copies(begun.sparse.result(), depth, min(self._different, depth), deeper)
        return Candidates(found.documents, Listed(found.rows, found.scores), begun.dense, depth)
