"""Writing a Lucene index that stock Pyserini can search."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from clesearch.documents.batch import Batch
from clesearch.documents.details import fields_in
from clesearch.documents.filters import keywords_of
from clesearch.lucene.analysis import Analyzer
from clesearch.lucene.jvm import JAVA_LOCK, bind, java, java_errors_as, lucene, open_directory, view
from clesearch.lucene.query import CONTENTS, KEYWORDS, WORDS

_WRITER = "org.apache.lucene.index.IndexWriter"
_LONGEST_TERM = 4096
_QUEUED = 2  # batches, so that Lucene does not wait for Python's turn between two
_OF_TEXT = "(Ljava/lang/String;Ljava/lang/CharSequence;Lorg/apache/lucene/index/IndexableFieldType;)V"
_SETTERS = {"setStringValue": "(Ljava/lang/String;)V", "setBytesValue": "([B)V"}


@contextmanager
def lucene_writer(folder: Path, analyzer: Analyzer) -> Iterator["LuceneWriter"]:
    """Adds to the index in the folder, or starts one. It is committed on leaving without an error."""
    with java_errors_as(OSError):
        with JAVA_LOCK:
            by_field = java("java.util.HashMap")()
            for name in (WORDS, KEYWORDS):
                by_field.put(name, lucene("analysis.core.WhitespaceAnalyzer")(_LONGEST_TERM))
            wrapper = lucene("analysis.miscellaneous.PerFieldAnalyzerWrapper")(analyzer.java, by_field)
            config = lucene("index.IndexWriterConfig")(wrapper)
            config.setRAMBufferSizeMB(256.0)
            config.setUseCompoundFile(False)
            policy = lucene("index.LogByteSizeMergePolicy")()  # merges neighbours only, keeping order
            policy.setNoCFSRatio(0.0)
            config.setMergePolicy(policy)
            writer = lucene("index.IndexWriter")(open_directory(folder), config)
        try:
            with ThreadPoolExecutor(1) as thread:
                wrapped = LuceneWriter(writer, analyzer, thread)
                yield wrapped
                wrapped.wait()
            bind(writer, _WRITER, "close", "()V")()
        finally:
            with JAVA_LOCK:
                writer.rollback()  # nothing to undo after close


class LuceneWriter:
    """Lucene numbers documents in the order given, empty ones too, and works on them while the caller goes on.

    The fields are those of Pyserini's `--storeContents`. Its own indexer drops empty documents and reorders batches.
    """

    def __init__(self, writer: Any, analyzer: Analyzer, thread: ThreadPoolExecutor) -> None:
        self._writer, self._thread = writer, thread
        self._add = bind(writer, _WRITER, "addDocuments", "(Ljava/lang/Iterable;)J")
        self._merge, self._commit = bind(writer, _WRITER, "forceMerge", "(I)V"), bind(writer, _WRITER, "commit", "()J")
        self._batches = cycle([_JavaBatch(analyzer) for _ in range(_QUEUED + 1)])  # one is filled while others are read
        self._queued: deque[Future[Any]] = deque()

    def add(self, batch: Batch) -> None:
        self._start(self._add, next(self._batches).filled(batch))

    def delete(self, docids: Iterable[str]) -> None:
        """Of those that were added before."""
        if listed := list(docids):
            self.wait()
            with JAVA_LOCK:
                terms = [lucene("index.Term")("id", docid) for docid in listed]
            bind(self._writer, _WRITER, "deleteDocuments", "([Lorg/apache/lucene/index/Term;)J")(terms)

    def compact(self) -> None:
        """Into one segment without deleted documents: a query looks up each of its many terms in every segment."""
        self.wait()
        self._start(self._merge_and_commit, partial(self._merge, 1))

    def expunge(self) -> None:
        """Rewrites the segments that have deleted documents, which would go on counting in Lucene's statistics."""
        self.wait()
        self._start(self._merge_and_commit, bind(self._writer, _WRITER, "forceMergeDeletes", "()V"))

    def _merge_and_commit(self, merge: Callable[[], None]) -> None:
        merge()
        self._commit()

    def wait(self, but_for: int = 0) -> None:
        while len(self._queued) > but_for:
            self._queued.popleft().result()

    def _start(self, call: Any, argument: Any) -> None:
        self.wait(but_for=_QUEUED - 1)
        self._queued.append(self._thread.submit(call, argument))


