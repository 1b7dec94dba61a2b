"""The user's own translations, as stems."""

import logging
from collections.abc import Iterable

from clesearch.index.analysis import tokenizer
from clesearch.index.store import Index
from clesearch.index.vocabulary import STOP_MARK
from clesearch.search.translation.containing import Containers
from clesearch.text.folding import plain
from clesearch.text.languages import Language
from clesearch.text.words import fold

log = logging.getLogger(__name__)


def glossary_stems(pairs: Iterable[tuple[str, str]], language: Language, index: Index) -> dict[str, list[str]]:
    """For each query word, the stems of its translations that occur, if only within compounds."""
    translations_of: dict[str, list[str]] = {}
    for word, translation in pairs:
        translations_of.setdefault(fold(plain(word), language), []).append(translation)
    if unusable := [word for word in translations_of if len(tokenizer(language).tokens(word)) != 1]:
        log.warning("glossary: phrases are skipped (%d, such as %r)", len(unusable), unusable[0])
    texts = [text for listed in translations_of.values() for text in listed]
    stems = stems_that_occur(texts, index)
    if absent := [text for text in texts if not stems[text]]:
        hint = "; query words go in its first column" if 2 * len(absent) > len(texts) else ""
        log.warning("glossary: the collection lacks %d of its translations, such as %r%s", len(absent), absent[0], hint)
    return {word: sorted({stem for text in listed for stem in stems[text]}) for word, listed in translations_of.items()}


def stems_that_occur(texts: Iterable[str], index: Index) -> dict[str, list[str]]:
    """Of each text in the collection's language. Stopwords count only in a text that has nothing else."""
    words_of = {text: index.analysis.words(text) for text in texts}
    words = list({word: None for listed in words_of.values() for word in listed})
    stem_of = dict(zip(words, index.analysis.stems(words), strict=True))
    containers, found = Containers(index), {}
    for text, listed in words_of.items():
        stems = [stem_of[word] for word in listed if stem_of[word]]
        stems = [stem for stem in stems if not stem.startswith(STOP_MARK)] or stems
        found[text] = [stem for stem in stems if stem in index.vocabulary.stem_numbers or containers.of(stem)]
    return found
