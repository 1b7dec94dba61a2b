"""The pipelines of `psq` and `hybrid`."""

from clesearch.search.nearness import Nearness
from clesearch.search.pipeline import Pipeline, Scorer, Setup
from clesearch.search.scoring.confidence import Judge
from clesearch.search.scoring.features import WordReader
from clesearch.search.scoring.hybrid import HybridScorer
from clesearch.search.sparse_only import EngineScores
from clesearch.search.translation.matcher import WordMatcher
from clesearch.search.translation.operands import Constrainer
from clesearch.search.translation.planner import WeightedPlanner
from clesearch.space.base import Space
from clesearch.support.pytorch import require_torch


def psq(setup: Setup) -> Pipeline:
    index = setup.index
    matcher, read = _matcher_and_reader(setup, setup.open_space())
    planner = WeightedPlanner(matcher, index.vocabulary, setup.settings.exact)
    constrain = Constrainer(matcher, index, setup.language)
    return Pipeline(planner, EngineScores(), index.analysis.field, None, Judge(read), constrain)


def hybrid(setup: Setup) -> Pipeline:
    """λ at 0 or 1 leaves one side out."""
    index, settings, space = setup.index, setup.settings, setup.open_space()
    matcher, read = _matcher_and_reader(setup, space)
    vectors = index.whitened(space) if settings.lambda_ < 1 else None
    whitening = index.whitening(space).matrix if vectors else None
    planner = WeightedPlanner(
        matcher, index.vocabulary, settings.exact, whitening, has_clauses=settings.lambda_ > 0, is_rescored=True
    )
    scorer: Scorer = HybridScorer(read, vectors, settings)
    if settings.rerank:
        require_torch("reranking")
        from clesearch.search.scoring.rerank import Reranker

        scorer = Reranker(scorer, settings.rerank)
    constrain = Constrainer(matcher, index, setup.language)
    return Pipeline(planner, scorer, index.analysis.field, vectors, Judge(read), constrain)


def _matcher_and_reader(setup: Setup, space: Space) -> tuple[WordMatcher, WordReader]:
    nearness = Nearness(setup.index, space, setup.language, "compounds" not in setup.settings.without)
    matcher = WordMatcher(setup.index, space, setup.language, nearness, setup.settings)
    return matcher, WordReader(setup.index.vocabulary, nearness)