class _Fields(NamedTuple):
    id: Any
    sort_key: Any
    contents: Any
    stored: Any
    """Only where `contents` gets a rewritten text."""
    words: Any


class _JavaBatch:
    """Documents that are refilled, because making Java objects from Python costs more than indexing a sentence."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._fields: list[_Fields] = []
        self._keywords: list[Any] = []
        self._as_field = view("org.apache.lucene.document.Field", _SETTERS)
        with JAVA_LOCK:
            self._documents = java("java.util.ArrayList")()
            self._empty = java("java.lang.String")("")
            self._contents_type, self._words_type = _text_type(not analyzer.rewrites), _text_type(False)
            self._keywords_type = _keywords_type()

    def filled(self, batch: Batch) -> Any:
        docids, texts, terms = batch.docids, batch.contents, batch.terms
        keywords = [" ".join(keywords_of(fields_in(details))) if details else "" for details in batch.details]
        with JAVA_LOCK:
            while len(self._fields) < len(docids):
                self._grow(has_words=terms is not None)
            while any(keywords) and len(self._keywords) < len(docids):
                self._add_keywords_field()
            documents = self._documents.subList(0, len(docids))
        for docid, text, fields in zip(docids, texts, self._fields, strict=False):
            fields.id.setStringValue(docid)
            fields.sort_key.setBytesValue(docid.encode(), pass_by_reference=False)
            if fields.stored is None:
                fields.contents.setStringValue(text)
            else:
                fields.contents.setStringValue(self._analyzer.prepare(text))
                fields.stored.setStringValue(text)
        for spaced, fields in zip(terms or (), self._fields, strict=False):
            fields.words.setStringValue(spaced)
        for spaced, field in zip(keywords, self._keywords, strict=False):
            field.setStringValue(spaced)
        return documents

    def _add_keywords_field(self) -> None:
        """Only once it is needed, so that a collection without fields does not pay for it."""
        field = lucene("document.Field")(KEYWORDS, self._empty, self._keywords_type, signature=_OF_TEXT)
        self._documents.get(len(self._keywords)).add(field)
        self._keywords.append(self._as_field(field))

    def _grow(self, has_words: bool) -> None:
        of_id = "(Ljava/lang/String;Ljava/lang/String;Lorg/apache/lucene/document/Field$Store;)V"
        stored = words = None
        if self._analyzer.rewrites:
            stored = lucene("document.StoredField")(CONTENTS, "", signature="(Ljava/lang/String;Ljava/lang/String;)V")
        if has_words:
            words = lucene("document.Field")(WORDS, self._empty, self._words_type, signature=_OF_TEXT)
        fields = _Fields(
            id=lucene("document.StringField")("id", "", lucene("document.Field$Store").YES, signature=of_id),
            sort_key=lucene("document.BinaryDocValuesField")("id", lucene("util.BytesRef")()),
            contents=lucene("document.Field")(CONTENTS, self._empty, self._contents_type, signature=_OF_TEXT),
            stored=stored,
            words=words,
        )
        document = lucene("document.Document")()
        for field in fields:
            if field is not None:
                document.add(field)
        self._documents.add(document)
        self._fields.append(_Fields._make(None if field is None else self._as_field(field) for field in fields))


def _keywords_type() -> Any:
    field_type = lucene("document.FieldType")()
    field_type.setIndexOptions(lucene("index.IndexOptions").DOCS)
    field_type.setOmitNorms(True)
    return field_type


def _text_type(is_stored: bool) -> Any:
    field_type = lucene("document.FieldType")()
    field_type.setIndexOptions(lucene("index.IndexOptions").DOCS_AND_FREQS)
    field_type.setStored(is_stored)
    return field_type
