"""Each of the papers' models as a planner and a scorer."""

from collections.abc import Sequence

from clesearch.index.dense import Weighting
from clesearch.lucene.analysis import word_splitter
from clesearch.lucene.query import CONTENTS
from clesearch.search.papers.aggregate import Cosines, Summed
from clesearch.search.papers.ensemble import RankFusion
from clesearch.search.papers.queries import Queries
from clesearch.search.papers.translate import NearestWord, Translated, Translator, Untranslated
from clesearch.search.pipeline import Pipeline, Setup
from clesearch.search.plan import Edits, QueryPlan
from clesearch.search.sparse_only import EngineScores
from clesearch.space.base import Space
from clesearch.support.pytorch import require_torch


class PapersPlanner:
    def __init__(
        self, setup: Setup, space: Space | None, translator: Translator | None, summed: Summed | None = None
    ) -> None:
        self._language, self._split = setup.language, word_splitter(setup.language)
        self._space, self._translator, self._summed = space, translator, summed

    def __call__(self, texts: Sequence[str], edits: Edits) -> list[QueryPlan]:
        queries = Queries.of(texts, self._language, self._split, self._space)
        clauses = self._translator(queries) if self._translator else [()] * len(texts)
        if self._summed is None:
            return list(map(QueryPlan, texts, clauses))
        plans = []
        for text, weighted, words, vector in zip(texts, clauses, queries.words, self._summed(queries), strict=True):
            word_vectors = {word: queries.vectors[queries.row_of[word]] for word in words}
            plans.append(QueryPlan(text, weighted, vector if vector.any() else None, word_vectors=word_vectors))
        return plans


def lm_un(setup: Setup) -> Pipeline:
    return Pipeline(PapersPlanner(setup, None, Untranslated(setup.index)), EngineScores(), CONTENTS)


def mt_ir(setup: Setup) -> Pipeline:
    if setup.language == setup.index.language:
        return lm_un(setup)
    require_torch("mt-ir")
    from clesearch.search.papers.machine_translation import MachineTranslation

    translate = MachineTranslation(setup.language, setup.index.language, setup.settings.translator)
    return Pipeline(PapersPlanner(setup, None, Translated(setup.index, translate)), EngineScores(), CONTENTS)


def tbt_qt(setup: Setup) -> Pipeline:
    space = setup.open_space()
    return Pipeline(PapersPlanner(setup, space, _nearest_word(setup, space)), EngineScores(), CONTENTS)


def agg_add(setup: Setup) -> Pipeline:
    return _dense(setup, idf=False)


def agg_idf(setup: Setup) -> Pipeline:
    return _dense(setup, idf=True)


def ensemble(setup: Setup) -> Pipeline:
    """λ at 0 or 1 leaves one side out."""
    space, lambda_ = setup.open_space(), setup.settings.lambda_
    summed = _summed(setup, space, idf=True) if lambda_ < 1 else None
    planner = PapersPlanner(setup, space, _nearest_word(setup, space) if lambda_ > 0 else None, summed)
    scorer = RankFusion(lambda_, setup.index.size, Cosines(summed.lexicon) if summed else EngineScores())
    return Pipeline(planner, scorer, CONTENTS, summed.documents if summed else None)


def _dense(setup: Setup, idf: bool) -> Pipeline:
    space = setup.open_space()
    summed = _summed(setup, space, idf)
    return Pipeline(PapersPlanner(setup, space, None, summed), Cosines(summed.lexicon), CONTENTS, summed.documents)


def _summed(setup: Setup, space: Space, idf: bool) -> Summed:
    return Summed(setup.index, space, Weighting(idf, setup.settings.stored_lengths), setup.settings.query_idf)


def _nearest_word(setup: Setup, space: Space) -> NearestWord:
    return NearestWord(setup.index, space, setup.settings.candidates, setup.settings.nearest_by)
