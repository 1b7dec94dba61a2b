"""The pipelines of `psq` and `hybrid`."""

from clesearch.search.pipeline import Pipeline, Scorer, Setup
from clesearch.search.scoring.hybrid import HybridScorer
from clesearch.search.sparse_only import EngineScores
from clesearch.search.translation.matching import WordMatcher
from clesearch.search.translation.planner import WeightedPlanner


def psq(setup: Setup) -> Pipeline:
    index, settings = setup.index, setup.settings
    matcher = WordMatcher(index, setup.open_space(), setup.language, settings)
    return Pipeline(WeightedPlanner(matcher, index.vocabulary, settings.exact), EngineScores(), index.analysis.field)


def hybrid(setup: Setup) -> Pipeline:
    """λ at 0 or 1 leaves one side out."""
    index, settings, space = setup.index, setup.settings, setup.open_space()
    matcher = WordMatcher(index, space, setup.language, settings)
    vectors = index.whitened(space) if settings.lambda_ < 1 else None
    whitening = index.whitening(space).matrix if vectors else None
    planner = WeightedPlanner(matcher, index.vocabulary, settings.exact, whitening, has_clauses=settings.lambda_ > 0)
    scorer: Scorer = HybridScorer(index, matcher, vectors, settings)
    if settings.rerank:
        from clesearch.search.scoring.rerank import Reranker

        scorer = Reranker(scorer, settings.rerank)
    return Pipeline(planner, scorer, index.analysis.field, vectors)
