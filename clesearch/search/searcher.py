"""The Python interface to search."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from clesearch.closable import Closable
from clesearch.errors import AnyPath, InputError
from clesearch.formats.collection import paths_of
from clesearch.formats.lines import write_bytes
from clesearch.formats.runs import format_ranking, require_replaceable
from clesearch.index.store import Index
from clesearch.lucene.analysis import word_splitter
from clesearch.opensearch import MAX_HITS
from clesearch.progress import progress
from clesearch.search.explain import Explanation, Translation, translations_of, word_matches
from clesearch.search.merge import Merged, merge
from clesearch.search.models import MODELS, Settings
from clesearch.search.opening import open_ranker
from clesearch.search.queries import Edits, Queries
from clesearch.search.ranker import Ranker
from clesearch.search.ranking import Ranked
from clesearch.search.servable import require_servable
from clesearch.space.sources import SpaceSource, open_space
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)

MAX_QUERY_LENGTH = 200_000
_QUERIES_AT_ONCE = 5_000
_USUAL_DEPTH = 1_000
_CLUSTER_BATCH = 16  # each query in flight holds the texts of its hits


class Hit(NamedTuple):
    docid: str
    score: float


class Stored(NamedTuple):
    docid: str
    language: Language
    text: str


class Located(NamedTuple):
    explanation: Explanation
    index_number: int
    """The place in `Searcher.indexes` of the hit's index. Others may have a document with the same id."""


