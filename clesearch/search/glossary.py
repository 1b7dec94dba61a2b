"""The user's own translations, as stems of the collection."""

import logging
from collections.abc import Iterable

from clesearch.index.store import Index
from clesearch.lucene.analysis import word_splitter
from clesearch.text.languages import Language
from clesearch.text.words import fold

log = logging.getLogger(__name__)


def glossary_stems(pairs: Iterable[tuple[str, str]], language: Language, index: Index) -> dict[str, list[int]]:
    """For each query word, the numbers of its translations' stems, in order. Entries of no use are reported."""
    translations_of: dict[str, list[str]] = {}
    for word, translation in pairs:
        translations_of.setdefault(fold(word, language), []).append(translation)
    split = word_splitter(language)
    if unusable := [word for word in translations_of if split(word) != [word]]:
        log.warning("glossary: phrases and stopwords are skipped (%d, such as %r)", len(unusable), unusable[0])
    texts = [text for listed in translations_of.values() for text in listed]
    analysed, numbers = zip(texts, index.analyzer.terms_of_each(texts), strict=True), index.vocabulary.stem_numbers
    stems = {text: {numbers[term] for term in terms if term in numbers} for text, terms in analysed}
    if absent := [text for text in texts if not stems[text]]:
        hint = "; query words go in its first column" if 2 * len(absent) > len(texts) else ""
        log.warning("glossary: the collection lacks %d of its translations, such as %r%s", len(absent), absent[0], hint)
    return {word: sorted({stem for text in listed for stem in stems[text]}) for word, listed in translations_of.items()}
