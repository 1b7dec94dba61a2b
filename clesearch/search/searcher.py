"""The Python interface to search."""

import logging
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from numbers import Integral, Real
from typing import Literal, NamedTuple

from clesearch.formats.collection import paths_of
from clesearch.formats.lines import write_bytes
from clesearch.formats.runs import format_ranking, require_replaceable
from clesearch.index.store import Index
from clesearch.search.explain import Explanation, Translation, translations_of, word_matches
from clesearch.search.hit import Hit
from clesearch.search.merge import Merged, merge
from clesearch.search.models import MODELS
from clesearch.search.opening import open_ranker
from clesearch.search.places import place_of
from clesearch.search.plan import Edits, QueryPlan
from clesearch.search.ranker import Ranker
from clesearch.search.ranking import Ranking
from clesearch.search.settings import Settings
from clesearch.space.sources import SpaceSource, open_space
from clesearch.support.closable import Closable
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.progress import progress
from clesearch.support.threads import cores
from clesearch.text.folding import plain
from clesearch.text.languages import Language, find_language
from clesearch.text.words import fold

log = logging.getLogger(__name__)

MAX_QUERY_LENGTH = 200_000
_QUERIES_AT_ONCE = 5_000
_USUAL_DEPTH = 1_000


class Stored(NamedTuple):
    docid: str
    language: Language
    text: str


class Located(NamedTuple):
    explanation: Explanation
    index_number: int
    """The place in `Searcher.indexes` of the hit's index. Others may have a document with the same id."""


class _Outcome(NamedTuple):
    """Of one query. Plans and rankings are by index."""

    plans: Sequence[QueryPlan]
    rankings: Sequence[Ranking]
    merged: Merged


