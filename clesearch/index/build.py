"""Building an index from a collection, or around a Pyserini index."""

import logging
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import Any

from clesearch.documents.document import Document
from clesearch.formats.collection import paths_of, read_collection
from clesearch.formats.fields import document_fields
from clesearch.formats.records import Record
from clesearch.index import ENCODED_WORDS, NO_SPACE
from clesearch.index.adopted import find_analyzer, is_lucene_index, open_adopted, reference_to_adopted, stored_records
from clesearch.index.analysis import PAPERS, analysis_for, make_analysis
from clesearch.index.counting import WordCounter
from clesearch.index.documents import Documents, DocumentsWriter
from clesearch.index.intake import counted
from clesearch.index.local import LocalIndex
from clesearch.index.store import MANIFEST, Index
from clesearch.lucene.analysis import Analyzer, require_stemmer
from clesearch.lucene.writer import LuceneWriter, lucene_writer
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, open_space, reference_to
from clesearch.support.arrays import Ints
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.staging import staged_folder
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)

_OWN_NAMES = (MANIFEST.name, "lucene", "corpus", "forms", "dense", "update.lock")


def build_index(
    collection: AnyPath | Sequence[AnyPath],
    index: AnyPath,
    language: str,
    *,
    space: SpaceSource = None,
    stemmer: str = "default",
    format: str | None = None,
    encoding: str | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
    encoded_words: int = ENCODED_WORDS,
    overwrite: bool = False,
) -> int:
    """Index files or folders, or adopt a Pyserini index, and return the number of documents.

    On any failure the folder `index` is as it was.
    """
    found, target, sources = find_language(language), Path(index).resolve(), list(map(Path, paths_of(collection)))
    require_stemmer(stemmer)
    require_apart(sources, index)
    adopted = next(filter(is_lucene_index, sources), None)
    fields = document_fields(id_field, title_field, text_field)
    if adopted and (len(sources) > 1 or format or fields.named or stemmer != "default"):
        raise InputError(
            "a Pyserini index is adopted as it is: alone, and without --format, --stemmer or fields", adopted
        )
    records = iter(()) if adopted else read_collection(collection, format, encoding, language=found.code, fields=fields)
    with staged_index(index, overwrite) as staging:
        opened = space_for(space, found)
        manifest = new_manifest(found, reference_to(opened, target) if opened else None, encoded_words)
        with ExitStack() as resources:
            if adopted:
                manifest["adopted"] = reference_to_adopted(adopted, target)
                reader = resources.enter_context(closing(open_adopted(adopted)))
                analyzer, records, writer = find_analyzer(reader, adopted, found), stored_records(reader, adopted), None
            else:
                analyzer = Analyzer(found, stemmer)
                writer = resources.enter_context(lucene_writer(staging / "lucene", analyzer))
            manifest["analysis"] = PAPERS if adopted else analysis_for(stemmer)
            counter = WordCounter(make_analysis(manifest["analysis"], found, analyzer))
            count = _take_in(staging, records, writer, counter)
            manifest |= {"documents": count, "stemmer": analyzer.stemmer, "analyzer": analyzer.name}
            built = LocalIndex(staging, unfinished=manifest)
            derive(built, opened)  # while Lucene merges
        finish(built)
    return count


def finish(built: LocalIndex) -> None:
    """Once Lucene's writer is closed."""
    with closing(built):
        if "adopted" not in built.manifest:
            built.require_whole()
    MANIFEST.write(built.folder, built.manifest)


def staged_index(index: AnyPath, overwrite: bool) -> AbstractContextManager[Path]:
    return staged_folder(index, is_ours=MANIFEST.marks, own_names=lambda _: _OWN_NAMES, overwrite=overwrite)


def _take_in(index: Path, records: Iterable[Record], writer: LuceneWriter | None, counter: WordCounter) -> int:
    def blocks() -> Iterable[Documents]:
        documents = (Document(docid, text) for docid, text in records)
        yield from counted(documents, writer.add if writer else lambda *_: None, counter)
        if writer:
            writer.compact()  # in the background

    return write_corpus(index, blocks(), counter)[0]


def require_apart(sources: Iterable[AnyPath], index: AnyPath) -> None:
    target = Path(index).resolve()
    for source in sources:
        if Path(source).resolve().is_relative_to(target):
            raise InputError("the collection lies inside the index folder, which is replaced whole", source)
        if target.is_relative_to(Path(source).resolve()):
            raise InputError("the index would lie inside the collection's folder, and be read as part of it", index)


def space_for(space: SpaceSource, language: Language) -> Space | None:
    if space in (NO_SPACE, [NO_SPACE]):
        return None
    opened = open_space(space)
    opened.require(language)
    return opened


def new_manifest(language: Language, space: dict[str, Any] | None, encoded_words: int) -> dict[str, Any]:
    if encoded_words < 1:
        raise InputError(f"encoded_words must be at least 1, not {encoded_words}")
    return {"build": uuid.uuid4().hex, "language": language.code, "space": space, "encoded_words": encoded_words}


def write_corpus(index: Path, blocks: Iterable[Documents], counter: WordCounter) -> tuple[int, Ints]:
    """Returns how many documents were written, and the words' final numbers."""
    for name in ("corpus", "dense"):
        (index / name).mkdir()
    with tempfile.TemporaryFile(dir=index) as spool:
        documents = DocumentsWriter(index / "corpus", spool)
        for block in blocks:
            documents.add(block)
        new_number = counter.write(index / "corpus")
        documents.write(new_number)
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
