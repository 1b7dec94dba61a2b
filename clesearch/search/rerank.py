"""A sentence encoder over the best few hits. Importing this module loads torch."""

from collections.abc import Sequence

import numpy as np

from clesearch.arrays import Floats, Ints, unit
from clesearch.search.queries import Queries
from clesearch.search.ranking import Ranked
from clesearch.search.rescore import sentence_share, typical_length
from clesearch.space import DEFAULT_ENCODER
from clesearch.space.encoder import Encoder
from clesearch.space.hub import default_prompt, model_folder
from clesearch.text.words import normalise

_MAX_TOKENS = 128
_MAX_CHARACTERS = 4_000  # more than those tokens can cover
_SENTENCE_WORDS = 15
# For documents, and for sentences, which cost a quarter as much and gain more.
_HITS = 5, 20
_LEAD = 0.125, 1.0  # a hit further behind the first seldom overtakes it
_WEIGHT = 0.25, 4.0
# Where no sentence among them is a paraphrase of the query, the words have misled, and the encoder gets more say.
_PARAPHRASE = 0.8
_HITS_IN_DOUBT, _WEIGHT_IN_DOUBT = 100, 10.0


class Reranker:
    """Adds the cosine of query and document to the hits that could still come first.

    It weighs more where the documents are sentences, or like the query in length: encoders are trained on paraphrases.
    """

    def __init__(self, model: str | bool) -> None:
        folder = model_folder(model if isinstance(model, str) else DEFAULT_ENCODER)
        self._encoder = Encoder(folder, default_prompt(folder))

    def __call__(self, queries: Queries, places: Sequence[int], rankings: Sequence[Ranked]) -> list[Ranked]:
        """`rankings` are sorted, and belong to the queries at `places`."""
        ranking_of = dict(zip(places, rankings, strict=True))
        contenders: dict[int, Ints] = {}
        weights: dict[int, float] = {}
        of_sentences: set[int] = set()
        for place, (ranking, documents, _) in ranking_of.items():
            if len(ranking.rows) > 1:
                typical = typical_length(documents, ranking.rows)
                share = 1 if typical <= _SENTENCE_WORDS else sentence_share(len(queries.words[place]), typical)
                hits, lead, weights[place] = (low + share * (high - low) for low, high in (_HITS, _LEAD, _WEIGHT))
                rows = ranking.first(round(hits))[: np.count_nonzero(ranking.scores >= ranking.scores[0] - lead)]
                contenders |= {place: rows} if len(rows) > 1 else {}
                of_sentences |= {place} if typical <= _SENTENCE_WORDS else set()
        cosines = self._cosines(queries, ranking_of, contenders)
        in_doubt = [place for place in cosines if place in of_sentences and cosines[place].max() < _PARAPHRASE]
        cosines |= self._cosines(
            queries, ranking_of, {place: ranking_of[place].ranking.first(_HITS_IN_DOUBT) for place in in_doubt}
        )
        weights |= dict.fromkeys(in_doubt, _WEIGHT_IN_DOUBT)
        for place, values in cosines.items():
            ranking_of[place] = ranking_of[place].with_bonus("rerank", weights[place] * (values - values.min()))
        return list(ranking_of.values())

    def _cosines(self, queries: Queries, ranking_of: dict[int, Ranked], rows_of: dict[int, Ints]) -> dict[int, Floats]:
        texts = {
            place: [normalise(queries.texts[place]), *map(ranking_of[place].documents.text, rows.tolist())]
            for place, rows in rows_of.items()
        }
        texts = {place: [text[:_MAX_CHARACTERS] for text in group] for place, group in texts.items()}
        vector_of = self._encode([text for group in texts.values() for text in group])
        return {
            place: np.vecdot(np.array([vector_of[text] for text in documents]), vector_of[query])
            for place, (query, *documents) in texts.items()
        }

    def _encode(self, texts: list[str]) -> dict[str, Floats]:
        batches = self._encoder.encode(list(dict.fromkeys(texts)), _MAX_TOKENS, _MAX_TOKENS) if texts else ()
        return {text: vector for batch, vectors in batches for text, vector in zip(batch, unit(vectors), strict=True)}
