"""CL-CD: skip-gram on documents that are merged with their counterparts in the other language."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Literal

from clesearch.align.method import Mapped, Method
from clesearch.formats.records import Record
from clesearch.space.skipgram import check_seed, train_skipgram, training_splitter, training_text
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Ints
from clesearch.support.errors import InputError
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClCd(Method):
    """Vulić and Moens, "Monolingual and Cross-Lingual Information Retrieval Models Based on (Bilingual) Word
    Embeddings" (SIGIR 2015) and "Bilingual Distributed Word Representations from Document-Aligned Comparable Data"
    (JAIR 2016).

    Each pair of documents becomes one pseudo-document, so that a word's window holds words of both languages, and
    skip-gram with negative sampling is trained on these. `merge` is "ratio" (2016) or "shuffle" (2015).

    Departures: 5 negatives and 5 epochs, as the authors' 25 and 15 take hours on a CPU; words are tagged by language,
    so that homographs stay apart; and a pseudo-document is trained in pieces of 10,000 words, which no window spans.
    """

    dictionary: ClassVar[Literal["needed", "optional", "unused"]] = "unused"
    authors: ClassVar[dict[str, Any]] = {"negatives": 25, "epochs": 15}
    positive: ClassVar[tuple[str, ...]] = ("dimension", "window", "negatives", "rate", "epochs", "min_count")
    fractions: ClassVar[tuple[str, ...]] = ("subsampling", "rate")

    merge: str = "ratio"
    dimension: int = 300
    window: int = 60
    negatives: int = 5
    subsampling: float = 1e-4
    rate: float = 0.025
    epochs: int = 5
    min_count: int = 5
    seed: int = 0
    threads: int = 1
    """0 is one a core. Only with 1 does a seed give the same vectors again."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_seed(self.seed)
        if self.merge not in ("ratio", "shuffle"):
            raise InputError(f"merge must be ratio or shuffle, not {self.merge!r}")

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        """What `train` gives is in one space already."""
        return source.matrix, target.matrix

    def train(
        self,
        source_documents: Iterable[Record],
        source_language: str,
        target_documents: Iterable[Record],
        target_language: str,
    ) -> tuple[WordVectors, WordVectors]:
        """Documents with the same id are a pair. The source's texts are held in memory, and the target's streamed."""
        source, target = find_language(source_language), find_language(target_language)
        if source == target:
            raise InputError(f"the documents need two languages, but both are {source.code}")
        with training_text(self._merged(_paired(source_documents, target_documents), source, target)) as text:
            vocabulary = text.vocabulary(self.min_count)
            tokens = list(vocabulary)
            source_rows, target_rows = (self._rows_of(language, tokens) for language in (source, target))
            matrix = train_skipgram(
                text,
                vocabulary,
                subwords=False,
                threads=self.threads,
                vector_size=self.dimension,
                window=self.window,
                negative=self.negatives,
                sample=self.subsampling,
                alpha=self.rate,
                epochs=self.epochs,
                seed=self.seed,
            )
        return (
            WordVectors(source, list(source_rows), matrix[list(source_rows.values())]),
            WordVectors(target, list(target_rows), matrix[list(target_rows.values())]),
        )

    def _merged(self, pairs: Iterable[tuple[str, str]], source: Language, target: Language) -> Iterator[list[str]]:
        split_source, split_target = training_splitter(source), training_splitter(target)
        random = Random(self.seed)
        for source_text, target_text in pairs:
            first = [f"{source.code}:{word}" for word in split_source(source_text)]
            second = [f"{target.code}:{word}" for word in split_target(target_text)]
            if self.merge == "ratio":
                yield merge_by_ratio(first, second)
            else:
                yield random.sample(first + second, len(first) + len(second))

    def _rows_of(self, language: Language, tokens: list[str]) -> dict[str, int]:
        tag = f"{language.code}:"
        rows = {token.removeprefix(tag): row for row, token in enumerate(tokens) if token.startswith(tag)}
        if not rows:
            raise InputError(f"too little text to train on: no {language.code} word occurs {self.min_count} times")
        return rows


def merge_by_ratio(first: list[str], second: list[str]) -> list[str]:
    """⌊long/short⌋ words of the longer text before each word of the shorter, in their order; leftovers last."""
    long, short = (first, second) if len(first) >= len(second) else (second, first)
    ratio = len(long) // max(len(short), 1)
    merged: list[str] = []
    for place, word in enumerate(short):
        merged += long[place * ratio : (place + 1) * ratio]
        merged.append(word)
    return merged + long[len(short) * ratio :]


def _paired(source: Iterable[Record], target: Iterable[Record]) -> Iterator[tuple[str, str]]:
    waiting = {record.id: record.text for record in source}
    paired = unpaired = 0
    for record in target:
        if record.id in waiting:
            paired += 1
            yield waiting.pop(record.id), record.text
        else:
            unpaired += 1
    if not paired:
        raise InputError("the source and target documents share no id; a document and its counterpart need the same")
    if waiting or unpaired:
        counts = f"{len(waiting):,} source and {unpaired:,} target"
        log.warning("skipped %s documents whose id the other side lacks; %s pairs remain", counts, f"{paired:,}")
