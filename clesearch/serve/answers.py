"""From a searcher to responses."""

from contextlib import suppress

from clesearch.index.analysis import Analysis
from clesearch.search import snippets
from clesearch.search.plan import Edits
from clesearch.search.searcher import Located, Searcher, Stored, UnknownDocument
from clesearch.serve.catalogue import Catalogue, Choice
from clesearch.serve.edits import AppliedEdits
from clesearch.serve.schema import Collection, Document, Hit, Lookup, Match, Offer, Results, Search, Segment, Snippet
from clesearch.text.languages import Language


def results(searcher: Searcher, choice: Choice, search: Search, edits: Edits) -> Results:
    applied = AppliedEdits(searcher, edits)
    found = searcher.locate_hits(search.q, search.k, edits=applied.effective)
    return Results(
        query=search.q,
        language=choice.language,
        model=choice.model,
        hits=[_hit(rank, located, choice, searcher) for rank, located in enumerate(found, 1)],
        corrections=searcher.corrections(search.q, edits=applied.effective),
        words=applied.query_words(search.q) if choice.has_translations else None,
    )


def _hit(rank: int, located: Located, choice: Choice, searcher: Searcher) -> Hit:
    explanation = located.explanation
    matches = []
    meanings: dict[str, dict[str, float]] = {}
    for match in sorted(explanation.matches, key=lambda match: -match.weight):
        # Every document has a most similar word. Beside weighted translations, marking it would only mislead.
        worth = match.weight or (0 if choice.has_translations else match.similarity or 0)
        if match.document_word is not None and worth > 0:
            meanings.setdefault(match.document_word, {})[match.query_word] = worth
    for match in explanation.matches:
        is_marked = match.query_word in meanings.get(match.document_word or "", ())
        matches.append(Match(**match._asdict(), marked=is_marked))
    shown = snippets.snippet(explanation.text, meanings, searcher.indexes[located.index_number].analysis)
    return Hit(
        docid=explanation.docid,
        score=explanation.score,
        confidence=explanation.confidence,
        rank=rank,
        index=located.index_number,
        language=explanation.language,
        snippet=Snippet(segments=_segments(shown.segments), cut_before=shown.cut_before, cut_after=shown.cut_after),
        matches=matches,
        parts=explanation.parts,
    )


def _segments(segments: list[snippets.Segment]) -> list[Segment]:
    return [Segment(text=part.text, matched=bool(part.words), words=list(part.words)) for part in segments]


def document(searcher: Searcher, lookup: Lookup, language: Language | None) -> Document:
    stored = searcher.stored(lookup.docid, language, lookup.index)
    segments = None
    if lookup.mark:
        analysis = _analysis_of(stored, searcher, lookup.index)
        words = {_as_counted(word, analysis) for word in lookup.mark} | set(lookup.mark)
        segments = _segments(snippets.marked(stored.text, words, analysis))
    return Document(docid=stored.docid, language=stored.language.code, text=stored.text, segments=segments)


def _analysis_of(stored: Stored, searcher: Searcher, index_number: int | None) -> Analysis:
    for number, index in enumerate(searcher.indexes):
        with suppress(UnknownDocument):
            if index_number in (None, number) and searcher.stored(stored.docid, stored.language, number):
                return index.analysis
    raise UnknownDocument(f"the index has no document {stored.docid!r}")


def _as_counted(word: str, analysis: Analysis) -> str:
    words = analysis.words(word)
    return words[0] if len(words) == 1 else word


def offer(searcher: Searcher, catalogue: Catalogue) -> Offer:
    default = catalogue.default
    return Offer(
        indexes=[
            Collection(name=index.folder.name, language=index.language.code, documents=index.size)
            for index in searcher.indexes
        ],
        languages=catalogue.languages,
        models=catalogue.models,
        models_with_translations=[name for name in catalogue.models if default._replace(model=name).has_translations],
        default_language=default.language,
        default_model=default.model,
    )
