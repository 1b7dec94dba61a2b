"""Running a model: translate and aggregate a batch of queries, search both engines, fuse, and score the best again."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, pairwise, starmap

import numpy as np

from clesearch.arrays import Floats, Ints
from clesearch.index.documents import Documents
from clesearch.index.store import Found, Index
from clesearch.index.ties import padded, with_whole_ties
from clesearch.lucene.query import BM25, CONTENTS, Dirichlet
from clesearch.search.aggregate import Whitened
from clesearch.search.copies import past_copies
from clesearch.search.fuse import fuse_ranks, fuse_scores
from clesearch.search.matching import known_share
from clesearch.search.merge import offset_of
from clesearch.search.models import MODELS, Settings
from clesearch.search.queries import Queries
from clesearch.search.ranking import NOTHING, Ranked, Ranking
from clesearch.search.rescore import RESCORED
from clesearch.search.stages import Stages
from clesearch.space.base import Space
from clesearch.text.languages import Language
from clesearch.threads import one_thread_per_product

_MAX_HITS_IN_FLIGHT = 1 << 21


class Ranker:
    def __init__(self, index: Index, space: Space | None, language: Language, settings: Settings) -> None:
        self.index = index
        self._settings = settings
        self._model = MODELS[settings.model]
        is_bm25 = (settings.similarity or self._model.similarity) == "bm25"
        field = index.analysis.field if self._model.translator == "weighted" else CONTENTS
        self._engine = index.engine(BM25(settings.k1, settings.b) if is_bm25 else Dirichlet(settings.mu), field)
        self.stages = Stages(index, space, language, settings)
        self._pool = ThreadPoolExecutor(settings.threads)

    def rank(self, queries: Queries, k: int) -> Iterator[Ranked]:
        """Each query's best k, in order."""
        settings, stages, size = self._settings, self.stages, self.index.size
        depth = k
        if self._model.fusion:
            depth = size if settings.depth == "all" else max(settings.depth or self._model.depth, k)
        depth = min(depth, size)
        rescored = min(depth, RESCORED)
        weighted = stages.weighted(queries)
        vectors = stages.aggregator(queries) if stages.aggregator else np.empty((len(queries), 0), np.float32)

        def begin(places: range) -> list[tuple[int, Future[Found] | None, Ranking]]:
            sparse = [
                self._pool.submit(self._engine(weighted[place], depth)) if weighted[place] else None for place in places
            ]
            return list(zip(places, sparse, self._search_dense(vectors[places], depth), strict=True))

        def finish(place: int, searching: Future[Found] | None, dense: Ranking) -> Ranked:
            found = searching.result() if searching else Found(NOTHING.rows, NOTHING.scores, self.index.documents)
            if stages.rescorer:
                found = past_copies(found, depth, rescored, lambda deeper: self._engine(weighted[place], deeper)())
            rows, scores, documents = found
            ranked = self._fuse(queries, place, Ranking(rows, scores), dense, documents, vectors[place], depth)
            if stages.rescorer:
                ranked = stages.rescorer(queries, place, ranked.best(len(ranked.ranking.rows) or 1), rescored)
            return ranked.best(depth if stages.reranker else k)

        # The pool only waits on the engine, a batch ahead. The rest needs the GIL, and is faster without rivals for it.
        step = max(1, min(settings.batch_size, _MAX_HITS_IN_FLIGHT // depth))
        batches = [range(start, min(start + step, len(queries))) for start in range(0, len(queries), step)]
        for places, (begun, _) in zip(batches, pairwise(chain(map(begin, batches), [[]])), strict=True):
            with one_thread_per_product():
                rankings = list(starmap(finish, begun))
            if stages.reranker:
                rankings = [ranked.best(k) for ranked in stages.reranker(queries, places, rankings)]
            yield from rankings

    def _fuse(
        self,
        queries: Queries,
        place: int,
        sparse: Ranking,
        dense: Ranking,
        documents: Documents,
        vector: Floats,
        depth: int,
    ) -> Ranked:
        lambda_, aggregator = self._settings.lambda_, self.stages.aggregator
        if self._model.fusion == "ranks":
            return Ranked(fuse_ranks(sparse, dense, lambda_, self.index.size), documents)
        if self._model.fusion == "scores":
            cosines: Callable[[Ints], Floats] | None = None
            if aggregator and aggregator.documents and len(dense.rows):
                cosines = partial(aggregator.documents.cosines, vector)
            elif isinstance(aggregator, Whitened) and not aggregator.documents and len(sparse.rows) and vector.any():
                of_hits = aggregator.whitening.vectors(documents) @ vector
                dense, cosines = Ranking(sparse.rows, of_hits[sparse.rows]), of_hits.__getitem__
            words = self.stages.matcher(queries)[place]
            fused = fuse_scores(sparse, dense, cosines, lambda_, known_share(words), is_cut=len(sparse.rows) >= depth)
            return Ranked(fused, documents, offset_of(words, sparse, dense, lambda_))
        side, ranking = ("sparse", sparse) if self.stages.translator else ("dense", dense)
        return Ranked(Ranking.of_parts(ranking.rows, {side: ranking.scores}), documents)

    def _search_dense(self, vectors: Floats, depth: int) -> list[Ranking]:
        rankings = [NOTHING] * len(vectors)
        known = np.flatnonzero(vectors.any(axis=1))
        documents = self.stages.aggregator.documents if self.stages.aggregator else None
        if documents is None or not len(known) or not documents.size:
            return rankings

        def search_one(place: int, deeper: int) -> tuple[Ints, Floats]:
            rows, scores = documents.search(vectors[place : place + 1], deeper, self._settings.exact)
            return rows[0], scores[0]

        for place, rows, scores in zip(
            known.tolist(), *documents.search(vectors[known], padded(depth), self._settings.exact), strict=True
        ):
            rankings[place] = Ranking(
                *with_whole_ties(partial(search_one, place), depth, documents.size, (rows, scores))
            )
        return rankings

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self.index.close()
