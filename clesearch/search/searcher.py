"""The Python interface to search."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Integral
from typing import Literal, NamedTuple

from clesearch.documents.filters import Filter
from clesearch.formats.collection import paths_of
from clesearch.formats.lines import write_bytes
from clesearch.formats.runs import format_ranking, require_replaceable
from clesearch.search.explain import Explanation, Translation, translations_of, word_matches
from clesearch.search.filtering import Filters, filters_by_index
from clesearch.search.gloss.glosser import Glosser
from clesearch.search.gloss.wording import Gloss
from clesearch.search.hit import Hit
from clesearch.search.merge import Merged, merge
from clesearch.search.models import MODELS
from clesearch.search.operators import Parsed, parse_operators
from clesearch.search.passage import best_passage, meanings_of
from clesearch.search.places import place_of
from clesearch.search.plan import Edits, QueryPlan
from clesearch.search.ranker import Ranker
from clesearch.search.ranking import Ranking
from clesearch.search.requests import checked_edits, require_texts
from clesearch.search.settings import Settings
from clesearch.search.shards import Shards
from clesearch.search.snippets import Meanings, Snippet
from clesearch.space.sources import SpaceSource, open_space
from clesearch.support.closable import Closable
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.progress import progress
from clesearch.support.threads import cores
from clesearch.text.languages import find_language

log = logging.getLogger(__name__)

_QUERIES_AT_ONCE = 5_000
_USUAL_DEPTH = 1_000


class Located(NamedTuple):
    explanation: Explanation
    index_number: int
    """Which of the searcher's indexes the hit is from. Others may have a document with the same id."""
    meanings: Meanings
    snippet: Snippet


class Page(NamedTuple):
    hits: list[Located]
    has_more: bool
    searched: str
    """The query without what it excludes."""


