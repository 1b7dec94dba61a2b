"""Filters as Lucene's queries."""

from collections.abc import Sequence
from typing import Any

from clesearch.documents.filters import Condition, Filter, conditions
from clesearch.lucene.jvm import JAVA_LOCK, lucene
from clesearch.lucene.query import KEYWORDS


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
