"""A Lucene index that Pyserini built, and that ours refers to without copying or changing it."""

import logging
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import xxhash

from clesearch.formats.ids import claim_id
from clesearch.formats.records import Record
from clesearch.lucene.analysis import PYSERINI_STEMMERS, Analyzer
from clesearch.lucene.jvm import has_lucene_9, java_errors_as
from clesearch.lucene.reader import LuceneReader
from clesearch.support.checksums.listing import fits_lucene_footer
from clesearch.support.errors import InputError
from clesearch.text.languages import Language

log = logging.getLogger(__name__)

_SAMPLE = 50
_TERMS_PER_TEXT = 40
_LOWEST_AGREEMENT = 0.9


def is_lucene_index(folder: Path) -> bool:
    return folder.is_dir() and any(folder.glob("segments_*"))


def open_adopted(folder: Path, reread: bool = False) -> LuceneReader:
    """With `reread`, every byte is checked even if it has been verified before."""
    for path in sorted(filter(Path.is_file, folder.glob("_*"))):
        if not fits_lucene_footer(path, reread):
            raise InputError(f"the Pyserini index is damaged ({path.name} has changed); build it again", folder)
    with java_errors_as(lambda cause: InputError(f"cannot be read by this Pyserini ({cause})", folder)):
        return LuceneReader(folder)


def stored_records(reader: LuceneReader, folder: Path) -> Iterator[Record]:
    """A document's number stands for its line."""
    seen: set[str] = set()
    for number, (docid, text) in enumerate(reader.stored(), 1):
        if docid is None or text is None:
            advice = "build it with --storeRaw or --storeContents, or index the collection's files"
            raise InputError(f"this index does not store its documents' text; {advice}", folder)
        yield Record(claim_id(docid, seen, folder, number), text)
    if not seen:
        raise InputError("holds no documents", folder)


def find_analyzer(reader: LuceneReader, folder: Path, language: Language) -> Analyzer:
    """An index does not record its analyzer, so it is the one whose terms for the stored texts are in the index."""
    next(stored_records(reader, folder))
    texts = [reader.text(row) for row in range(0, reader.size, max(reader.size // _SAMPLE, 1))]

    def agreement(analyzer: Analyzer) -> float:
        terms = {term for text in texts for term in islice(analyzer.terms(text[:2_000]), _TERMS_PER_TEXT)}
        return sum(reader.document_frequency(term) > 0 for term in terms) / len(terms) if terms else 0

    # The first of equals wins, and Pyserini's indexer has no analyzer like our "none".
    is_korean = language.code == "ko" and not has_lucene_9()
    names = [name for name in ("default", *PYSERINI_STEMMERS, "none") if name != "korean" or is_korean]
    analyzers = (Analyzer(language, name) for name in names)
    shares = {analyzer: agreement(analyzer) for analyzer in analyzers}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < _LOWEST_AGREEMENT:
        cause = f"its terms fit no analyzer for {language.code} (at best {shares[best]:.0%} of them); check --language"
        raise InputError(cause, folder)
    if best.stemmer.startswith("english") and language.code != "en":
        log.warning("%s was built with Pyserini's English analyzer; one built with -language would do better", folder)
    return best


def reference_to_adopted(folder: Path, index_folder: Path) -> dict[str, Any]:
    folder = folder.resolve()
    return {"path": str(folder), "relative_path": os.path.relpath(folder, index_folder), "commit": _commit(folder)}


def reopen_adopted(reference: dict[str, Any], index_folder: Path, reread: bool = False) -> LuceneReader:
    """Where it was, or where it lay relative to our index."""
    places = [Path(reference["path"]), index_folder / reference["relative_path"]]
    for place in filter(is_lucene_index, places):
        if _commit(place) == reference["commit"]:
            return open_adopted(place, reread)
    state = "has changed" if any(map(is_lucene_index, places)) else "is gone"
    raise InputError(f"the adopted Pyserini index {state}; adopt it again with --overwrite", places[0])


def _commit(folder: Path) -> str:
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sorted(folder.glob("segments_*"))))
