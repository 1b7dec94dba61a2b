"""The answer to one query as JSON values: what the API returns, and what the command prints."""

from collections.abc import Sequence
from typing import Any

from clesearch.search.edited import AppliedEdits
from clesearch.search.filtering import Filters, facets
from clesearch.search.models import MODELS
from clesearch.search.plan import Edits
from clesearch.search.searcher import Located, Searcher
from clesearch.search.snippets import Segment

Json = dict[str, Any]


def answer(
    searcher: Searcher,
    query: str,
    k: int,
    offset: int = 0,
    filters: Filters = (),
    edits: Edits | None = None,
    *,
    gloss: bool = False,
    correct: bool = True,
) -> Json:
    """`serve/schema.py` describes its keys."""
    as_typed = () if correct else searcher.corrections(query)
    applied, model = AppliedEdits(searcher, edits or {}, as_typed), searcher.settings.model
    page = searcher.page(query, k, offset, edits=applied.effective, filters=filters, operators=True)
    hits = [_hit(rank, located) for rank, located in enumerate(page.hits, offset + 1)]
    if gloss:
        _add_glosses(searcher, hits)
    return {
        "query": query,
        "language": searcher.query_language.code,
        "model": model,
        "hits": hits,
        "has_more": page.has_more,
        "facets": facets(searcher.indexes, filters),
        "corrections": searcher.corrections(page.searched, edits=applied.effective),
        "words": applied.query_words(page.searched) if MODELS[model].has_translations else None,
    }


def _hit(rank: int, located: Located) -> Json:
    explanation, shown = located.explanation, located.snippet
    matches = []
    for match in explanation.matches:
        is_marked = match.query_word in located.meanings.get(match.document_word or "", ())
        matches.append(match._asdict() | {"marked": is_marked})
    return {
        "docid": explanation.docid,
        "score": explanation.score,
        "confidence": explanation.confidence,
        "rank": rank,
        "index": located.index_number,
        "language": explanation.language,
        "title": explanation.title,
        "fields": dict(explanation.fields),
        "page": explanation.page,
        "snippet": {"segments": segments(shown.segments), "cut_before": shown.cut_before, "cut_after": shown.cut_after},
        "gloss": None,
        "title_gloss": None,
        "matches": matches,
        "parts": explanation.parts,
    }


def _add_glosses(searcher: Searcher, hits: Sequence[Json]) -> None:
    languages = [hit["language"] for hit in hits]
    passages = ["".join(segment["text"] for segment in hit["snippet"]["segments"]) for hit in hits]
    for key, texts in (("gloss", passages), ("title_gloss", [hit["title"] for hit in hits])):
        for hit, found in zip(hits, searcher.batch_gloss(texts, languages), strict=True):
            hit[key] = found.text


def segments(parts: Sequence[Segment]) -> list[Json]:
    return [{"text": part.text, "matched": bool(part.words), "words": list(part.words)} for part in parts]
