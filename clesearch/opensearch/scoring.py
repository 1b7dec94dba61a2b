"""How documents are laid out in the cluster, and a weighted query in OpenSearch's query language.

That language has no weighted `SynonymQuery`. So a term scores weight·tf, a `bool` query sums those of one word, and a
script applies Lucene's formula to the sum.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from clesearch.documents.document import Document
from clesearch.documents.filters import Filter, conditions, keywords_of
from clesearch.lucene.query import BM25, CONTENTS, KEYWORDS, WORDS, Dirichlet, WeightedQuery
from clesearch.opensearch import MAX_HITS
from clesearch.opensearch.connection import Json
from clesearch.opensearch.statistics import TermStatistics

MAX_TERMS = 1000
"""In one query; `max_clause_count` is 1,024 by default."""


class Field(NamedTuple):
    """The names under which the cluster holds one of Lucene's fields."""

    terms: str
    length: str


FIELDS = {CONTENTS: Field("terms", "length"), WORDS: Field("words", "words_length")}
PACKED = "packed"
"""A binary doc value, which is the client's to fill and read."""

_BM25 = """
double tf = _score, length = doc['%s'].value, weight = params.weight, fixed = params.fixed, slope = params.slope;
return weight * tf / (tf + fixed + slope * length);
"""
_DIRICHLET = """
double tf = _score, length = doc['%s'].value, weight = params.weight, mu = params.mu, p = params.p;
return weight * Math.max(0.0, Math.log(1 + tf / (mu * p)) + Math.log(mu / (length + mu)));
"""
_EXACT_LENGTHS = 24


def documents_layout(shards: int, replicas: int) -> Json:
    settings = {
        "number_of_shards": shards,
        "number_of_replicas": replicas,
        "refresh_interval": -1,
        "max_result_window": MAX_HITS,
        "search.concurrent_segment_search.mode": "none",  # a scripted similarity keeps state between documents
        "similarity": {"frequency": {"type": "scripted", "script": {"source": "return query.boost * doc.freq;"}}},
        "analysis": {
            "tokenizer": {"lines": {"type": "pattern", "pattern": "\n"}},
            "analyzer": {"lines": {"tokenizer": "lines"}},
        },
    }
    terms = {"type": "text", "analyzer": "lines", "similarity": "frequency", "index_options": "freqs", "norms": False}
    properties: Json = {"id": {"type": "keyword", "doc_values": False}, "contents": {"type": "text", "index": False}}
    properties |= {"details": {"type": "text", "index": False}, KEYWORDS: {"type": "keyword", "doc_values": False}}
    properties[PACKED] = {"type": "binary", "doc_values": True}
    for field in FIELDS.values():
        properties |= {field.terms: terms, field.length: {"type": "integer", "index": False}}
    unstored = [KEYWORDS, PACKED, *(name for field in FIELDS.values() for name in field)]
    mappings = {"dynamic": "strict", "_source": {"excludes": unstored}, "properties": properties}
    return {"settings": settings, "mappings": mappings}


def source_of(document: Document, details: bytes, packed: str, terms_by_field: Mapping[str, Sequence[str]]) -> Json:
    source: Json = {"id": document.id, "contents": document.contents, PACKED: packed}
    if details:
        source |= {"details": details.decode(), KEYWORDS: keywords_of(document.fields)}
    for field, terms in terms_by_field.items():
        source |= {FIELDS[field].terms: "\n".join(terms), FIELDS[field].length: _as_in_lucene(len(terms))}
    return source


def _as_in_lucene(length: int) -> int:
    """Lucene fits a length into one byte, by keeping four bits of what exceeds the exact ones."""
    excess = max(length - _EXACT_LENGTHS, 0)
    return length - excess % (1 << max(excess.bit_length() - 4, 0))


class _Word(NamedTuple):
    terms: dict[str, float]
    script: Json
    worth: float
    """Boost times IDF."""


