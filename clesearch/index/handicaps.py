"""What is taken off a cosine before the collection's words and phrases are ranked as translations from one language."""

from pathlib import Path

import numpy as np

from clesearch.index.centred import CentredWords, QuerySide
from clesearch.index.phrases import Phrases
from clesearch.index.vocabulary import Vocabulary
from clesearch.space.neighbours import hubness
from clesearch.support.arrays import Flags, Floats, Ints, load_mapped, save_array
from clesearch.text.frequencies import frequencies_among, is_listed
from clesearch.text.languages import Language

_HUBNESS = 0.3
"""CSLS takes 0.5, which favours codes and misspellings: they are far from all frequent words."""
_RARITY = 0.02
_ESTABLISHED = 20  # documents
_STRAY = 0.2
_TIMES_AS_FREQUENT = 3


class Handicaps:
    def __init__(self, folder: Path) -> None:
        self.words: Floats = load_mapped(folder / "words.npy")
        self.phrases: Floats = load_mapped(folder / "phrases.npy")
        """Both by row of their vectors."""
        path = folder / "phrase-hubness.npy"
        self.phrase_hubness: Floats | None = load_mapped(path) if path.exists() else None


def write_handicaps(
    folder: Path,
    vocabulary: Vocabulary,
    words: CentredWords,
    phrases: Phrases,
    side: QuerySide,
    query_language: Language,
    language: Language,
    phrase_hubness: Floats | None = None,
) -> None:
    """For being near to everything, for being rare, and for being a stray word of another language.

    An encoder puts `disktab` far nearer to `disk` than `Festplatte`, so a few such words would take all the weight.
    `phrase_hubness` is given if an update has kept the phrases.
    """
    texts = [vocabulary.words[number].casefold() for number in words.numbers.tolist()]
    is_stray = _in_another_script(texts, vocabulary.frequency[words.numbers].astype(np.float32))
    if is_listed(language):
        is_stray |= _more_frequent_in(query_language, texts, language)
    oddness = is_stray * np.float32(_STRAY)
    documents = vocabulary.stem_frequency[vocabulary.stem_of]
    save_array(folder / "words.npy", _handicap(2 * side.penalty, documents[words.numbers]) + oddness)

    if phrase_hubness is None:
        phrase_hubness = hubness(phrases.vectors, side.frequent)
    save_array(folder / "phrase-hubness.npy", phrase_hubness)
    of_phrases = np.zeros(len(phrases.words), np.float32)
    if len(of_phrases):
        pairs = phrases.words[:, ::2]
        together = np.maximum((documents[pairs] * phrases.shares).max(axis=1), 1)
        of_phrases = _handicap(phrase_hubness, together)
        of_phrases += oddness[words.row_of[pairs]].max(axis=1)
    save_array(folder / "phrases.npy", of_phrases)


def _handicap(hubness: Floats, documents: Floats | Ints) -> Floats:
    result: Floats = (_HUBNESS * hubness + _RARITY * np.maximum(np.log(_ESTABLISHED / documents), 0)).astype(np.float32)
    return result


def _more_frequent_in(foreign: Language, texts: list[str], own: Language) -> Flags:
    dotted = [text.replace("ı", "i") for text in texts]  # Turkish reads the I of an English word as ı
    here, there = frequencies_among(set(texts), own), frequencies_among(set(dotted), foreign)
    pairs = zip(texts, dotted, strict=True)
    return np.array([there.get(other, 0) > _TIMES_AS_FREQUENT * here.get(text, 0) for text, other in pairs], bool)


def _in_another_script(texts: list[str], frequency: Floats) -> Flags:
    is_latin = np.array([text.isascii() and not text.isdigit() for text in texts], bool)
    is_other = np.array([text[0] >= "\u0370" and not "\u1e00" <= text[0] <= "\u1eff" for text in texts], bool)
    return is_latin if frequency[is_other].sum() > frequency[is_latin].sum() else is_other
