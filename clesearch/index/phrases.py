"""Pairs of words that the collection uses as one: `operating system`, `bệnh viện`. A single word may stand for them."""

from pathlib import Path

import numpy as np

from clesearch.index.centred import CentredWords
from clesearch.index.documents import Documents
from clesearch.index.lexicon import written_forms
from clesearch.index.vocabulary import Vocabulary
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, Ints, load_mapped, save_array, unit
from clesearch.text.languages import Language

_SAMPLED_WORDS = 3_000_000
_FEWEST, _MOST = 2_000, 20_000
_WORDS_PER_PHRASE = 4
_LOWEST_COUNT = 3
_LOWEST_SHARE = 0.02  # of its rarer word's occurrences
_LOWEST_LIFT = 8  # times as frequent as by chance
_TINY = 2_000  # words; any pair in so small a collection seems frequent


class Phrases:
    """Row i is `words[i]`, two words with at most a stopword between them, and its centred unit vector.

    The rows are in the order of the two words' stems.
    """

    def __init__(self, folder: Path) -> None:
        self.words: Ints = load_mapped(folder / "words.npy")
        """The numbers of the first word, the stopword or -1, and the second word."""
        self.shares: Floats = load_mapped(folder / "shares.npy")
        """For each of the two, the share of its stem's occurrences that are in this phrase."""
        self.vectors: Floats = load_mapped(folder / "vectors.npy")


def write_phrases(
    folder: Path, documents: Documents, vocabulary: Vocabulary, words: CentredWords, space: Space, language: Language
) -> None:
    """Only an encoder has vectors for phrases."""
    triples: Ints = np.empty((0, 3), np.int32)
    shares: Floats = np.empty((0, 2), np.float32)
    vectors: Floats = np.empty((0, len(words.centre)), np.float32)
    if space.costly and len(words.numbers):
        triples, shares = _frequent_pairs(documents, vocabulary, language)
    if len(triples):
        gap = " " if language.has_spaces else ""
        texts = [gap.join(written_forms(vocabulary, triple[triple >= 0])) for triple in triples]
        embedded = space.embed(language, texts)
        is_known = embedded.any(axis=1)
        triples, shares, vectors = triples[is_known], shares[is_known], unit(unit(embedded[is_known]) - words.centre)
    _save(folder, triples, shares, vectors)


def is_sampled(documents: Documents) -> bool:
    """Whether phrases are counted in only some of them. A small update would then change little but the sample."""
    return len(documents.tokens) > _SAMPLED_WORDS


def kept_phrases(old: Phrases, new_number: Ints, vocabulary: Vocabulary) -> Ints:
    """The rows whose words are still there after an update, in their new order."""
    kept = np.flatnonzero(((old.words < 0) | (new_number[old.words] >= 0)).all(axis=1))
    first, second = vocabulary.stem_of[new_number[old.words[kept, ::2]]].T
    return kept[np.lexsort((second, first))]


def write_kept_phrases(folder: Path, old: Phrases, kept: Ints, new_number: Ints) -> None:
    triples = old.words[kept]
    _save(folder, np.where(triples >= 0, new_number[triples], -1), old.shares[kept], old.vectors[kept])


def _save(folder: Path, triples: Ints, shares: Floats, vectors: Floats) -> None:
    save_array(folder / "words.npy", triples)
    save_array(folder / "shares.npy", shares)
    save_array(folder / "vectors.npy", vectors)


def _frequent_pairs(documents: Documents, vocabulary: Vocabulary, language: Language) -> tuple[Ints, Floats]:
    """Counted by their stems, and given in their commonest form."""
    step = max(1, -(-len(documents.tokens) // _SAMPLED_WORDS))
    sample = documents.select(np.arange(0, len(documents), step))
    tokens, starts = sample.tokens[: 2 * _SAMPLED_WORDS], sample.offsets
    content = np.flatnonzero(~vocabulary.is_stopword[tokens])
    first, second = content[:-1], content[1:]
    is_word = np.array([not word[0].isdigit() for word in vocabulary.words], bool)
    is_pair = (second - first <= 2) & is_word[tokens[first]] & is_word[tokens[second]]
    is_pair &= np.searchsorted(starts, first, "right") == np.searchsorted(starts, second, "right")
    first, second = first[is_pair], second[is_pair]

    stems = vocabulary.stem_of[tokens].astype(np.int64)
    pairs, pair_of, counts = np.unique(stems[first] << 32 | stems[second], return_inverse=True, return_counts=True)
    alone = np.bincount(stems)[np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])].astype(np.float32)
    shares = (counts[:, None] / alone).astype(np.float32)
    is_bound = (counts * float(len(content)) / alone.prod(axis=1) >= _LOWEST_LIFT) | (len(content) < _TINY)
    is_bound &= (shares.max(axis=1) >= _LOWEST_SHARE) & (pairs >> 32 != pairs & 0xFFFFFFFF)
    if language.has_short_words:  # most words are such pairs
        room = len(vocabulary)
    else:
        room = len(vocabulary) // _WORDS_PER_PHRASE
        is_bound &= counts >= _LOWEST_COUNT
    bound = np.flatnonzero(is_bound)
    worth = counts[bound] * np.sqrt(shares[bound].max(axis=1))
    chosen = np.sort(bound[np.argsort(-worth, kind="stable")[: min(max(room, _FEWEST), _MOST)]])

    places = np.flatnonzero(np.isin(pair_of, chosen))
    first, second = first[places], second[places]
    between = np.where(second - first == 2, tokens[second - 1], -1)
    forms, times = np.unique(
        np.column_stack([pair_of[places], tokens[first], between, tokens[second]]), axis=0, return_counts=True
    )
    forms = forms[np.lexsort((-times, forms[:, 0]))]
    return forms[np.diff(forms[:, 0], prepend=-1) > 0, 1:].astype(np.int32), shares[chosen]
