"""Filters as Lucene's queries."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from clesearch.documents.filters import Condition, Filter, conditions
from clesearch.lucene.jvm import JAVA_LOCK, java, lucene
from clesearch.lucene.query import KEYWORDS

_CACHED_FILTERS, _CACHED_BYTES = 1000, 32 << 20


def filter_query(filters: Sequence[Filter]) -> Any:
    """Matches the documents that pass."""
    with JAVA_LOCK:
        occur, builder = lucene("search.BooleanClause$Occur"), lucene("search.BooleanQuery$Builder")()
        builder.add(lucene("search.MatchAllDocsQuery")(), occur.FILTER)  # negations alone would match nothing
        for condition in conditions(filters):
            query = _any_of(condition)  # not within the call: pyjnius would send that to the inner builder
            builder.add(query, occur.MUST_NOT if condition.is_negated else occur.FILTER)
        return builder.build()


def _any_of(condition: Condition) -> Any:
    should, builder = lucene("search.BooleanClause$Occur").SHOULD, lucene("search.BooleanQuery$Builder")()
    for keyword in condition.keywords:
        builder.add(lucene("search.TermQuery")(lucene("index.Term")(KEYWORDS, keyword)), should)
    for first, last in condition.ranges:
        builder.add(lucene("search.TermRangeQuery").newStringRange(KEYWORDS, first, last, True, True), should)
    return builder.build()


@cache
def filter_cache() -> Any:
    """Lucene's own keeps no filter that matches far more than the query, and walks a wide range anew each time."""
    with JAVA_LOCK:
        predicate = java("java.util.function.Predicate")
        every_segment = predicate.isEqual(None).negate()
        return lucene("search.LRUQueryCache")(_CACHED_FILTERS, _CACHED_BYTES, every_segment, math.inf)
