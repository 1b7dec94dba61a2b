"""From a searcher to responses."""

from clesearch.search.queries import Edits
from clesearch.search.searcher import Located, Searcher
from clesearch.serve.catalogue import Catalogue, Choice
from clesearch.serve.edits import Corrections
from clesearch.serve.schema import Collection, Document, Hit, Lookup, Match, Offer, Results, Search
from clesearch.serve.snippets import marked, snippet
from clesearch.text.languages import Language, find_language


def results(searcher: Searcher, choice: Choice, search: Search, edits: Edits) -> Results:
    corrections = Corrections(searcher, edits)
    found = searcher.locate_hits(search.q, search.k, edits=corrections.effective)
    return Results(
        query=search.q,
        language=choice.language,
        model=choice.model,
        hits=[_hit(rank, located, choice) for rank, located in enumerate(found, 1)],
        words=corrections.query_words(search.q) if choice.has_translations else None,
    )


def _hit(rank: int, located: Located, choice: Choice) -> Hit:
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
    return Hit(
        docid=explanation.docid,
        score=explanation.score,
        rank=rank,
        index=located.index_number,
        language=explanation.language,
        snippet=snippet(explanation.text, meanings, find_language(explanation.language)),
        matches=matches,
        parts=explanation.parts,
    )


def document(searcher: Searcher, lookup: Lookup, language: Language | None) -> Document:
    stored = searcher.stored(lookup.docid, language, lookup.index)
    segments = marked(stored.text, lookup.mark, stored.language) if lookup.mark else None
    return Document(docid=stored.docid, language=stored.language.code, text=stored.text, segments=segments)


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
