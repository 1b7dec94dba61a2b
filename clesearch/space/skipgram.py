"""Skip-gram training with gensim, on text that is split once and kept on disk between epochs."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

import numpy as np

from clesearch.lucene.analysis import word_splitter
from clesearch.support.arrays import Floats
from clesearch.support.errors import InputError
from clesearch.support.progress import progress
from clesearch.support.threads import cores
from clesearch.text.languages import Language
from clesearch.text.words import WordSplitter

MIN_WORDS = 10
_MIN_TOKENS = 100
_PIECE_TOKENS = 10_000  # gensim silently drops what a sentence has beyond that


def training_splitter(language: Language) -> WordSplitter:
    """Splits as search does, but keeps stopwords: frequent words anchor an alignment."""
    return word_splitter(replace(language, stop_list=None))


class TrainingText:
    """Documents as lists of words, in pieces that gensim takes whole. Only their `counts` are in memory."""

    def __init__(self, documents: Iterable[list[str]], spool: IO[bytes]) -> None:
        self._spool = spool
        self.counts: Counter[str] = Counter()
        with progress("reading text", "documents", documents) as bar:
            for words in bar:
                self.counts.update(words)
                for start in range(0, len(words), _PIECE_TOKENS):
                    spool.write(" ".join(words[start : start + _PIECE_TOKENS]).encode() + b"\n")
        spool.flush()

    def __iter__(self) -> Iterator[list[str]]:
        self._spool.seek(0)
        return (line[:-1].decode().split(" ") for line in self._spool)

    def vocabulary(self, min_count: int, max_words: int | None = None) -> dict[str, int]:
        """The words to train with their counts, most frequent first."""
        frequent = [(word, count) for word, count in self.counts.most_common() if count >= min_count]
        if len(frequent) < MIN_WORDS or self.counts.total() < _MIN_TOKENS:
            raise InputError(
                f"too little text to train on: {self.counts.total():,} words, of which {len(frequent):,} distinct ones "
                f"reach the minimum count of {min_count}; the least is {_MIN_TOKENS} and {MIN_WORDS}"
            )
        return dict(frequent[:max_words])


@contextmanager
def training_text(documents: Iterable[list[str]]) -> Iterator[TrainingText]:
    # Reading first also brings out bad input here: an error in one of gensim's threads would hang it.
    with tempfile.TemporaryFile() as spool:
        yield TrainingText(documents, spool)


def check_seed(seed: int) -> None:
    if not 0 <= seed < 1 << 32:
        raise InputError(f"seed must be between 0 and {(1 << 32) - 1}, not {seed}")


def train_skipgram(
    text: TrainingText, vocabulary: dict[str, int], *, subwords: bool, threads: int, **settings: Any
) -> Floats:
    """One row for each word of `vocabulary`. `settings` have gensim's names; 0 `threads` is one a core."""
    from gensim.models import FastText, Word2Vec

    model = (FastText if subwords else Word2Vec)(sg=1, min_count=1, workers=threads or cores(), **settings)
    model.build_vocab_from_freq(dict(vocabulary))
    tokens = text.counts.total()
    with progress("training", "words", total=tokens * model.epochs) as bar:

        class Counted:
            def __iter__(self) -> Iterator[list[str]]:
                for piece in text:
                    yield piece
                    bar.update(len(piece))

        model.train(Counted(), total_words=tokens, epochs=model.epochs)
    matrix: Floats = model.wv.vectors[[model.wv.key_to_index[word] for word in vocabulary]]
    if not np.isfinite(matrix).all():
        raise InputError("training diverged; lower the rate")
    return matrix
