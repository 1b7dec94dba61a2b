"""Scoring weighted queries with Lucene."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import orjson

from clesearch.documents.filters import Filter
from clesearch.lucene.analysis import configure
from clesearch.lucene.filters import filter_query
from clesearch.lucene.jvm import JAVA_LOCK, bind, has_lucene_9, java, lucene
from clesearch.lucene.query import BM25, Clause, Dirichlet, WeightedQuery
from clesearch.lucene.reader import LuceneReader
from clesearch.support.arrays import Floats, Ints

_SEARCH = "(Lorg/apache/lucene/search/Query;Lorg/apache/lucene/search/CollectorManager;)Ljava/lang/Object;"
_LARGEST_INT = 2**31 - 1


class LuceneEngine:
    """A plain `IndexSearcher`: Anserini's rounds the scores, and loads every hit's stored fields."""

    def __init__(self, reader: LuceneReader, similarity: Dirichlet | BM25, field: str) -> None:
        with JAVA_LOCK:
            searcher = reader.new_searcher()
            name = "BM25Similarity" if isinstance(similarity, BM25) else "LMDirichletSimilarity"
            searcher.setSimilarity(lucene(f"search.similarities.{name}")(*map(float, similarity)))
            occur = lucene("search.BooleanClause$Occur")
            self._should, self._must, self._filter, self._must_not = (
                occur.SHOULD,
                occur.MUST,
                occur.FILTER,
                occur.MUST_NOT,
            )
            self._to_json = _json_writer()
        self._search = bind(searcher, "org.apache.lucene.search.IndexSearcher", "search", _SEARCH)
        self._rows_of = reader.rows_of
        self._word_query = lru_cache(maxsize=1 << 16)(partial(_word_query, field))

    def prepare(self, query: WeightedQuery, filters: Sequence[Filter] = ()) -> Callable[[int], tuple[Ints, Floats]]:
        """A function from a depth to the rows and scores of that many best documents, best first."""
        with JAVA_LOCK:
            built = self._restricted(self._scoring(query), query, filters)

        def best(depth: int) -> tuple[Ints, Floats]:
            # Reading hits one by one through pyjnius takes ten times as long as finding them.
            hits = orjson.loads(self._to_json(self._search(built, _collector(depth))))["scoreDocs"]
            if not hits:
                return np.empty(0, np.int64), np.empty(0, np.float32)
            scores, numbers, _ = zip(*hits, strict=True)
            return self._rows_of(np.array(numbers, np.int64)), np.array(scores, np.float32)

        return best

    def _scoring(self, query: WeightedQuery) -> Any:
        builder = lucene("search.BooleanQuery$Builder")()
        for clause in query:
            if clause.terms and clause.role != "excluded":
                builder.add(self._clause_query(clause), self._should)
        return builder.build()

    def _restricted(self, scoring: Any, query: WeightedQuery, filters: Sequence[Filter]) -> Any:
        """Restrictions stand outside the query that scores, so the hits that remain keep their scores to the bit."""
        restricting = [clause for clause in query if clause.role != "optional"]
        if not restricting and not filters:
            return scoring
        builder = lucene("search.BooleanQuery$Builder")()
        builder.add(scoring, self._must)
        for clause in restricting:
            builder.add(self._clause_query(clause), self._filter if clause.role == "required" else self._must_not)
        if filters:
            passing = filter_query(filters)  # not within the call: pyjnius would send that to the inner builder
            builder.add(passing, self._filter)
        return builder.build()

    def _clause_query(self, clause: Clause) -> Any:
        if not clause.terms:
            return lucene("search.BooleanQuery$Builder")().build()  # matches nothing
        query = self._word_query(tuple(clause.terms.items()))
        return query if clause.boost == 1 else lucene("search.BoostQuery")(query, float(clause.boost))


def _word_query(field: str, terms: tuple[tuple[str, float], ...]) -> Any:
    if len(terms) > 1:
        return _pooling_parser()(field, "\x01".join([f"{text}\x02{weight:.7f}" for text, weight in terms]))
    [(text, weight)] = terms
    term = lucene("index.Term")(field, text)
    if weight == 1:
        return lucene("search.TermQuery")(term)
    return lucene("search.SynonymQuery$Builder")(field).addTerm(term, float(weight)).build()


@cache
def _pooling_parser() -> Callable[[str, str], Any]:
    """Makes a `SynonymQuery` in one call, where adding its terms from Python costs 60 µs each.

    Lucene pools the tokens that share a position, as the groups that a pattern captures do.
    """
    builder = lucene("analysis.custom.CustomAnalyzer").builder()
    configure(builder, "withTokenizer", "keyword")
    configure(builder, "addTokenFilter", "patternCaptureGroup", pattern="([^\x01]+)", preserve_original="false")
    configure(builder, "addTokenFilter", "delimitedBoost", delimiter="\x02")
    signature = "(Ljava/lang/String;Ljava/lang/String;)Lorg/apache/lucene/search/Query;"
    parser = lucene("util.QueryBuilder")(builder.build())
    return bind(parser, "org.apache.lucene.util.QueryBuilder", "createBooleanQuery", signature)


def _collector(depth: int) -> Any:
    """Scores every match. Skipping the hopeless ones costs more than it saves when hundreds of terms are pooled."""
    with JAVA_LOCK:
        if has_lucene_9():
            return lucene("search.TopScoreDocCollector").createSharedManager(depth, None, _LARGEST_INT)
        return lucene("search.TopScoreDocCollectorManager")(depth, _LARGEST_INT)


@cache
def _json_writer() -> Callable[[Any], str]:
    """Writes `TopDocs` with each hit as `[score, doc, shard]`."""
    mapper_class = "com.fasterxml.jackson.databind.ObjectMapper"
    json_format = "com.fasterxml.jackson.annotation.JsonFormat"
    mapper = java(mapper_class)()
    as_array = java(f"{json_format}$Value").forShape(java(f"{json_format}$Shape").ARRAY)
    mapper.configOverride(lucene("search.ScoreDoc")).setFormat(as_array)
    return bind(mapper, mapper_class, "writeValueAsString", "(Ljava/lang/Object;)Ljava/lang/String;")
