"""Reading a Lucene index: ours, or one that Pyserini built."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from clesearch.documents.filters import Filter
from clesearch.formats.fields import DOCUMENT_FIELDS
from clesearch.formats.names import plain_name
from clesearch.lucene.filters import filter_cache, filter_query
from clesearch.lucene.jvm import JAVA_LOCK, bind, cast, lucene, open_directory
from clesearch.support.arrays import Flags, Ints

_MARKUP = re.compile(r"<(script|style)\b[^<>]*>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|<[/!?]?[a-z][^<>]*>", re.I | re.S)


class LuceneReader:
    """A document's row is its place among those that are not deleted."""

    def __init__(self, folder: Path) -> None:
        with JAVA_LOCK:
            self.java = lucene("index.DirectoryReader").open(open_directory(folder))
            self.size: int = self.java.numDocs()
            self._numbers = self._live_numbers() if self.java.hasDeletions() else None

    def rows_of(self, numbers: Ints) -> Ints:
        return numbers if self._numbers is None else np.searchsorted(self._numbers, numbers)

    def text(self, row: int) -> str:
        with JAVA_LOCK:
            return _text_of(self._document(row)) or ""

    def fields(self, row: int) -> dict[str, str]:
        """All that is stored as text, by name."""
        with JAVA_LOCK:
            document = self._document(row)
            names = [field.name() for field in document.getFields().toArray()]
            return {name: value for name in names if (value := document.get(name)) is not None}

    def stored(self) -> Iterator[tuple[str | None, str | None]]:
        """Each document's id and text, in order; None for what is not stored."""
        with JAVA_LOCK:
            signature = "(I)Lorg/apache/lucene/document/Document;"
            read = bind(self.java.storedFields(), "org.apache.lucene.index.StoredFields", "document", signature)
        for number in range(self.size) if self._numbers is None else self._numbers.tolist():
            with JAVA_LOCK:
                document = read(number)
                found = document.get("id"), _text_of(document)
            yield found

    def document_frequency(self, term: str) -> int:
        with JAVA_LOCK:
            return int(self.java.docFreq(lucene("index.Term")("contents", term)))

    def new_searcher(self) -> Any:
        with JAVA_LOCK:
            lucene("search.IndexSearcher").setMaxClauseCount(2**31 - 1)  # our searcher limits a query's length
            searcher = lucene("search.IndexSearcher")(cast(self.java, "org.apache.lucene.index.IndexReader"))
            searcher.setQueryCache(filter_cache())
            return searcher

    def passing(self, filters: Sequence[Filter]) -> Flags:
        """For each row, whether its document passes."""
        flags = []
        with JAVA_LOCK:
            searcher = self.new_searcher()
            query = searcher.rewrite(filter_query(filters))
            weight = searcher.createWeight(query, lucene("search.ScoreMode").COMPLETE_NO_SCORES, 1.0)
            for leaf in self.java.leaves().toArray():
                size = leaf.reader().maxDoc()
                bits = lucene("util.FixedBitSet")(size)
                if (scorer := weight.scorer(leaf)) is not None:
                    signature = "(Lorg/apache/lucene/search/DocIdSetIterator;)V"
                    bind(bits, "org.apache.lucene.util.FixedBitSet", "or", signature)(scorer.iterator())
                flags.append(_flags(bits.getBits(), size))
        passes = np.concatenate(flags)
        return passes if self._numbers is None else passes[self._numbers]

    def close(self) -> None:
        with JAVA_LOCK:
            self.java.close()

    def _document(self, row: int) -> Any:
        return self.java.storedFields().document(row if self._numbers is None else int(self._numbers[row]))

    def _live_numbers(self) -> Ints:
        flags = []
        for leaf in self.java.leaves().toArray():
            size, live = leaf.reader().maxDoc(), leaf.reader().getLiveDocs()
            words = [-1] * (size // 64 + 1) if live is None else lucene("util.FixedBitSet").copyOf(live).getBits()
            flags.append(_flags(words, size))
        return np.flatnonzero(np.concatenate(flags))


def _flags(words: Sequence[int], size: int) -> Flags:
    """From the words of a `FixedBitSet`."""
    return np.unpackbits(np.array(words, "<i8").view(np.uint8), count=size, bitorder="little").view(bool)


def _text_of(document: Any) -> str | None:
    """From Pyserini's `--storeContents` or `--storeRaw`. The raw form is the JSON record, TREC markup or the text."""
    contents: str | None = document.get("contents")
    raw: str | None = document.get("raw") if contents is None else None
    if raw is None:
        return contents
    try:
        record = orjson.loads(raw)
    except orjson.JSONDecodeError:
        return html.unescape(_MARKUP.sub(" ", raw)).strip() if raw.lstrip().startswith("<") else raw
    text = _text_of_record(record) if isinstance(record, dict) else None
    return raw if text is None else text


def _text_of_record(record: dict[str, Any]) -> str | None:
    """As in a collection, except that Pyserini searches nothing beside `contents`. None if no key has a known name."""
    contents = record.get("contents")
    if isinstance(contents, str):
        return contents
    row = {plain_name(key): value for key, value in record.items() if plain_name(key) != "contents"}
    if row.keys().isdisjoint(DOCUMENT_FIELDS.text_names):
        return None
    # The record need not repeat the id, which Lucene stores apart.
    choice = DOCUMENT_FIELDS.choose(["id", *row], "raw", 0)
    return choice.text_of(row, "raw", 0)
