"""One file to one document, within the limits of size."""

import datetime
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from xopen import xopen

from clesearch.documents.document import Document
from clesearch.documents.files.limits import MAX_CHARACTERS
from clesearch.documents.files.outcome import Cause, Extract, SkipError, Skipped
from clesearch.documents.files.table import FILE_TYPES, IMAGES, FileType
from clesearch.documents.folder import file_id, path_below
from clesearch.formats.lines import COMPRESSED, extension

_MAX_TITLE_LENGTH = 300
_BLOCK_LENGTH = 1 << 18


@dataclass(frozen=True, slots=True)
class Job:
    path: Path
    root: Path
    encoding: str

    def skipped(self, cause: Cause) -> Skipped:
        return Skipped(file_id(self.path, self.root), self.path, cause.value)


def read_file(job: Job) -> Document | Skipped:
    suffix = extension(job.path)
    if suffix not in FILE_TYPES:
        return job.skipped(Cause.IMAGE if suffix in IMAGES else Cause.UNSUPPORTED)
    file_type = FILE_TYPES[suffix]
    reader = file_type.reader()
    try:
        status = _status(job.path)
        extract = reader(_contents(job.path, status.st_size, file_type.max_bytes), job.encoding)
    except SkipError as error:
        return job.skipped(error.cause)
    except MemoryError:
        return job.skipped(Cause.TOO_LARGE)
    except Exception:  # each library has its own errors for damaged input, and not all are documented
        return job.skipped(Cause.BROKEN)
    if len(extract.text) > MAX_CHARACTERS:
        return job.skipped(Cause.TOO_LARGE)
    if not extract.text.strip():
        return job.skipped(Cause.EMPTY)
    return _document(job, file_type, extract, status.st_mtime)


def _status(path: Path) -> os.stat_result:
    try:
        status = path.stat()
    except OSError:
        raise SkipError(Cause.UNREADABLE) from None
    if not stat.S_ISREG(status.st_mode):  # a pipe would wait for ever
        raise SkipError(Cause.UNSUPPORTED)
    if not status.st_size:
        raise SkipError(Cause.EMPTY)
    return status


def _contents(path: Path, size: int, max_bytes: int) -> bytes:
    if size > max_bytes:
        raise SkipError(Cause.TOO_LARGE)
    try:
        stream = path.open("rb")
    except OSError:
        raise SkipError(Cause.UNREADABLE) from None
    with stream:
        if path.suffix.lower() not in COMPRESSED:
            return stream.read(size)
        blocks = []
        length = 0
        with xopen(stream, "rb", threads=0) as unpacked:
            while block := unpacked.read(_BLOCK_LENGTH):
                blocks.append(block)
                length += len(block)
                if length > max_bytes:
                    raise SkipError(Cause.TOO_LARGE)
        return b"".join(blocks)


def _document(job: Job, file_type: FileType, extract: Extract, modified: float) -> Document:
    path = _storable(path_below(job.path, job.root))
    name = Path(path)
    if name.suffix.lower() in COMPRESSED:
        name = name.with_suffix("")
    title = " ".join(_storable(extract.title).split())[:_MAX_TITLE_LENGTH] or name.stem
    fields = {"path": path, "type": file_type.name, "date": _day(extract.date, modified)}
    if extract.url:
        fields["url"] = extract.url
    return Document(file_id(job.path, job.root), _storable(extract.text), title, fields, pages=extract.pages)


def _storable(text: str) -> str:
    """File names and mail headers may hold bytes that are no text."""
    return text.encode(errors="replace").decode()


def _day(stated: str, modified: float) -> str:
    try:
        return datetime.date.fromisoformat(stated[:10]).isoformat()
    except ValueError:
        return datetime.date.fromtimestamp(modified).isoformat()
