"""Writing the index of one language."""

import logging
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from clesearch.documents.document import Document
from clesearch.index import NO_SPACE
from clesearch.index.adopted import find_analyzer, open_adopted, stored_records
from clesearch.index.analysis import PAPERS, analysis_for, make_analysis
from clesearch.index.counting import WordCounter
from clesearch.index.documents import Documents, DocumentsWriter
from clesearch.index.intake import counted
from clesearch.index.local import LocalIndex
from clesearch.index.store import MANIFEST, Index
from clesearch.lucene.analysis import Analyzer
from clesearch.lucene.writer import lucene_writer
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, fingerprints_of, open_space, reopen_space
from clesearch.support.arrays import Ints
from clesearch.support.errors import InputError
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)

DETECTS = "detects_language"
"""In the manifest, if no language was given: documents in other languages then get shards of their own."""


def write_shard(
    folder: Path, documents: Iterable[Document], manifest: dict[str, Any], stemmer: str, space: Space | None
) -> int:
    """Into an empty folder. Returns the number of documents."""
    language = find_language(manifest["language"])
    analyzer, analysis = Analyzer(language, stemmer), analysis_for(stemmer)
    counter = WordCounter(make_analysis(analysis, language, analyzer))
    with lucene_writer(folder / "lucene", analyzer) as writer:

        def blocks() -> Iterable[Documents]:
            yield from counted(documents, lambda batch, _: writer.add(batch), counter)
            writer.compact()  # in the background

        count, _ = write_corpus(folder, blocks(), counter)
        built = LocalIndex(folder, unfinished=manifest | _description(count, analysis, analyzer))
        derive(built, space)  # while Lucene merges
    finish(built)
    return count


def write_around(folder: Path, adopted: Path, manifest: dict[str, Any], space: Space | None) -> int:
    """All but Lucene's part, which a Pyserini index has already."""
    language = find_language(manifest["language"])
    with closing(open_adopted(adopted)) as reader:
        analyzer = find_analyzer(reader, adopted, language)
        counter = WordCounter(make_analysis(PAPERS, language, analyzer))
        documents = (Document(docid, text) for docid, text in stored_records(reader, adopted))
        count, _ = write_corpus(folder, counted(documents, lambda *_: None, counter), counter)
        built = LocalIndex(folder, unfinished=manifest | _description(count, PAPERS, analyzer))
        derive(built, space)
    finish(built)
    return count


def _description(count: int, analysis: str, analyzer: Analyzer) -> dict[str, Any]:
    return {"analysis": analysis, "documents": count, "stemmer": analyzer.stemmer, "analyzer": analyzer.name}


def finish(built: LocalIndex) -> None:
    """Once Lucene's writer is closed."""
    with closing(built):
        if "adopted" not in built.manifest:
            built.require_whole()
    MANIFEST.write(built.folder, built.manifest)


def space_for(space: SpaceSource, language: Language | None) -> Space | None:
    if space in (NO_SPACE, [NO_SPACE]):
        return None
    opened = open_space(space)
    if language:
        opened.require(language)
    return opened


def indexed_space(manifest: Mapping[str, Any], folder: Path, named: SpaceSource) -> Space | None:
    """`named` says where it is, if it has moved."""
    recorded = manifest["space"]
    if named is None:
        return reopen_space(recorded, folder) if recorded else None
    space = space_for(named, find_language(manifest["language"]))
    is_same = space.fingerprint in fingerprints_of(recorded) if space else recorded is None
    if not is_same:
        raise InputError("--space is not the space that was indexed; to change it, index again")
    return space


def require_encoded_words(encoded_words: int) -> None:
    if encoded_words < 1:
        raise InputError(f"encoded_words must be at least 1, not {encoded_words}")


def new_manifest(language: Language, space: dict[str, Any] | None, encoded_words: int) -> dict[str, Any]:
    require_encoded_words(encoded_words)
    return {"build": uuid.uuid4().hex, "language": language.code, "space": space, "encoded_words": encoded_words}


def write_corpus(
    index: Path, blocks: Iterable[Documents], counter: WordCounter, kept_tie_order: Ints | None = None
) -> tuple[int, Ints]:
    """Returns how many documents were written, and the words' final numbers."""
    for name in ("corpus", "dense"):
        (index / name).mkdir()
    with tempfile.TemporaryFile(dir=index) as spool:
        documents = DocumentsWriter(index / "corpus", spool)
        for block in blocks:
            documents.add(block)
        new_number = counter.write(index / "corpus")
        documents.write(new_number, kept_tie_order)
    return len(documents), new_number


def derive(index: Index, space: Space | None) -> None:
    """What the default model needs. The other models' parts are built on their first search."""
    if space:
        if not len(index.centred_words(space).numbers) and len(index.vocabulary):
            log.warning("no word of the collection has a vector in the space; check --language and --space")
        index.whitening(space)
        index.whitened(space)
        index.phrases(space)
        _ = index.affixes
