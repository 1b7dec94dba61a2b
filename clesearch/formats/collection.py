"""Collections: a file or a folder of Pyserini JSONL, TSV, CSV, one text a line or CLEF's SGML, or a data set."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

from clesearch.errors import AnyPath, InputError
from clesearch.formats.clef_documents import ClefReader
from clesearch.formats.datasets import dataset_documents, is_dataset, refuse_unreadable_id
from clesearch.formats.ids import checked_id
from clesearch.formats.lines import extension
from clesearch.formats.names import DOCUMENT_IDS, Fields, plain_name
from clesearch.formats.records import Record, read_records
from clesearch.formats.tables import read_table

FORMATS = ("jsonl", "tsv", "csv", "lines", "clef")

_FORMAT_OF = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".tsv": "tsv", ".csv": "csv", ".txt": "lines",
    ".sgml": "clef", ".sgm": "clef",
}  # fmt: skip
_FIELDS = Fields(
    ids=("id", "_id", *DOCUMENT_IDS), texts=(("contents",), ("title", "abstract", "text", "body", "content"))
)


def read_collection(
    source: AnyPath | Sequence[AnyPath],
    file_format: str | None = None,
    encoding: str | None = None,
    *,
    language: str | None = None,
    needs_ids: bool = False,
) -> Iterator[Record]:
    """The documents, streamed. In the `lines` format an id is the line's number, after `file:` if there are several.

    Without `encoding`, text is UTF-8, except in the `clef` format, where it depends on `language`.
    """
    if file_format is not None and file_format not in FORMATS:
        raise InputError(f"unknown format {file_format!r}; choose from {', '.join(FORMATS)}")
    sources = paths_of(source)
    if len(sources) == 1 and is_dataset(sources[0]):
        return dataset_documents(sources[0], _FIELDS)
    # Settled before the first document is asked for, so that a wrong name fails at once.
    paths: list[Path] = []
    for root in map(Path, sources):
        if not root.exists():
            refuse_unreadable_id(root)
            raise InputError(
                "a data set must be the only input" if is_dataset(root) else "no such file or folder", root
            )
        if not (found := _files_in(root)):
            raise InputError("holds no documents", root)
        paths += found
    if len(sources) > 1:
        root, paths = Path(os.path.commonpath(map(Path.absolute, map(Path, sources)))), list(map(Path.absolute, paths))
    files = [(path, file_format or _format_of(path)) for path in paths]
    if needs_ids and (plain := [path for path, kind in files if kind == "lines"]):
        raise InputError(
            "its ids would be line numbers, which other documents may have; use JSONL, TSV or CSV", plain[0]
        )
    return _documents(root, files, encoding, language, guessed=file_format is None)


def paths_of(source: AnyPath | Sequence[AnyPath]) -> list[AnyPath]:
    if not source:
        raise InputError("no file or folder is named")
    paths = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    if wrong := [path for path in paths if not isinstance(path, str | os.PathLike)]:
        raise InputError(f"expected a path or a list of paths, not {type(wrong[0]).__name__}")
    if "" in paths:
        raise InputError("the name of a file or folder is empty")
    return paths


def size_on_disk(sources: Iterable[AnyPath]) -> float:
    """In bytes. Infinite where it cannot be known, as for a pipe or a data set."""
    files = [file for root in map(Path, sources) for file in _files_in(root)]
    return sum(file.stat().st_size if file.is_file() else math.inf for file in files)


def read_ids(path: AnyPath, encoding: str | None = None) -> list[str]:
    """One on each line, or the first column of a table, which may have a header."""
    rows = list(
        read_table(path, encoding, is_plain=lambda line: extension(path) != ".csv" and not {"\t", '"'} & set(line))
    )
    rows = rows[1:] if rows and plain_name(rows[0][1][0]) in _FIELDS.ids else rows
    return [checked_id(row[0].strip(), path, number) for number, row in rows]


def _documents(
    root: Path, files: list[tuple[Path, str]], encoding: str | None, language: str | None, guessed: bool
) -> Iterator[Record]:
    seen: set[str] = set()
    clef = ClefReader(encoding, language, seen)
    for path, file_format in files:
        if file_format == "clef":
            yield from clef.read(path)
            continue
        prefix = "" if path == root else _line_prefix(path.relative_to(root))
        records = read_records(path, file_format, _FIELDS, encoding, seen, prefix)
        if guessed and file_format == "lines" and (first := next(records, None)):
            if first.text.lstrip().upper().startswith(("<DOC>", "<IZV>", "<?XML")):
                raise InputError("may be CLEF or TREC SGML rather than one text a line; say which with --format", path)
            if first.text.lstrip().startswith(('{"', "[{")) or "\t" in first.text.strip():
                raise InputError("may be JSONL or TSV rather than one text a line; say which with --format", path)
            yield first
        yield from records
    if not seen:
        raise InputError("holds no documents", root)


def _line_prefix(path: Path) -> str:
    # By its bytes, which are the same in every locale. macOS decomposes the accents in names.
    name = normalize("NFC", os.fsencode(path.as_posix()).decode(errors="surrogateescape"))
    return quote(name, errors="surrogateescape") + ":"


def _files_in(root: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if not root.is_dir():
        return [root]
    if (place := root.resolve()) in above:
        raise InputError("leads back to a folder that holds it", root)
    files: list[Path] = []
    for path in sorted(root.iterdir()):
        if not path.name.startswith(".") and extension(path) != ".dtd":
            files += _files_in(path, (*above, place))
    return files


def _format_of(path: Path) -> str:
    if extension(path) not in _FORMAT_OF:
        raise InputError(
            "the extension does not tell the format; leave it out, or pass --format jsonl, tsv, csv, lines or clef",
            path,
        )
    return _FORMAT_OF[extension(path)]