class Searcher(Closable):
    """Searches an index, or several as one, with queries in one language. It may be shared between threads.

    It keeps the state of the index that it opened, whatever happens to the folder.

    Args:
        index: A folder, or several. With `cluster`, names there.
        query_language: An ISO 639 code, such as `en`.
        space: By default the one that each index was built with.
        cluster: The URLs of OpenSearch nodes, with commas between.
        model: `hybrid`, `psq`, or one of the papers' models.
        lambda_: From 0 to 1, the weight of the sparse side in `hybrid` and `ensemble`.
        similarity: The engine's; by default BM25 for our models and Dirichlet (`qld`) for the papers'.
        mu: Dirichlet's μ.
        k1: BM25's saturation of term frequency.
        b: BM25's weight of document length.
        depth: How many hits of each side are fused.
        exact: Search the full document vectors and every translation, however large the collection.
        query_idf: In the papers' dense models, weight the query's words by IDF too.
        stored_lengths: In those, sum word vectors at their stored length.
        candidates: Whose words `tbt-qt` picks from.
        nearest_by: How `tbt-qt` picks one.
        translator: For `mt-ir`, a Hugging Face name or a folder.
        glossary: Pairs of a query word or phrase and its translation.
        rerank: A sentence encoder to run over the best hits: a name or folder, or True for the default one.
        without: Parts of `psq` and `hybrid` to switch off.
        prefix_ids: Put each index's name before its documents' ids.
        threads: Searches of the engine at once; by default one a core.
        batch_size: Topics that are searched together.
    """

    def __init__(
        self,
        index: AnyPath | Sequence[AnyPath],
        query_language: str,
        *,
        space: SpaceSource = None,
        cluster: str | None = None,
        model: str = Settings.model,
        lambda_: float = Settings.lambda_,
        similarity: Literal["qld", "bm25"] | None = None,
        mu: float = Settings.mu,
        k1: float = Settings.k1,
        b: float = Settings.b,
        depth: int | Literal["all"] | None = None,
        exact: bool = False,
        query_idf: bool = False,
        stored_lengths: bool = False,
        candidates: Literal["collection", "space"] = Settings.candidates,
        nearest_by: Literal["cosine", "inner-product"] = Settings.nearest_by,
        translator: str | None = None,
        glossary: Sequence[tuple[str, str]] | None = None,
        rerank: str | bool | None = None,
        without: Collection[str] = (),
        prefix_ids: bool = False,
        threads: int | None = None,
        batch_size: int = Settings.batch_size,
    ) -> None:
        self.settings = Settings(
            model=model,
            lambda_=lambda_,
            similarity=similarity,
            mu=mu,
            k1=k1,
            b=b,
            depth=depth,
            exact=exact,
            query_idf=query_idf,
            stored_lengths=stored_lengths,
            candidates=candidates,
            nearest_by=nearest_by,
            translator=translator,
            glossary=glossary,
            rerank=rerank,
            without=without,
            prefix_ids=prefix_ids,
            threads=cores() if threads is None else threads,
            batch_size=batch_size,
        )
        place = place_of(cluster)
        self._support = place.support
        self.settings.require_support(place.support)
        if ignored := self.settings.without_effect():
            log.warning("no effect on %s as it is set up: %s", self.settings.model, ", ".join(ignored))
        self.query_language = language = find_language(query_language)
        sources = paths_of(index)
        self._prefixes = _prefixes(list(map(place.name, sources))) if prefix_ids else [""] * len(sources)
        self._rankers: list[Ranker] = []
        self._closed = False
        try:
            opened = None if space is None else open_space(space)
            for source in sources:
                self._rankers.append(
                    open_ranker(place, source, lambda found: Ranker(found, opened, language, self.settings))
                )
        except BaseException:
            self.close()
            raise
        self.indexes = [ranker.index for ranker in self._rankers]
        if len(sources) > 1 and not self.settings.prefix_ids:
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
        return _hits(self._rank_one(query, k, edits).merged)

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
        return {qid: _hits(merged) for qid, merged in self._rank(topics, k)}

    def write_run(self, topics: Mapping[str, str], output: AnyPath, k: int = 1000, run_format: str = "trec") -> None:
        """Search texts by topic id, and write a run that appears whole or not at all."""
        if run_format not in ("trec", "msmarco"):
            raise InputError(f"the run format must be trec or msmarco, not {run_format!r}")
        if spaced := [topic for topic in topics if str(topic).split() != [str(topic)]]:
            raise InputError(f"the topic id {spaced[0]!r} is empty or holds whitespace, which a run cannot carry")
        require_replaceable(output)
        empty = []
        with write_bytes(output) as stream:
            for topic, merged in self._rank(topics, k, judged=len(self._rankers) > 1):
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
        outcome = self._rank_one(query, k, edits)
        return [self._explain(outcome, rank) for rank in range(len(outcome.merged.docids))]

    def explain(self, query: str, docid: str) -> Explanation:
        """As `explain_hits`, for one hit at any rank."""
        self.text(docid)
        for k in (_USUAL_DEPTH, self._support.max_hits or self.num_docs):
            outcome = self._rank_one(query, k, None)
            if docid in outcome.merged.docids:
                return self._explain(outcome, outcome.merged.docids.index(docid)).explanation
        raise InputError(f"the document {docid!r} is not a hit for this query")

    def translations(self, query: str, *, edits: Edits | None = None) -> dict[str, dict[str, list[Translation]]]:
        """By the documents' language and then by query word, what `hybrid` and `psq` take the word to mean."""
        self._require_weighted()
        found: dict[str, dict[str, dict[str, float]]] = {}
        for index, plan in zip(self.indexes, self._plans(query, edits), strict=True):
            for word, listed in translations_of(index, plan).items():
                weights = found.setdefault(index.language.code, {}).setdefault(word, {})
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
        if not MODELS[self.settings.model].has_translations:
            return {}
        words = [word for plan in self._plans(query, edits) for word in plan.words]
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

    def _plans(self, query: str, edits: Edits | None) -> list[QueryPlan]:
        """One for each index."""
        self._require_open()
        _require_texts({"query": query})
        if edits:
            self._require_weighted()
        checked = _checked_edits(edits or {}, self.query_language)
        return [ranker.plans([query], checked)[0] for ranker in self._rankers]

    def _rank_one(self, query: str, k: int, edits: Edits | None) -> _Outcome:
        plans, k = self._plans(query, edits), self._hit_count(k)
        rankings = [next(ranker.rank([plan], k)) for ranker, plan in zip(self._rankers, plans, strict=True)]
        return _Outcome(plans, rankings, merge(rankings, self._prefixes, k))

    def _rank(self, topics: Mapping[str, str], k: int, judged: bool = True) -> Iterator[tuple[str, Merged]]:
        self._require_open()
        _require_texts(topics)
        remaining, k = iter(topics), self._hit_count(k)
        with progress("searching", "topics", total=len(topics), hidden=len(topics) == 1) as bar:
            while ids := list(islice(remaining, _QUERIES_AT_ONCE)):
                texts = [topics[topic] for topic in ids]
                by_index = [ranker.rank(ranker.plans(texts, {}), k, judged) for ranker in self._rankers]
                for topic, *rankings in zip(ids, *by_index, strict=True):
                    yield topic, merge(rankings, self._prefixes, k)
                    bar.update()

    def _explain(self, outcome: _Outcome, rank: int) -> Located:
        merged = outcome.merged
        number, place = int(merged.sources[rank]), merged.places[rank]
        ranker, ranking = self._rankers[number], outcome.rankings[number]
        parts = {name: float(part[place]) for name, part in ranking.parts.items()}
        if len(self._rankers) > 1 and ranking.offset:
            parts["collection"] = ranking.offset
        row = int(ranking.rows[place])
        explanation = Explanation(
            docid=merged.docids[rank],
            score=float(merged.scores[rank]),
            parts=parts,
            matches=word_matches(ranker.index, ranker.pipeline, outcome.plans[number], ranking.documents, row),
            text=ranking.documents.text(row),
            language=ranker.index.language.code,
            confidence=None if merged.confidences is None else float(merged.confidences[rank]),
        )
        return Located(explanation, number)

    def _hit_count(self, k: int) -> int:
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"k must be a whole number of at least 1, not {k!r}")
        self.settings.require_support(self._support, k)
        return int(k)

    def _require_weighted(self) -> None:
        if not MODELS[self.settings.model].has_translations:
            raise InputError(f"only hybrid and psq have weighted translations, not {self.settings.model}")

    def _require_open(self) -> None:
        if self._closed:
            raise ValueError("the searcher is closed")


