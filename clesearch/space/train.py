"""Monolingual fastText vectors from the user's own text."""

from clesearch.formats.collection import read_collection
from clesearch.space.skipgram import check_seed, train_skipgram, training_splitter, training_text
from clesearch.space.vectors import WordVectors
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import find_language

_BUCKETS_PER_WORD = 10  # about the number of distinct n-grams that a word adds
_MAX_BUCKETS = 2_000_000  # fastText's fixed number, which takes 2.4 GB at 300 dimensions


def train_vectors(
    source: AnyPath,
    language: str,
    *,
    file_format: str | None = None,
    encoding: str | None = None,
    dimension: int = 300,
    epochs: int = 5,
    min_count: int = 5,
    window: int = 5,
    seed: int = 0,
    threads: int | None = None,
    max_words: int = 200_000,
) -> WordVectors:
    """Skip-gram with character 3- to 6-grams (Bojanowski et al., TACL 2017) on a collection, at fastText's settings.

    By default there is a thread a core. Only with `threads=1` does a seed give the same vectors again.
    """
    if dimension < 2:
        raise InputError(f"dimension must be at least 2, not {dimension}")
    counts = {"epochs": epochs, "min_count": min_count, "window": window, "threads": threads, "max_words": max_words}
    for name, value in counts.items():
        if value is not None and value < 1:
            raise InputError(f"{name} must be above 0, not {value}")
    check_seed(seed)
    found = find_language(language)
    documents = read_collection(source, file_format, encoding)
    split = training_splitter(found)
    with training_text(split(document.text) for document in documents) as text:
        vocabulary = text.vocabulary(min_count, max_words)
        matrix = train_skipgram(
            text,
            vocabulary,
            subwords=True,
            threads=threads or 0,
            vector_size=dimension,
            window=window,
            epochs=epochs,
            seed=seed,
            alpha=0.05,
            sample=1e-4,
            bucket=min(_BUCKETS_PER_WORD * len(vocabulary), _MAX_BUCKETS),
        )
    return WordVectors(found, list(vocabulary), matrix)
