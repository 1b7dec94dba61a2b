"""From a searcher to responses."""

from clesearch.index.analysis import Analysis
from clesearch.search import snippets
from clesearch.search.answer import answer, segments
from clesearch.search.filtering import field_names
from clesearch.search.passage import best_passage
from clesearch.search.plan import Edits
from clesearch.search.searcher import Searcher
from clesearch.serve.catalogue import Catalogue
from clesearch.serve.schema import (
    Collection,
    Document,
    Gloss,
    GlossedWord,
    Glosses,
    Lookup,
    Offer,
    Results,
    Search,
    Segment,
)
from clesearch.text.languages import Language


def results(searcher: Searcher, search: Search, edits: Edits) -> Results:
    found = answer(
        searcher, search.q, search.k, search.offset, search.filter, edits, gloss=search.gloss, correct=search.correct
    )
    return Results.model_validate(found)


def glosses(searcher: Searcher, texts: list[str], languages: list[str]) -> Glosses:
    listed = []
    for gloss in searcher.batch_gloss(texts, languages):
        words = [GlossedWord(text=word.text, gloss=word.gloss) for word in gloss.words]
        listed.append(Gloss(text=gloss.text, words=words))
    return Glosses(glosses=listed)


def document_languages(searcher: Searcher) -> list[str]:
    return sorted({index.language.code for index in searcher.indexes})


def document(searcher: Searcher, lookup: Lookup, language: Language | None) -> Document:
    stored, shard = searcher.shards.stored(lookup.docid, language, lookup.index)
    text, analysis = stored.contents, shard.index.analysis
    marked, page = None, None
    if lookup.mark:
        words = {_as_counted(word, analysis) for word in lookup.mark} | set(lookup.mark)
        marked = list(map(Segment.model_validate, segments(snippets.marked(text, words, analysis))))
        if stored.pages:
            page = best_passage(stored, {word: {word: 1} for word in words}, analysis).page
    return Document(
        docid=stored.id,
        language=shard.index.language.code,
        title=stored.title,
        fields=dict(stored.fields),
        text=text,
        pages=[start + len(text) - len(stored.text) for start in stored.pages],
        page=page,
        segments=marked,
    )


def _as_counted(word: str, analysis: Analysis) -> str:
    words = analysis.words(word)
    return words[0] if len(words) == 1 else word


def _collections(searcher: Searcher) -> list[Collection]:
    found: dict[int, Collection] = {}
    for shard in searcher.shards.all:
        code, size = shard.index.language.code, shard.index.size
        whole = found.setdefault(shard.number, Collection(name=shard.name, language=code, languages={}, documents=0))
        whole.languages[code] = size
        whole.documents += size
    return list(found.values())


def offer(searcher: Searcher, catalogue: Catalogue) -> Offer:
    default = catalogue.default
    return Offer(
        indexes=_collections(searcher),
        fields=field_names(searcher.indexes),
        languages=catalogue.languages,
        models=catalogue.models,
        models_with_translations=[name for name in catalogue.models if default._replace(model=name).has_translations],
        translates_from=document_languages(searcher) if catalogue.translator else [],
        default_language=default.language,
        default_model=default.model,
    )
