"""Documents from wherever they are: files, folders, data sets or a program's own objects."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from clesearch.documents.document import Document
from clesearch.documents.files import Cause, Skipped, is_document_file, read_files
from clesearch.documents.files.table import IMAGES
from clesearch.documents.folder import file_id, files_below
from clesearch.documents.records import file_records, given_documents
from clesearch.formats.collection import (
    FORMAT_OF,
    RECORD_FORMATS,
    CollectionReader,
    check_format,
    check_formats,
    files_in,
    format_of,
    list_files,
    open_dataset,
    paths_of,
)
from clesearch.formats.fields import DOCUMENT_FIELDS, Fields
from clesearch.formats.lines import extension
from clesearch.formats.strays import is_collection
from clesearch.support.errors import AnyPath, InputError

Source = AnyPath | Sequence[AnyPath] | Iterable[Document | Mapping[str, Any]]

# Beside the formats of collections
_FILE = "file"
_STRAY = "stray"


def names_paths(source: Source) -> TypeGuard[AnyPath | Sequence[AnyPath]]:
    """Whether the source is files, folders or a data set, rather than the documents themselves."""
    if isinstance(source, str | os.PathLike):
        return True
    return isinstance(source, Sequence) and all(isinstance(item, str | os.PathLike) for item in source)


def read_documents(
    source: Source,
    format: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    fields: Fields = DOCUMENT_FIELDS,
    skipped: list[Skipped] | None = None,
    only: Callable[[Path, str], bool] | None = None,
    *,
    needs_ids: bool = False,
    on_records: Callable[[str], None] = lambda _: None,
) -> Iterator[Document]:
    """The documents, streamed, with checked and unique ids.

    `language` only settles the encoding of CLEF's SGML. Files that cannot be read are added to `skipped`.
    `only` is asked about each file, of any kind, with its path and its `file_id`, and may have it passed over.
    A file of records is read directly after the question.
    `on_records` gets the `file_id` of a file of records before its documents come.
    With `needs_ids`, a file whose ids would be line numbers is refused.
    """
    check_format(format)
    if not names_paths(source):
        if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
            raise InputError(
                f"expected a path, a list of paths or an iterable of documents, not {type(source).__name__}"
            )
        return given_documents(source, fields)
    sources = paths_of(source)
    if (dataset := open_dataset(sources, fields)) is not None:
        return (Document(record.id, record.text) for record in dataset)
    # Settled before the first document is asked for, so that a wrong name fails at once.
    if format:
        root, paths = list_files(sources, files_in)
        files = [(path, format) for path in paths]
    else:
        root, paths = list_files(sources, files_below)
        files = _with_kinds(paths, sources, fields, encoding)
    check_formats(files, root, fields, needs_ids)
    reader = CollectionReader(root, fields, encoding, language, is_guessed=format is None)
    return _documents(reader, files, encoding, [] if skipped is None else skipped, only, on_records)


def _with_kinds(
    paths: list[Path], sources: list[AnyPath], fields: Fields, encoding: str | None
) -> list[tuple[Path, str]]:
    """Among document files, JSON and tables may be anything. Elsewhere they are meant as a collection."""
    named = {*map(Path, sources), *(Path(source).absolute() for source in sources)}
    has_documents = any(path not in named and is_document_file(path) for path in paths)
    files = []
    for path in paths:
        kind = FORMAT_OF.get(extension(path), _FILE)
        if path in named:
            kind = _FILE if kind == _FILE and is_document_file(path) else format_of(path)
        elif kind == "lines" or extension(path) in IMAGES:
            kind = _FILE
        elif extension(path) == ".dtd":  # comes with SGML
            continue
        elif not has_documents:
            kind = format_of(path)
        elif kind in RECORD_FORMATS and not is_collection(path, kind, fields, encoding):
            kind = _STRAY
        files.append((path, kind))
    return files


def _documents(
    reader: CollectionReader,
    files: list[tuple[Path, str]],
    encoding: str | None,
    skipped: list[Skipped],
    only: Callable[[Path, str], bool] | None,
    on_records: Callable[[str], None],
) -> Iterator[Document]:
    folder = reader.root if reader.root.is_dir() else reader.root.parent
    passed_over = []

    def is_wanted(path: Path) -> bool:
        if only is None or only(path, file_id(path, folder)):
            return True
        passed_over.append(path)
        return False

    # Document files come together, so that they are read by one set of processes.
    if paths := [path for path, kind in files if kind == _FILE and is_wanted(path)]:
        for item in read_files(paths, folder, encoding):
            if isinstance(item, Skipped):
                skipped.append(item)
            elif item.id in reader.seen:
                raise InputError(f"the id {item.id!r} is repeated", folder)
            else:
                reader.seen.add(item.id)
                yield item
    for path, kind in files:
        if kind == _FILE or not is_wanted(path):
            continue
        on_records(file_id(path, folder))
        if kind == _STRAY:
            skipped.append(Skipped(file_id(path, folder), path, Cause.NO_COLLECTION))
        elif kind in RECORD_FORMATS:
            yield from file_records(reader, path, kind)
        else:
            for record in reader.read(path, kind):
                yield Document(record.id, record.text)
    if passed_over:  # these may hold the documents
        return
    if skipped and not reader.seen:
        raise InputError(f"holds no documents that can be read ({skipped[0].id}: {skipped[0].cause})", reader.root)
    reader.check_found()
