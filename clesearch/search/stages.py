"""The parts that a model's row and the settings call for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from clesearch.index.dense import Weighting
from clesearch.index.store import Index
from clesearch.lucene.query import WeightedQuery
from clesearch.search.aggregate import Aggregator, Summed, Whitened
from clesearch.search.matching import WordMatcher
from clesearch.search.models import MODELS, Settings
from clesearch.search.queries import Queries
from clesearch.search.rescore import Rescorer
from clesearch.search.translate import NearestWord, Translated, Translator, Untranslated, Weighted
from clesearch.space.base import Space
from clesearch.text.languages import Language

if TYPE_CHECKING:
    from clesearch.search.rerank import Reranker


class Stages:
    """A stage is None where the model has no such thing, or λ gives it no weight."""

    def __init__(self, index: Index, space: Space | None, language: Language, settings: Settings) -> None:
        self._index, self._language, self._settings = index, language, settings
        self._model = model = MODELS[settings.model]
        # Not cached properties: before Python 3.12, all objects take turns at one, and a matcher can take minutes.
        self._space = None if space is None else self._require_languages(space)
        self._matcher: WordMatcher | None = None
        self.aggregator = None if model.fusion and settings.lambda_ == 1 else self._aggregator()
        self.translator = None if model.fusion and settings.lambda_ == 0 else self._translator()
        is_rescored = model.fusion == "scores" and "alignment" not in settings.without
        self.rescorer = Rescorer(index, self.matcher, settings.without) if is_rescored else None
        self.reranker: Reranker | None = None
        if settings.rerank:
            from clesearch.search import rerank

            self.reranker = rerank.Reranker(settings.rerank)

    @property
    def space(self) -> Space:
        if self._space is None:
            self._space = self._require_languages(self._index.indexed_space())
        return self._space

    def weighted(self, queries: Queries) -> Sequence[WeightedQuery]:
        """Translated once, however many hits are then explained."""
        if self not in queries.weighted:
            queries.weighted[self] = self.translator(queries) if self.translator else [()] * len(queries)
        return queries.weighted[self]

    @property
    def matcher(self) -> WordMatcher:
        if self._matcher is None:
            self._matcher = WordMatcher(self._index, self.space, self._language, self._settings)
        return self._matcher

    def _require_languages(self, space: Space) -> Space:
        space.require(self._index.language)
        space.require(self._language)
        return space

    def _translator(self) -> Translator | None:
        index = self._index
        match self._model.translator:
            case None:
                return None
            case "weighted":
                return Weighted(index, self.matcher, self._settings.exact)
            case "nearest":
                return NearestWord(index, self.space, self._settings.candidates, self._settings.nearest_by)
            case "machine" if self._language != index.language:
                from clesearch.search.machine_translation import MachineTranslation

                return Translated(index, MachineTranslation(self._language, index.language, self._settings.translator))
        return Untranslated(index)

    def _aggregator(self) -> Aggregator | None:
        if self._model.aggregation is None:
            return None
        if self._model.aggregation == "whitened":
            return Whitened(self._index, self.space, self.matcher)
        weighting = Weighting(idf=self._model.aggregation == "idf", stored_lengths=self._settings.stored_lengths)
        return Summed(self._index, self.space, weighting, self._settings.query_idf)
