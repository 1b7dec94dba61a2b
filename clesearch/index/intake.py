"""One pass over a collection, which feeds an engine and counts the words."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from clesearch.documents.batch import Batch
from clesearch.documents.details import details_of, normalised
from clesearch.documents.document import Document
from clesearch.index.counting import WordCounter
from clesearch.index.documents import Documents
from clesearch.support.progress import progress

Sink = Callable[[Batch, Documents], None]
"""Takes documents with their texts, and the same as numbers of words."""

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 250, 1 << 20
_BLOCK_DOCUMENTS, _BLOCK_CHARACTERS = 20_000, 1 << 23


def counted(documents: Iterable[Document], sink: Sink, counter: WordCounter) -> Iterator[Documents]:
    """The documents in blocks. The sink gets small batches, so that it has work while the next words are looked up."""
    waiting: list[Documents] = []
    count = characters = 0
    with progress("indexing", "documents") as bar:
        for batch in _batches(documents):
            numbered = counter.numberer.documents(batch.docids, batch.contents)
            waiting.append(replace(numbered, details=batch.details.__getitem__) if any(batch.details) else numbered)
            sink(batch._replace(terms=counter.terms(numbered)), numbered)
            bar.update(len(numbered))
            count += len(numbered)
            characters += sum(map(len, batch.contents)) + sum(map(len, batch.details))
            if count >= _BLOCK_DOCUMENTS or characters >= _BLOCK_CHARACTERS:
                yield counter.add(Documents.joined(waiting))
                waiting, count, characters = [], 0, 0
    if waiting:
        yield counter.add(Documents.joined(waiting))


def _batches(documents: Iterable[Document]) -> Iterator[Batch]:
    """Without their terms."""
    taken, contents, details, characters = [], [], [], 0
    for document in map(normalised, documents):
        taken.append(document)
        contents.append(document.contents)
        details.append(details_of(document))
        characters += len(contents[-1]) + len(details[-1])
        if len(taken) == _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield Batch(taken, contents, None, details)
            taken, contents, details, characters = [], [], [], 0
    if taken:
        yield Batch(taken, contents, None, details)
