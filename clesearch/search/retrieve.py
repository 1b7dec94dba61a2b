"""From plans to candidates: the engine's hits, and the nearest document vectors."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from clesearch.documents.filters import Filter
from clesearch.index.documents import Documents
from clesearch.index.engine import NO_HITS, DocumentVectors, Engine, Found, Listed
from clesearch.index.store import Index
from clesearch.search.conditions import satisfied
from clesearch.search.copies import past_copies
from clesearch.search.plan import QueryPlan
from clesearch.search.settings import Settings

_MAX_HITS_IN_FLIGHT = 1 << 21
_READ_PER_SPARE = 10  # a few copies must not take a second search
_FEWEST_CHECKED = 100
"""Hits that meet the conditions, so that the first pages are chosen from the same candidates."""


class Candidates(NamedTuple):
    documents: Documents
    """What the rows refer to: the whole collection, or only the hits."""
    sparse: Listed
    dense: Listed
    depth: int
    """How many each side was asked for."""


class _Begun(NamedTuple):
    plan: QueryPlan
    depth: int
    sparse: Future[Found] | None
    dense: Listed


class Retriever:
    def __init__(
        self,
        engine: Engine,
        vectors: DocumentVectors | None,
        index: Index,
        most_read: Callable[[QueryPlan], int],
        settings: Settings,
        pool: ThreadPoolExecutor,
    ) -> None:
        self._engine, self._vectors, self._documents = engine, vectors, index.documents
        self._vocabulary, self._most_read, self._settings, self._pool = index.vocabulary, most_read, settings, pool

    def __call__(self, plans: Sequence[QueryPlan], depth: int, k: int) -> Iterator[Candidates]:
        """The pool only waits on the engine, a batch ahead. The rest needs the GIL, and is faster without rivals."""
        step = max(1, min(self._settings.batch_size, self._engine.batch_limit, _MAX_HITS_IN_FLIGHT // depth))
        ahead = self._begin(plans[:step], depth, k)
        for start in range(step, len(plans) + step, step):
            batch, ahead = ahead, self._begin(plans[start : start + step], depth, k)
            for begun in batch:
                yield self._finish(begun, min(max(k, _FEWEST_CHECKED), depth))

    def _begin(self, plans: Sequence[QueryPlan], depth: int, k: int) -> list[_Begun]:
        depths, sparse = [self._needed_depth(plan, depth, k) for plan in plans], []
        for plan, needed in zip(plans, depths, strict=True):
            sparse.append(self._pool.submit(self._prepare(plan, needed)) if plan.clauses else None)
        return list(map(_Begun, plans, depths, sparse, self._nearest(plans, depth)))

    def _needed_depth(self, plan: QueryPlan, depth: int, k: int) -> int:
        if not self._engine.sends_documents or plan.conditions:
            return depth
        read = self._most_read(plan)
        return min(max(k, read + read // _READ_PER_SPARE), depth)

    def _prepare(self, plan: QueryPlan, depth: int) -> Callable[[], Found]:
        return self._engine.prepare(plan.clauses, depth, plan.filters)

    def _nearest(self, plans: Sequence[QueryPlan], depth: int) -> list[Listed]:
        dense = [NO_HITS] * len(plans)
        if self._vectors is None:
            return dense
        places_by_filters: dict[tuple[Filter, ...], list[int]] = {}
        for place, plan in enumerate(plans):
            if plan.vector is not None:
                places_by_filters.setdefault(tuple(plan.filters), []).append(place)
        for filters, places in places_by_filters.items():
            vectors = np.array([plans[place].vector for place in places])
            nearest = self._vectors.nearest(vectors, depth, self._settings.exact, filters)
            for place, listed in zip(places, nearest, strict=True):
                dense[place] = listed
        return dense

    def _finish(self, begun: _Begun, wanted: int) -> Candidates:
        plan, depth = begun.plan, begun.depth

        def deeper_sparse(hits: int) -> Found:
            return self._prepare(plan, hits)()

        def deeper_dense(hits: int) -> Found:
            return Found(*self._nearest([plan], hits)[0], self._documents)

        sparse, dense = Found(*NO_HITS, self._documents), Found(*begun.dense, self._documents)
        if begun.sparse is not None:
            sparse = past_copies(begun.sparse.result(), depth, min(self._most_read(plan), depth), deeper_sparse)
        if plan.conditions:
            sparse = self._checked(plan, sparse, depth, wanted, deeper_sparse)
            # What has a required word, the engine has found.
            is_covered = any(clause.role == "required" for clause in plan.clauses)
            dense = self._checked(plan, dense, depth, 0 if is_covered else wanted, deeper_dense)
        return Candidates(sparse.documents, Listed(sparse.rows, sparse.scores), Listed(dense.rows, dense.scores), depth)

    def _checked(self, plan: QueryPlan, found: Found, depth: int, wanted: int, search: Callable[[int], Found]) -> Found:
        """Those that meet the conditions. `found` is deepened until so many are `wanted`, or there are no more."""
        while True:
            is_kept = satisfied(plan.conditions, found.documents, found.rows, self._vocabulary)
            if np.count_nonzero(is_kept) >= wanted or len(found.rows) < depth:
                return Found(found.rows[is_kept], found.scores[is_kept], found.documents)
            depth = 4 * len(found.rows)
            found = search(depth)
