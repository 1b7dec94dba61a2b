"""Collections: a file or a folder of Pyserini JSONL, TSV, CSV, one text a line or CLEF's SGML, or a data set."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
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
RECORD_FORMATS = ("jsonl", "tsv", "csv")
FORMAT_OF = {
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
    check_format(file_format)
    sources = paths_of(source)
    if (dataset := open_dataset(sources, fields)) is not None:
        return dataset
    # Settled before the first document is asked for, so that a wrong name fails at once.
    root, paths = list_files(sources, files_in)
    files = [(path, file_format or format_of(path)) for path in paths]
    check_formats(files, root, fields, needs_ids)
    return _documents(CollectionReader(root, fields, encoding, language, is_guessed=file_format is None), files)


def check_format(file_format: str | None) -> None:
    if file_format is not None and file_format not in FORMATS:
        raise InputError(f"unknown format {file_format!r}; choose from {', '.join(FORMATS)}")


def open_dataset(sources: list[AnyPath], fields: Fields) -> Iterator[Record] | None:
    """None if the sources are paths."""
    if len(sources) > 1 or not is_dataset(sources[0]):
        return None
    if fields.named:
        raise InputError(_NEEDS_RECORDS, sources[0])
    return dataset_documents(sources[0])


def list_files(sources: list[AnyPath], walk: Callable[[Path], Iterable[Path]]) -> tuple[Path, list[Path]]:
    """What the sources have in common, which may be their one file, and all their files."""
    paths: list[Path] = []
    for root in map(Path, sources):
        if not root.exists():
            refuse_unreadable_id(root)
            raise InputError(
                "a data set must be the only input" if is_dataset(root) else "no such file or folder", root
            )
        if not (found := list(walk(root)) if root.is_dir() else [root]):
            raise InputError("holds no documents", root)
        paths += found
    if len(sources) == 1:
        return root, paths
    return Path(os.path.commonpath(Path(source).absolute() for source in sources)), list(map(Path.absolute, paths))


def check_formats(files: list[tuple[Path, str]], root: Path, fields: Fields, needs_ids: bool) -> None:
    if needs_ids and (plain := [path for path, kind in files if kind == "lines"]):
        raise InputError(
            "its ids would be line numbers, which other documents may have; use JSONL, TSV or CSV", plain[0]
        )
    if fields.named and not any(kind in RECORD_FORMATS for _, kind in files):
        raise InputError(_NEEDS_RECORDS, root)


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
    try:
        files = [file for root in map(Path, sources) for file in files_in(root)]
    except (InputError, OSError):  # which is for the reader to judge
        return math.inf
    return sum(file.stat().st_size if file.is_file() else math.inf for file in files)


class CollectionReader:
    """Reads the files of one collection, among which no id may be repeated."""

    def __init__(
        self, root: Path, fields: Fields, encoding: str | None, language: str | None, is_guessed: bool
    ) -> None:
        self.root = root
        self.seen: set[str] = set()
        self.records = RecordReader(fields, encoding)
        self._clef = ClefReader(encoding, language, self.seen)
        self._fields, self._encoding, self._is_guessed = fields, encoding, is_guessed

    def read(self, path: Path, file_format: str) -> Iterator[Record]:
        if file_format == "clef":
            yield from self._clef.read(path)
        elif file_format == "lines":
            prefix = "" if path == self.root else _line_prefix(path.relative_to(self.root))
            for position, (number, line) in enumerate(read_lines(path, self._encoding)):
                if self._is_guessed and not position:
                    _refuse_other_format(line, path)
                yield Record(claim_id(f"{prefix}{number}", self.seen, path, number), line)
        else:
            for number, row, choice in self.records.read(path, file_format):
                docid = claim_id(choice.id_of(row, path, number), self.seen, path, number)
                yield Record(docid, choice.text_of(row, path, number))

    def check_found(self) -> None:
        """Once all files are read."""
        if not self.seen:
            raise InputError("holds no documents", self.root)
        self._fields.check_named(self.records.names, self.root)


def _documents(reader: CollectionReader, files: list[tuple[Path, str]]) -> Iterator[Record]:
    for path, file_format in files:
        yield from reader.read(path, file_format)
    reader.check_found()


def _refuse_other_format(line: str, path: Path) -> None:
    if line.lstrip().upper().startswith(("<DOC>", "<IZV>", "<?XML")):
        raise InputError("may be CLEF or TREC SGML rather than one text a line; say which with --format", path)
    if line.lstrip().startswith(('{"', "[{")) or "\t" in line.strip():
        raise InputError("may be JSONL or TSV rather than one text a line; say which with --format", path)


def _line_prefix(path: Path) -> str:
    # By its bytes, which are the same in every locale. macOS decomposes the accents in names.
    name = normalize("NFC", os.fsencode(path.as_posix()).decode(errors="surrogateescape"))
    return quote(name, errors="surrogateescape") + ":"


def files_in(root: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if not root.is_dir():
        return [root]
    if (place := root.resolve()) in above:
        raise InputError("leads back to a folder that holds it", root)
    files: list[Path] = []
    for path in sorted(root.iterdir()):
        if not path.name.startswith(".") and extension(path) != ".dtd":
            files += files_in(path, (*above, place))
    return files


def format_of(path: Path) -> str:
    if extension(path) not in FORMAT_OF:
        raise InputError(
            "the extension does not tell the format; leave it out, or pass --format jsonl, tsv, csv, lines or clef",
            path,
        )
    return FORMAT_OF[extension(path)]
