"""Running a model on one index: plan, retrieve, score."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from clesearch.index.store import Index
from clesearch.lucene.query import BM25, Dirichlet
from clesearch.search.models import MODELS
from clesearch.search.operators import BadQuery, Operand
from clesearch.search.pipeline import Pipeline, Setup
from clesearch.search.plan import Edits, QueryPlan
from clesearch.search.ranking import Ranking
from clesearch.search.retrieve import Candidates, Retriever
from clesearch.search.settings import Settings
from clesearch.space.base import Space
from clesearch.support.threads import one_thread_per_product
from clesearch.text.languages import Language


class Ranker:
    def __init__(
        self,
        index: Index,
        space: Space | None,
        language: Language,
        settings: Settings,
        pool: ThreadPoolExecutor | None = None,
    ) -> None:
        """`pool` waits on the engine. It may be shared with rankers that are closed together with this one."""
        self._pool = pool or ThreadPoolExecutor(settings.threads)
        self.index, self._settings, self._model = index, settings, MODELS[settings.model]
        self.setup = setup = Setup(index, language, settings, space)
        if space is not None:  # even a model that needs none refuses the wrong one
            setup.open_space()
        self.pipeline: Pipeline = self._model.load()(setup)
        similarity = BM25(settings.k1, settings.b) if settings.scores_by == "bm25" else Dirichlet(settings.mu)
        engine, scorer = index.engine(similarity, self.pipeline.field), self.pipeline.scorer
        self._retrieve = Retriever(engine, self.pipeline.vectors, index, scorer.most_read, settings, self._pool)

    def plans(self, texts: Sequence[str], edits: Edits) -> list[QueryPlan]:
        with one_thread_per_product():  # BLAS's own threads would go on spinning on the core that the engine needs
            return self.pipeline.planner(texts, edits)

    def constrained(self, plan: QueryPlan, operands: Sequence[Operand], edits: Edits) -> QueryPlan:
        if not operands:
            return plan
        if self.pipeline.constrain is None:
            advice = "leave out the quotation marks, + and -"
            raise BadQuery(f"only hybrid and psq take operators, not {self._settings.model}; {advice}")
        return self.pipeline.constrain(plan, operands, edits)

    def candidates(self, plans: Sequence[QueryPlan], k: int) -> Iterator[Candidates]:
        return self._retrieve(plans, self._depth(k), k)

    def rank(self, plans: Sequence[QueryPlan], k: int, judged: bool = True) -> Iterator[Ranking]:
        """Each plan's best k, in order. Unless `judged`, they get no offset, and so no confidence."""
        judge = self.pipeline.judge if judged else None
        for plan, candidates in zip(plans, self.candidates(plans, k), strict=True):
            with one_thread_per_product():
                ranking = self.pipeline.scorer(plan, candidates).best(k)
            yield replace(ranking, offset=judge.offset(plan, ranking)) if judge else ranking

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self.index.close()

    def _depth(self, k: int) -> int:
        if self._model.depth is None:
            return min(k, self.index.size)
        if self._settings.depth == "all":
            return self.index.size
        return min(max(self._settings.depth or self._model.depth, k), self.index.size)
