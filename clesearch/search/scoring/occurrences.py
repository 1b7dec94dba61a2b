"""Where the words of a query occur in some documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.vocabulary import Vocabulary
from clesearch.search.nearness import Nearness
from clesearch.search.plan import QueryWord
from clesearch.search.targets import NO_STEM, Targets
from clesearch.support.arrays import Floats, Ints, spans

LONGEST_WINDOW = 64
_ALL_WINDOWS = 3 * LONGEST_WINDOW  # a multiple of each window's size, so that all start with the document
_COMPARED_WORDS = 20_000
_LOWEST_SURENESS = 0.15
_INFLECTED = 0.95  # a stem may be that of another word: Kuchen and Küchen


class Occurrences(NamedTuple):
    """One entry for each query word and each place where it matches, sorted by word and then by place."""

    word: Ints
    document: Ints
    position: Ints
    """In the document. Stopwords take no positions, unless the query asks for them."""
    place: Ints
    """The position on one line of all documents, on which no window holds words of two."""
    weight: Floats
    sureness: Floats
    idf: Floats
    """Of the document's word."""
    sizes: Ints
    """Of each document, in positions."""
    title_sizes: Ints
    title_precision: Floats
    precision: Floats
    """Of each document, the mean over its words, weighted by IDF, of their best sureness for a query word."""


def find_occurrences(
    words: Sequence[QueryWord], documents: Documents, rows: Ints, vocabulary: Vocabulary, nearness: Nearness
) -> Occurrences:
    tokens = documents.words_of_each(rows)
    of_related, related = _related(words, tokens, vocabulary, nearness)
    targets = Targets.joined([*(word.targets for word in words), related])
    of_word = np.append(np.repeat(np.arange(len(words)), [len(word.targets.stem) for word in words]), of_related)
    by_stem = np.argsort(targets.stem, kind="stable")
    stems, starts, counts = np.unique(targets.stem[by_stem], return_index=True, return_counts=True)
    slot_of = np.zeros(len(vocabulary.stems), np.int32)
    slot_of[stems] = np.arange(1, len(stems) + 1)

    lengths = documents.sizes(rows)
    token_stems = vocabulary.stem_of.take(tokens)
    slots = slot_of.take(token_stems)
    kept = np.flatnonzero(~vocabulary.is_stop_stem.take(token_stems) | (slots > 0))
    offsets = np.append(0, np.cumsum(lengths))
    bounds, title_ends = (
        np.searchsorted(kept, offsets),
        np.searchsorted(kept, offsets[:-1] + documents.title_sizes[rows]),
    )
    tokens, token_stems, slots = tokens.take(kept), token_stems.take(kept), slots.take(kept)

    matching = np.flatnonzero(slots)
    slots = slots[matching] - 1
    at, entries = np.repeat(matching, counts[slots]), by_stem[spans(starts[slots], counts[slots])]
    second = targets.second[entries]
    is_whole = (second == NO_STEM) | (second == token_stems.take(at + 1, mode="clip"))
    order = np.flatnonzero(is_whole)
    order = order[np.argsort(of_word[entries[order]].astype(np.int16), kind="stable")]
    at, entries = at[order], entries[order]
    word, found = of_word[entries], targets.at(entries)
    sureness = found.sureness * np.where(found.word == tokens[at], np.float32(1), np.float32(_INFLECTED))

    explained = np.zeros(len(tokens) + 1, np.float32)
    np.maximum.at(explained, at, sureness)
    is_phrase = found.second != NO_STEM
    np.maximum.at(explained, at[is_phrase] + 1, sureness[is_phrase])
    idf = np.append(vocabulary.stem_idf.take(tokens), np.float32(0))
    sizes = np.diff(bounds)
    # Sums over each title and over the rest, in turn.
    cuts = np.column_stack([bounds[:-1], title_ends]).ravel()
    is_filled = np.diff(cuts, append=bounds[-1]) > 0
    whole, accounted = ((np.add.reduceat(each, cuts) * is_filled).reshape(-1, 2) for each in (idf, idf * explained))

    # A word and a phrase that starts with it may both match at one place.
    firsts = np.flatnonzero(np.diff(word * len(explained) + at, prepend=-1))
    at = at[firsts]
    document = np.searchsorted(bounds, at, "right") - 1
    position = at - bounds[document]
    room = (sizes // _ALL_WINDOWS + 2) * _ALL_WINDOWS
    return Occurrences(
        word=word[firsts],
        document=document,
        position=position,
        place=(np.cumsum(room) - room)[document] + position,
        weight=np.maximum.reduceat(found.weight, firsts),
        sureness=np.maximum.reduceat(sureness, firsts),
        idf=idf[at],
        sizes=sizes,
        title_sizes=title_ends - bounds[:-1],
        precision=accounted.sum(axis=1) / np.maximum(whole.sum(axis=1), 1e-6),
        title_precision=accounted[:, 0] / np.maximum(whole[:, 0], 1e-6),
    )


def _related(
    words: Sequence[QueryWord], tokens: Ints, vocabulary: Vocabulary, nearness: Nearness
) -> tuple[Ints, Targets]:
    """Words of the first documents that are near a query word, if not among its neighbours, and which word that is."""
    numbers = np.sort(tokens[:_COMPARED_WORDS])
    numbers = numbers[(np.diff(numbers, prepend=-1) > 0) & ~vocabulary.is_stopword[numbers]]
    table = nearness.table(words, numbers)
    places, of_word = np.nonzero(table > _LOWEST_SURENESS)
    sureness = table[places, of_word]
    return of_word, Targets.of_stems(vocabulary.stem_of[numbers[places]], np.zeros_like(sureness), sureness)


def sureness_of(word: QueryWord, numbers: Ints, vocabulary: Vocabulary) -> Floats:
    """For each of these words of the collection. A phrase's counts for both its words."""
    targets, stems = word.targets, vocabulary.stem_of[numbers][:, None]
    forms = np.where(targets.word == numbers[:, None], np.float32(1), np.float32(_INFLECTED))
    matches = (stems == targets.stem) | (stems == targets.second)
    best: Floats = (matches * forms * targets.sureness).max(axis=1, initial=0)
    return best