class _Outcome(NamedTuple):
    """Of one query. Plans and rankings are by shard."""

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
        opened = None if space is None else open_space(space)
        self.shards = Shards(place, paths_of(index), opened, language, self.settings)
        self.indexes = [shard.index for shard in self.shards.all]
        """One for each language of each index."""
        self._prefixes = [shard.prefix for shard in self.shards.all]
        self._glosser = Glosser(self.shards, language)

    @property
    def num_docs(self) -> int:
        return sum(index.size for index in self.indexes)

    def is_current(self) -> bool:
        """False once an index has been updated or rebuilt. A new searcher sees the change."""
        return self.shards.is_current() and all(index.is_current() for index in self.indexes)

    def search(
        self, query: str, k: int = 10, *, edits: Edits | None = None, filters: Filters = (), operators: bool = False
    ) -> list[Hit]:
        """The best k documents; none if nothing in the query can be matched.

        Args:
            edits: By query word, weights for its translations.
            filters: What every hit must meet, such as `["language=de", "year>=2020"]`.
            operators: Whether `"a phrase"`, `+word` and `-word` require and exclude, or are plain text.
        """
        return self._hits(self._rank_one(query, k, edits, filters, operators).merged)

    def batch_search(
        self,
        queries: Sequence[str],
        qids: Sequence[str],
        k: int = 10,
        threads: int | None = None,
        *,
        filters: Filters = (),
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
        return {qid: self._hits(merged) for qid, merged in self._rank(topics, k, filters)}

    def write_run(
        self,
        topics: Mapping[str, str],
        output: AnyPath,
        k: int = 1000,
        run_format: str = "trec",
        *,
        filters: Filters = (),
        operators: bool = False,
    ) -> None:
        """Search texts by topic id, and write a run that appears whole or not at all."""
        if run_format not in ("trec", "msmarco"):
            raise InputError(f"the run format must be trec or msmarco, not {run_format!r}")
        if spaced := [topic for topic in topics if str(topic).split() != [str(topic)]]:
            raise InputError(f"the topic id {spaced[0]!r} is empty or holds whitespace, which a run cannot carry")
        require_replaceable(output)
        empty = []
        ranked = self._rank(topics, k, filters, judged=len(self.indexes) > 1)
        if operators:
            ranked = ((topic, self._rank_one(text, k, None, filters, True).merged) for topic, text in topics.items())
        with write_bytes(output) as stream:
            for topic, merged in ranked:
                stream.write(format_ranking(topic, merged.docids, merged.scores, self.settings.model, run_format))
                if not merged.docids:
                    empty.append(str(topic))
        if empty:
            listed = ", ".join(empty[:10]) + (", ..." if len(empty) > 10 else "")
            log.warning("%d of %d topics have no results: %s", len(empty), len(topics), listed)

    def explain_hits(
        self, query: str, k: int = 10, *, edits: Edits | None = None, filters: Filters = (), operators: bool = False
    ) -> list[Explanation]:
        """What `search` finds, with each hit's text, the parts of its score, and the words that matched."""
        outcome = self._rank_one(query, k, edits, filters, operators)
        return [self._explain(outcome, rank).explanation for rank in range(len(outcome.merged.docids))]

    def page(
        self,
        query: str,
        k: int = 10,
        offset: int = 0,
        *,
        edits: Edits | None = None,
        filters: Filters = (),
        operators: bool = False,
    ) -> Page:
        """As `explain_hits`, for the k hits after the first `offset`, with their snippets."""
        if not isinstance(offset, Integral) or offset < 0:
            raise InputError(f"the offset must be a whole number from 0 up, not {offset!r}")
        end = self._hit_count(offset + self._hit_count(k))
        outcome = self._rank_one(query, min(end + 1, self._support.max_hits or end + 1), edits, filters, operators)
        found = len(outcome.merged.docids)
        hits = [self._explain(outcome, rank) for rank in range(offset, min(end, found))]
        return Page(hits, found > end, outcome.plans[0].text)

    def explain(self, query: str, docid: str, *, filters: Filters = (), operators: bool = False) -> Explanation:
        """As `explain_hits`, for one hit at any rank."""
        self.text(docid)
        for k in (_USUAL_DEPTH, self._support.max_hits or self.num_docs):
            outcome = self._rank_one(query, k, None, filters, operators)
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

    def gloss(self, text: str, language: str) -> Gloss:
        """A text in one of the documents' languages, such as a hit's, word by word in the queries' language."""
        return self.batch_gloss([text], [language])[0]

    def batch_gloss(self, texts: Sequence[str], languages: Sequence[str]) -> list[Gloss]:
        """What `gloss` gives for each text and its language, at a fraction of the cost."""
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("a text to gloss must be a string, and several must be a list")
        if len(texts) != len(languages):
            raise InputError(f"expected as many texts as languages, but got {len(texts)} and {len(languages)}")
        glosses: dict[int, Gloss] = {}
        for code in dict.fromkeys(languages):
            places = [place for place, language in enumerate(languages) if language == code]
            found = self._glosser([texts[place] for place in places], find_language(code))
            glosses.update(zip(places, found, strict=True))
        return [glosses[place] for place in range(len(texts))]

    def text(self, docid: str) -> str:
        """A document's text below its title, from the first index that has it."""
        return self.shards.stored(docid).document.contents

    def close(self) -> None:
        """Releases its files and memory at once."""
        self.shards.close()
        self._glosser.close()

    def _plans(
        self, query: str, edits: Edits | None, filters: Filters = (), operators: bool = False
    ) -> list[QueryPlan]:
        """One for each shard."""
        shards = self.shards.all
        require_texts({"query": query})
        if edits:
            self._require_weighted()
        checked = checked_edits(edits or {}, self.query_language)
        parsed = parse_operators(query) if operators else Parsed(query, [])
        plans = []
        for shard, its_filters in zip(shards, filters_by_index(self.indexes, filters), strict=True):
            [plan] = _filtered_plans(shard.ranker, [parsed.text], checked, its_filters)
            plans.append(shard.ranker.constrained(plan, parsed.operands, checked))
        return plans

    def _rank_one(self, query: str, k: int, edits: Edits | None, filters: Filters, operators: bool) -> _Outcome:
        plans, k = self._plans(query, edits, filters, operators), self._hit_count(k)
        rankings = [next(shard.ranker.rank([plan], k)) for shard, plan in zip(self.shards.all, plans, strict=True)]
        return _Outcome(plans, rankings, merge(rankings, self._prefixes, k))

    def _rank(
        self, topics: Mapping[str, str], k: int, filters: Filters, judged: bool = True
    ) -> Iterator[tuple[str, Merged]]:
        rankers = [shard.ranker for shard in self.shards.all]
        require_texts(topics)
        remaining, k, by_index = iter(topics), self._hit_count(k), filters_by_index(self.indexes, filters)
        with progress("searching", "topics", total=len(topics), hidden=len(topics) == 1) as bar:
            while ids := list(islice(remaining, _QUERIES_AT_ONCE)):
                texts = [topics[topic] for topic in ids]
                by_shard = [
                    ranker.rank(_filtered_plans(ranker, texts, {}, its_filters), k, judged)
                    for ranker, its_filters in zip(rankers, by_index, strict=True)
                ]
                for topic, *rankings in zip(ids, *by_shard, strict=True):
                    yield topic, merge(rankings, self._prefixes, k)
                    bar.update()

    def _hits(self, merged: Merged) -> list[Hit]:
        hits = list(map(Hit._make, zip(merged.docids, merged.scores.tolist(), strict=True)))
        origins = [shard.origin for shard in self.shards.all]
        confidences = [None] * len(hits) if merged.confidences is None else merged.confidences.tolist()
        for hit, source, confidence in zip(hits, merged.sources.tolist(), confidences, strict=True):
            hit.origin, hit.confidence = origins[source], confidence
        return hits

    def _explain(self, outcome: _Outcome, rank: int) -> Located:
        merged = outcome.merged
        number, place = int(merged.sources[rank]), merged.places[rank]
        shard, ranking = self.shards.all[number], outcome.rankings[number]
        parts = {name: float(part[place]) for name, part in ranking.parts.items()}
        if len(self.indexes) > 1 and ranking.offset:
            parts["collection"] = ranking.offset
        row, document = int(ranking.rows[place]), shard.stored(merged.docids[rank])
        matches = word_matches(shard.index, shard.ranker.pipeline, outcome.plans[number], ranking.documents, row)
        meanings = meanings_of(matches, MODELS[self.settings.model].has_translations)
        passage = best_passage(document, meanings, shard.index.analysis)
        score, language = float(merged.scores[rank]), shard.index.language.code
        explanation = Explanation(document.id, score, parts, matches, document.contents, language)
        explanation.confidence = None if merged.confidences is None else float(merged.confidences[rank])
        explanation.title, explanation.fields, explanation.page = document.title, document.fields, passage.page
        return Located(explanation, shard.number, meanings, passage.snippet)

    def _hit_count(self, k: int) -> int:
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"k must be a whole number of at least 1, not {k!r}")
        self.settings.require_support(self._support, k)
        return int(k)

    def _require_weighted(self) -> None:
        if not MODELS[self.settings.model].has_translations:
            raise InputError(f"only hybrid and psq have weighted translations, not {self.settings.model}")


def _filtered_plans(
    ranker: Ranker, texts: Sequence[str], edits: Edits, filters: Sequence[Filter] | None
) -> list[QueryPlan]:
    """With None for `filters`, the shard is ruled out, and its plans find nothing."""
    if filters is None:
        return list(map(QueryPlan, texts))
    plans = ranker.plans(texts, edits)
    return [replace(plan, filters=filters) for plan in plans] if filters else plans