class Searcher(Closable):
    """Searches an index, or several as one, with queries in one language. It may be shared between threads.

    `space` defaults to the one that each index was built with. Other keywords are the fields of `Settings`,
    such as `model` and `lambda_`. It keeps the state of the index that it opened, whatever happens to the folder.
    With `cluster`, the comma-separated URLs of OpenSearch nodes, an index is a name there.
    """

    def __init__(
        self,
        index: AnyPath | Sequence[AnyPath],
        query_language: str,
        *,
        space: SpaceSource = None,
        cluster: str | None = None,
        **settings: Any,
    ) -> None:
        self.settings, self._cluster = Settings(**settings), cluster
        require_servable(cluster, self.settings)
        if cluster is not None:
            self.settings = replace(self.settings, batch_size=min(self.settings.batch_size, _CLUSTER_BATCH))
        if ignored := self.settings.without_effect():
            log.warning("no effect on %s as it is set up: %s", self.settings.model, ", ".join(ignored))
        self.query_language = language = find_language(query_language)
        sources = paths_of(index)
        names = [Path(source).resolve().name if cluster is None else source for source in sources]
        self._prefixes = [f"{name}:" if self.settings.prefix_ids else "" for name in names]
        if self.settings.prefix_ids and len(
            {"".join(prefix.split()) for prefix in self._prefixes} & {*self._prefixes}
        ) < len(sources):
            raise InputError("to prefix ids, the indexes' folders need different names without spaces")
        self._rankers: list[Ranker] = []
        self._closed = False
        try:
            opened = None if space is None else open_space(space)
            for source in sources:
                self._rankers.append(
                    open_ranker(source, lambda found: Ranker(found, opened, language, self.settings), cluster)
                )
            self._split = word_splitter(language)
        except BaseException:
            self.close()
            raise
        self.indexes = [ranker.index for ranker in self._rankers]
        if len(sources) > 1 and not self.settings.prefix_ids and cluster is None:
            _report_shared_ids(self.indexes)

    @property
    def prefixed_indexes(self) -> list[tuple[str, Index]]:
        """Each index, with what stands before its ids."""
        self._require_open()
        return list(zip(self._prefixes, self.indexes, strict=True))

    @property
    def num_docs(self) -> int:
        return sum(index.size for index in self.indexes)

    def is_current(self) -> bool:
        """False once an index has been updated or rebuilt. A new searcher sees the change."""
        return all(index.is_current() for index in self.indexes)

    def search(self, query: str, k: int = 10, *, edits: Edits | None = None) -> list[Hit]:
        """The best k documents; none if nothing in the query can be matched."""
        _, _, merged = self._rank_one(query, k, edits)
        return list(map(Hit, merged.docids, merged.scores.tolist()))

    def batch_search(
        self, queries: Sequence[str], qids: Sequence[str], k: int = 10, threads: int | None = None
    ) -> dict[str, list[Hit]]:
        """Hits by query id. Each list is what `search` gives, at a fraction of the cost.

        `threads` is accepted as in Pyserini, but the searcher's own setting decides.
        """
        if isinstance(queries, str):
            raise InputError("expected a list of queries, not one string")
        if len(queries) != len(qids):
            raise InputError(f"expected as many queries as ids, but got {len(queries)} and {len(qids)}")
        topics = dict(zip(qids, queries, strict=True))
        if len(topics) < len(qids):
            raise InputError("a query id is repeated")
        return {qid: list(map(Hit, merged.docids, merged.scores.tolist())) for qid, merged in self._rank(topics, k)}

    def write_run(self, topics: Mapping[str, str], output: AnyPath, k: int = 1000, run_format: str = "trec") -> None:
        """Search texts by topic id, and write a run that appears whole or not at all."""
        if run_format not in ("trec", "msmarco"):
            raise InputError(f"the run format must be trec or msmarco, not {run_format!r}")
        if spaced := [topic for topic in topics if str(topic).split() != [str(topic)]]:
            raise InputError(f"the topic id {spaced[0]!r} is empty or holds whitespace, which a run cannot carry")
        require_replaceable(output)
        empty = []
        with write_bytes(output) as stream:
            for topic, merged in self._rank(topics, k):
                stream.write(format_ranking(topic, merged.docids, merged.scores, self.settings.model, run_format))
                if not merged.docids:
                    empty.append(str(topic))
        if empty:
            listed = ", ".join(empty[:10]) + (", ..." if len(empty) > 10 else "")
            log.warning("%d of %d topics have no results: %s", len(empty), len(topics), listed)

    def explain_hits(self, query: str, k: int = 10, *, edits: Edits | None = None) -> list[Explanation]:
        """What `search` finds, with each hit's text, the parts of its score, and the words that matched."""
        return [hit.explanation for hit in self.locate_hits(query, k, edits=edits)]

    def locate_hits(self, query: str, k: int = 10, *, edits: Edits | None = None) -> list[Located]:
        """As `explain_hits`, with the index that each hit is from."""
        queries, rankings, merged = self._rank_one(query, k, edits)
        return [self._explain(queries, rankings, merged, rank) for rank in range(len(merged.docids))]

    def explain(self, query: str, docid: str) -> Explanation:
        """As `explain_hits`, for one hit at any rank."""
        self.text(docid)
        for k in (_USUAL_DEPTH, self.num_docs if self._cluster is None else MAX_HITS):
            queries, rankings, merged = self._rank_one(query, k, None)
            if docid in merged.docids:
                return self._explain(queries, rankings, merged, merged.docids.index(docid)).explanation
        raise InputError(f"the document {docid!r} is not a hit for this query")

    def translations(self, query: str, *, edits: Edits | None = None) -> dict[str, dict[str, list[Translation]]]:
        """By the documents' language and then by query word, what `hybrid` and `psq` take the word to mean."""
        self._require_weighted()
        queries = self._queries({"query": query}, edits)
        found: dict[str, dict[str, dict[str, float]]] = {}
        for ranker in self._rankers:
            for word, listed in translations_of(ranker.index, ranker.stages, queries).items():
                weights = found.setdefault(ranker.index.language.code, {}).setdefault(word, {})
                weights |= {text: max(weight, weights.get(text, 0)) for text, weight in listed}
        return {
            code: {
                word: sorted(map(Translation._make, weights.items()), key=lambda t: -t.weight)
                for word, weights in words.items()
            }
            for code, words in found.items()
        }

    def corrections(self, query: str, *, edits: Edits | None = None) -> dict[str, str]:
        """The words that `hybrid` and `psq` take for typos, each with what they search for instead."""
        if MODELS[self.settings.model].translator != "weighted":
            return {}
        queries = self._queries({"query": query}, edits)
        words = [word for ranker in self._rankers for word, _ in ranker.stages.matcher(queries)[0]]
        return {word.text: word.corrected for word in words if word.corrected}

    def text(self, docid: str) -> str:
        """A document's text, from the first index that has it."""
        return self.stored(docid).text

    def stored(self, docid: str, language: Language | None = None, index_number: int | None = None) -> Stored:
        """As `text`, with the language. Given a language or an index's number, no other index is asked."""
        docid = unicodedata.normalize("NFC", str(docid))
        for number, (prefix, index) in enumerate(self.prefixed_indexes):
            with suppress(KeyError):
                if docid.startswith(prefix) and language in (None, index.language) and index_number in (None, number):
                    return Stored(docid, index.language, index.text(docid.removeprefix(prefix)))
        raise UnknownDocument(f"the index has no document {docid!r}")

    def close(self) -> None:
        """Releases its files and memory at once."""
        self._closed = True
        while self._rankers:
            self._rankers.pop().close()

    def _queries(self, topics: Mapping[str, str], edits: Edits | None = None) -> Queries:
        self._require_open()
        _require_texts(topics)
        if edits:
            self._require_weighted()
        return Queries(list(topics.values()), self.query_language, self._split, edits)

    def _rank_one(self, query: str, k: int, edits: Edits | None) -> tuple[Queries, list[Ranked], Merged]:
        queries, k = self._queries({"query": query}, edits), self._hit_count(k)
        rankings = [next(ranker.rank(queries, k)) for ranker in self._rankers]
        return queries, rankings, self._merged(rankings, k)

    def _rank(self, topics: Mapping[str, str], k: int) -> Iterator[tuple[str, Merged]]:
        self._require_open()
        _require_texts(topics)
        remaining, k = iter(topics), self._hit_count(k)
        with progress("searching", "topics", total=len(topics), hidden=len(topics) == 1) as bar:
            while ids := list(islice(remaining, _QUERIES_AT_ONCE)):
                queries = self._queries({topic: topics[topic] for topic in ids})
                for topic, *rankings in zip(ids, *(ranker.rank(queries, k) for ranker in self._rankers), strict=True):
                    yield topic, self._merged(rankings, k)
                    bar.update()

    def _merged(self, rankings: Sequence[Ranked], k: int) -> Merged:
        if len(rankings) > 1:
            return merge(rankings, self._prefixes, k)
        docids, prefix = rankings[0].docids(), self._prefixes[0]
        return Merged([prefix + docid for docid in docids] if prefix else docids, rankings[0].ranking.scores, None)

    def _explain(self, queries: Queries, rankings: Sequence[Ranked], merged: Merged, rank: int) -> Located:
        number, place = merged.origins[rank] if merged.origins else (0, rank)
        ranker, (ranking, documents, offset) = self._rankers[number], rankings[number]
        parts = {name: float(part[place]) for name, part in ranking.parts.items()}
        parts |= {"collection": offset} if len(rankings) > 1 and offset else {}
        row, clauses = int(ranking.rows[place]), ranker.stages.weighted(queries)[0]
        matches = word_matches(ranker.index, ranker.stages, queries, clauses, documents, row)
        score, language = float(merged.scores[rank]), ranker.index.language.code
        return Located(Explanation(merged.docids[rank], score, parts, matches, documents.text(row), language), number)

    def _hit_count(self, k: int) -> int:
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"k must be a whole number of at least 1, not {k!r}")
        require_servable(self._cluster, self.settings, k)
        return int(k)

    def _require_weighted(self) -> None:
        if MODELS[self.settings.model].translator != "weighted":
            raise InputError(f"only hybrid and psq have weighted translations, not {self.settings.model}")

    def _require_open(self) -> None:
        if self._closed:
            raise ValueError("the searcher is closed")


class UnknownDocument(InputError, KeyError):
    __str__ = InputError.__str__  # a KeyError would quote its message


def _require_texts(topics: Mapping[str, str]) -> None:
    for topic, text in topics.items():
        if not isinstance(text, str):
            raise InputError(f"topic {topic}: a query must be a string, not {type(text).__name__}")
        if len(text) > MAX_QUERY_LENGTH:
            raise InputError(f"topic {topic}: the query is longer than the limit of {MAX_QUERY_LENGTH:,} characters")
        if text.encode(errors="ignore").decode() != text:
            raise InputError(f"topic {topic}: the query is not UTF-8 text")


def _report_shared_ids(indexes: Sequence[Index]) -> None:
    listed = [docid for index in indexes for docid in index.documents.docids]
    if repeated := len(listed) - len(set(listed)):
        advice = "each is listed once, with its best score; --prefix-ids keeps them apart"
        log.warning("%s ids occur again in another index and are taken for one document: %s", f"{repeated:,}", advice)
