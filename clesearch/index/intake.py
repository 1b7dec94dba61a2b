"""One pass over a collection, which feeds an engine and counts the words."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from clesearch.formats.records import Record
from clesearch.index.counting import WordCounter
from clesearch.index.documents import Documents
from clesearch.support.progress import progress
from clesearch.text.words import normalise

Sink = Callable[[Sequence[str], Sequence[str], Sequence[str] | None], None]
"""Takes a batch of ids, texts and, if the analysis has a field of its own, the terms for that."""

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 250, 1 << 20
_BLOCK_DOCUMENTS, _BLOCK_CHARACTERS = 20_000, 1 << 23


def counted(records: Iterable[Record], sink: Sink, counter: WordCounter) -> Iterator[Documents]:
    """The documents in blocks. The sink gets small batches, so that it has work while the next words are looked up."""
    waiting: list[Documents] = []
    documents = characters = 0
    with progress("indexing", "documents") as bar:
        for docids, texts in _batches(records):
            waiting.append(counter.numberer.documents(docids, texts))
            sink(docids, texts, counter.terms(waiting[-1]))
            bar.update(len(docids))
            documents, characters = documents + len(docids), characters + sum(map(len, texts))
            if documents >= _BLOCK_DOCUMENTS or characters >= _BLOCK_CHARACTERS:
                yield counter.add(Documents.joined(waiting))
                waiting, documents, characters = [], 0, 0
    if waiting:
        yield counter.add(Documents.joined(waiting))


def _batches(records: Iterable[Record]) -> Iterator[tuple[list[str], list[str]]]:
    docids, texts, characters = [], [], 0
    for docid, text in records:
        docids.append(docid)
        texts.append(normalise(text))
        characters += len(text)
        if len(docids) == _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield docids, texts
            docids, texts, characters = [], [], 0
    if docids:
        yield docids, texts
