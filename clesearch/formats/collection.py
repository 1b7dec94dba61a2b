"""Collections: a file or a folder of Pyserini JSONL, TSV, CSV, one text a line or CLEF's SGML, or a data set."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

from clesearch.formats.clef_documents import ClefReader
from clesearch.formats.datasets import dataset_documents, is_dataset, refuse_unreadable_id
from clesearch.formats.fields import DOCUMENT_FIELDS, Fields
from clesearch.formats.ids import claim_id
from clesearch.formats.lines import extension, read_lines
from clesearch.formats.records import Record, RecordReader
from clesearch.support.errors import AnyPath, InputError

FORMATS = ("jsonl", "tsv", "csv", "lines", "clef")

_FORMAT_OF = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".tsv": "tsv", ".csv": "csv", ".txt": "lines",
    ".sgml": "clef", ".sgm": "clef",
}  # fmt: skip
_NEEDS_RECORDS = "--id-field, --title-field and --text-field go with JSONL, TSV and CSV files"


def read_collection(
    source: AnyPath | Sequence[AnyPath],
    file_format: str | None = None,
    encoding: str | None = None,
    *,
    language: str | None = None,
    needs_ids: bool = False,
    fields: Fields = DOCUMENT_FIELDS,
) -> Iterator[Record]:
    """The documents, streamed. In the `lines` format an id is the line's number, after `file:` if there are several.

    Without `encoding`, text is UTF-8, except in the `clef` format, where it depends on `language`.
    """
    if file_format is not None and file_format not in FORMATS:
        raise InputError(f"unknown format {file_format!r}; choose from {', '.join(FORMATS)}")
    sources = paths_of(source)
    if len(sources) == 1 and is_dataset(sources[0]):
        if fields.named:
            raise InputError(_NEEDS_RECORDS, sources[0])
        return dataset_documents(sources[0])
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
    if fields.named and all(kind in ("lines", "clef") for _, kind in files):
        raise InputError(_NEEDS_RECORDS, root)
    return _documents(root, files, fields, encoding, language, guessed=file_format is None)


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


def _documents(
    root: Path, files: list[tuple[Path, str]], fields: Fields, encoding: str | None, language: str | None, guessed: bool
) -> Iterator[Record]:
    seen: set[str] = set()
    clef, reader = ClefReader(encoding, language, seen), RecordReader(fields, encoding)
    for path, file_format in files:
        if file_format == "clef":
            yield from clef.read(path)
        elif file_format == "lines":
            prefix = "" if path == root else _line_prefix(path.relative_to(root))
            for position, (number, line) in enumerate(read_lines(path, encoding)):
                if guessed and not position:
                    _refuse_other_format(line, path)
                yield Record(claim_id(f"{prefix}{number}", seen, path, number), line)
        else:
            for number, row, choice in reader.read(path, file_format):
                docid = claim_id(choice.id_of(row, path, number), seen, path, number)
                yield Record(docid, choice.text_of(row, path, number))
    if not seen:
        raise InputError("holds no documents", root)
    if missing := [name for name in fields.named if name not in reader.names]:
        raise InputError(f"no document has {missing[0]}; found {', '.join(sorted(reader.names))[:200]}", root)


def _refuse_other_format(line: str, path: Path) -> None:
    if line.lstrip().upper().startswith(("<DOC>", "<IZV>", "<?XML")):
        raise InputError("may be CLEF or TREC SGML rather than one text a line; say which with --format", path)
    if line.lstrip().startswith(('{"', "[{")) or "\t" in line.strip():
        raise InputError("may be JSONL or TSV rather than one text a line; say which with --format", path)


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