class Scoring:
    def __init__(self, statistics: TermStatistics, similarity: Dirichlet | BM25, field: str) -> None:
        self._statistics, self._similarity, self._field = statistics, similarity, FIELDS[field]

    def search(self, query: WeightedQuery, size: int, filters: Sequence[Filter] = ()) -> Json | None:
        """The body of a search; None if no term occurs in the collection.

        If the terms are too many, the strongest choose each shard's hits, and all of them then score those.
        """
        if not (words := list(self._words(query))):
            return None
        field = self._field.terms
        body: Json = {"size": size, "track_total_hits": False}
        limits = passing(filters)
        for clause in query:
            if clause.role != "optional":
                limits["filter" if clause.role == "required" else "must_not"].append(
                    {"terms": {field: [*clause.terms]}}
                )

        def limited(scored: Json) -> Json:
            return {"bool": {"must": [scored], **limits}} if any(limits.values()) else scored

        if sum(len(word.terms) for word in words) <= MAX_TERMS:
            return body | {"query": limited(_sum_of(words, field))}
        rescore = [
            {"window_size": size, "query": {"rescore_query": _sum_of(group, field), "query_weight": min(number, 1)}}
            for number, group in enumerate(_groups(words))
        ]
        return body | {"query": limited(_sum_of(_strongest(words), field)), "rescore": rescore}

    def _words(self, query: WeightedQuery) -> Iterator[_Word]:
        """As in a `SynonymQuery`, a word has its terms' highest document frequency and their total frequency."""
        counts = self._statistics
        for clause in query:
            if clause.role == "excluded":
                continue
            if not (terms := {term: float(weight) for term, weight in clause.terms.items() if term in counts.numbers}):
                continue
            numbers = [counts.numbers[term] for term in terms]
            df, boost = int(counts.document_frequency[numbers].max()), float(clause.boost)
            worth = boost * math.log(1 + (counts.documents - df + 0.5) / (df + 0.5))
            if isinstance(self._similarity, BM25):
                k1, b = map(float, self._similarity)
                slope = k1 * b * counts.documents / counts.tokens
                script: Json = {"source": _BM25, "params": {"weight": worth, "fixed": k1 * (1 - b), "slope": slope}}
            else:
                p = (int(counts.frequency[numbers].sum()) + 1) / (counts.tokens + 1)
                script = {"source": _DIRICHLET, "params": {"weight": boost, "mu": float(self._similarity.mu), "p": p}}
            script["source"] %= self._field.length
            yield _Word(terms, script, worth)


def passing(filters: Sequence[Filter]) -> dict[str, list[Json]]:
    """As the parts of a `bool` query."""
    parts: dict[str, list[Json]] = {"filter": [], "must_not": []}
    for condition in conditions(filters):
        options: list[Json] = [{"terms": {KEYWORDS: list(condition.keywords)}}]
        options += [{"range": {KEYWORDS: {"gte": first, "lte": last}}} for first, last in condition.ranges]
        parts["must_not" if condition.is_negated else "filter"].append({"bool": {"should": options}})
    return parts


def _sum_of(words: Iterable[_Word], field: str) -> Json:
    def pooled(word: _Word) -> Json:
        terms = [{"term": {field: {"value": term, "boost": weight}}} for term, weight in word.terms.items()]
        return {"script_score": {"query": {"bool": {"should": terms}}, "script": word.script}}

    return {"bool": {"should": list(map(pooled, words))}}


def _strongest(words: Sequence[_Word]) -> list[_Word]:
    """With `MAX_TERMS` terms in all."""
    entries = (
        (word.worth * weight, place, term) for place, word in enumerate(words) for term, weight in word.terms.items()
    )
    kept: dict[int, dict[str, float]] = {}
    for _, place, term in nlargest(MAX_TERMS, entries):
        kept.setdefault(place, {})[term] = words[place].terms[term]
    return [words[place]._replace(terms=terms) for place, terms in kept.items()]


def _groups(words: Iterable[_Word]) -> Iterator[list[_Word]]:
    """Each within the limit, which even one word may exceed with a large glossary."""
    group: list[_Word] = []
    count = 0
    for word in words:
        if group and count + len(word.terms) > MAX_TERMS:
            yield _strongest(group)
            group, count = [], 0
        group.append(word)
        count += len(word.terms)
    yield _strongest(group)