class UnknownDocument(InputError, KeyError):
    __str__ = InputError.__str__  # a KeyError would quote its message


def _hits(merged: Merged) -> list[Hit]:
    hits = list(map(Hit._make, zip(merged.docids, merged.scores.tolist(), strict=True)))
    if merged.confidences is not None:
        for hit, confidence in zip(hits, merged.confidences.tolist(), strict=True):
            hit.confidence = confidence
    return hits


def _prefixes(names: Sequence[str]) -> list[str]:
    if len(set(names)) < len(names) or any(name.split() != [name] for name in names):
        raise InputError("to prefix ids, the indexes' folders need different names without spaces")
    return [f"{name}:" for name in names]


def _checked_edits(edits: Edits, language: Language) -> Edits:
    """By the query's words as they are matched."""
    for word, weights in edits.items():
        if not isinstance(weights, Mapping) or not all(isinstance(w, Real) and 0 <= w <= 1 for w in weights.values()):
            raise InputError(f"the translations of {word!r} must be given as {{word: weight from 0 to 1}}")
    return {fold(plain(word), language): weights for word, weights in edits.items()}


def _require_texts(topics: Mapping[str, str]) -> None:
    for topic, text in topics.items():
        if not isinstance(text, str):
            raise InputError(f"topic {topic}: a query must be a string, not {type(text).__name__}")
        if len(text) > MAX_QUERY_LENGTH:
            raise InputError(f"topic {topic}: the query is longer than the limit of {MAX_QUERY_LENGTH:,} characters")
        if text.encode(errors="ignore").decode() != text:
            raise InputError(f"topic {topic}: the query is not UTF-8 text")


def _report_shared_ids(indexes: Sequence[Index]) -> None:
    listed = [docid for index in indexes if len(index.documents) == index.size for docid in index.documents.docids]
    if repeated := len(listed) - len(set(listed)):
        advice = "each is listed once, with its best score; --prefix-ids keeps them apart"
        log.warning("%s ids occur again in another index and are taken for one document: %s", f"{repeated:,}", advice)
