"""A sentence encoder over the best few hits. Importing this module loads torch."""

from collections.abc import Mapping

import numpy as np

from clesearch.search.pipeline import Scorer
from clesearch.search.plan import QueryPlan
from clesearch.search.ranking import Ranking, with_ties
from clesearch.search.retrieve import Candidates
from clesearch.search.scoring.weights import kind_of_search
from clesearch.space import MINILM
from clesearch.space.encoder import Encoder
from clesearch.space.hub import default_prompt, model_folder
from clesearch.support.arrays import Floats, Ints, unit
from clesearch.text.words import normalise

_MAX_TOKENS = 128
_MAX_CHARACTERS = 4_000  # more than those tokens can cover
_SENTENCE_WORDS = 30
# For documents, and for sentences, which cost a quarter as much and gain more.
_HITS = 5, 20
_LEAD = 1.5, 8.0  # a hit further behind the first seldom overtakes it
_WEIGHT = 4.0, 40.0
# Where no sentence among them is a paraphrase of the query, the words have misled, and the encoder gets more say.
_PARAPHRASE = 0.7
_HITS_IN_DOUBT, _WEIGHT_IN_DOUBT = 100, 60.0


class Reranker:
    """Adds the cosine of query and document to the hits that could still come first.

    It weighs more where the documents are sentences, or like the query in length: encoders are trained on paraphrases.
    """

    def __init__(self, scorer: Scorer, model: str | bool) -> None:
        folder = model_folder(model if isinstance(model, str) else MINILM)
        self._scorer, self._encoder = scorer, Encoder(folder, default_prompt(folder))

    def __call__(self, plan: QueryPlan, candidates: Candidates) -> Ranking:
        ranking = self._scorer(plan, candidates).best()
        if len(ranking.rows) < 2:
            return ranking
        typical = max(float(np.median(ranking.documents.sizes(ranking.rows[:_HITS_IN_DOUBT]))), 1)
        of_sentences = typical <= _SENTENCE_WORDS
        share = 1 if of_sentences else float(kind_of_search(plan, typical)[-1])
        hits, lead, weight = (low + share * (high - low) for low, high in (_HITS, _LEAD, _WEIGHT))
        scores = ranking.scores
        count = min(with_ties(scores, round(hits)), int(np.count_nonzero(scores >= scores[0] - lead)))
        if count < 2:
            return ranking
        cosines = self._cosines(plan, ranking, count)
        if of_sentences and cosines.max() < _PARAPHRASE:
            cosines, weight = self._cosines(plan, ranking, with_ties(scores, _HITS_IN_DOUBT)), _WEIGHT_IN_DOUBT
        return ranking.with_bonus("rerank", weight * (cosines - cosines.min()))

    def most_read(self, plan: QueryPlan) -> int:
        return self._scorer.most_read(plan)

    def similarities(self, plan: QueryPlan, words: Ints) -> Mapping[str, Floats]:
        return self._scorer.similarities(plan, words)

    def _cosines(self, plan: QueryPlan, ranking: Ranking, count: int) -> Floats:
        whole = [normalise(plan.text), *map(ranking.documents.text, ranking.rows[:count].tolist())]
        query, *documents = texts = [text[:_MAX_CHARACTERS] for text in whole]
        vector_of: dict[str, Floats] = {}
        for batch, vectors in self._encoder.encode(list(dict.fromkeys(texts)), _MAX_TOKENS, batch_tokens=1):
            vector_of.update(zip(batch, unit(vectors), strict=True))
        cosines: Floats = np.vecdot(np.array([vector_of[text] for text in documents]), vector_of[query])
        return cosines
