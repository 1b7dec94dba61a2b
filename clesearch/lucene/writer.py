"""Writing a Lucene index that stock Pyserini can search."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from clesearch.lucene.analysis import Analyzer
from clesearch.lucene.jvm import JAVA_LOCK, bind, java, java_errors_as, lucene, open_directory, view

_WRITER = "org.apache.lucene.index.IndexWriter"
_SETTERS = {"setStringValue": "(Ljava/lang/String;)V", "setBytesValue": "([B)V"}


@contextmanager
def lucene_writer(folder: Path, analyzer: Analyzer) -> Iterator["LuceneWriter"]:
    """Adds to the index in the folder, or starts one. It is committed on leaving without an error."""
    with java_errors_as(OSError):
        with JAVA_LOCK:
            config = lucene("index.IndexWriterConfig")(analyzer.java)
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
        self._batches = cycle([_Batch(analyzer), _Batch(analyzer)])  # one is filled while Lucene reads the other
        self._running: Future[Any] | None = None

    def add(self, docids: Sequence[str], texts: Sequence[str]) -> None:
        self._start(self._add, next(self._batches).filled(docids, texts))

    def delete(self, docids: Iterable[str]) -> None:
        """Of those that were added before."""
        if listed := list(docids):
            self.wait()
            with JAVA_LOCK:
                terms = [lucene("index.Term")("id", docid) for docid in listed]
            bind(self._writer, _WRITER, "deleteDocuments", "([Lorg/apache/lucene/index/Term;)J")(terms)

    def compact(self) -> None:
        """Into one segment without deleted documents: a query looks up each of its many terms in every segment."""
        self._start(self._merge_and_commit, partial(self._merge, 1))

    def expunge(self) -> None:
        """Rewrites the segments that have deleted documents, which would go on counting in Lucene's statistics."""
        self._start(self._merge_and_commit, bind(self._writer, _WRITER, "forceMergeDeletes", "()V"))

    def _merge_and_commit(self, merge: Callable[[], None]) -> None:
        merge()
        self._commit()

    def wait(self) -> None:
        if self._running:
            self._running.result()

    def _start(self, call: Any, argument: Any) -> None:
        self.wait()
        self._running = self._thread.submit(call, argument)


class _Batch:
    """Documents that are refilled, because making Java objects from Python costs more than indexing a sentence."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._fields: list[list[Any]] = []
        self._as_field = view("org.apache.lucene.document.Field", _SETTERS)
        with JAVA_LOCK:
            self._documents = java("java.util.ArrayList")()
            self._empty = java("java.lang.String")("")
            self._text_type = lucene("document.FieldType")()
            self._text_type.setIndexOptions(lucene("index.IndexOptions").DOCS_AND_FREQS)
            self._text_type.setStored(not analyzer.rewrites)

    def filled(self, docids: Sequence[str], texts: Sequence[str]) -> Any:
        with JAVA_LOCK:
            while len(self._fields) < len(docids):
                self._grow()
            documents = self._documents.subList(0, len(docids))
        for docid, text, (id_field, sort_field, text_field, *stored) in zip(docids, texts, self._fields, strict=False):
            id_field.setStringValue(docid)
            sort_field.setBytesValue(docid.encode(), pass_by_reference=False)
            text_field.setStringValue(self._analyzer.prepare(text) if stored else text)
            if stored:
                stored[0].setStringValue(text)
        return documents

    def _grow(self) -> None:
        of_text = "(Ljava/lang/String;Ljava/lang/CharSequence;Lorg/apache/lucene/index/IndexableFieldType;)V"
        fields = [
            lucene("document.StringField")(
                "id",
                "",
                lucene("document.Field$Store").YES,
                signature="(Ljava/lang/String;Ljava/lang/String;Lorg/apache/lucene/document/Field$Store;)V",
            ),
            lucene("document.BinaryDocValuesField")("id", lucene("util.BytesRef")()),
            lucene("document.Field")("contents", self._empty, self._text_type, signature=of_text),
        ]
        if self._analyzer.rewrites:
            of_strings = "(Ljava/lang/String;Ljava/lang/String;)V"
            fields.append(lucene("document.StoredField")("contents", "", signature=of_strings))
        document = lucene("document.Document")()
        for field in fields:
            document.add(field)
        self._documents.add(document)
        self._fields.append(list(map(self._as_field, fields)))
