"""What an index knows of the files that it was read from, so that a sync reads only those that have changed.

The manifest does not list the ledger. One that is missing or damaged only makes the next sync read everything.
"""

import csv
import io
import json
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from clesearch.documents.document import Document
from clesearch.documents.files import Cause, Skipped
from clesearch.support.errors import AnyPath
from clesearch.support.spreadsheets import as_text
from clesearch.support.staging import staged_file

log = logging.getLogger(__name__)

LEDGER = "indexed-files.json"
SKIPPED_LIST = "skipped-files.csv"


class Entry(NamedTuple):
    stamp: str
    """Empty if the file must be read again."""
    docids: list[str]


@dataclass
class Ledger:
    options: dict[str, Any] = field(default_factory=dict)
    """How the files were read."""
    files: dict[str, Entry] = field(default_factory=dict)
    """By their ids."""
    skipped: list[Skipped] = field(default_factory=list)

    @classmethod
    def read(cls, index: Path) -> Self:
        try:
            stored = json.loads((index / LEDGER).read_bytes())
            files = {name: Entry(*entry) for name, entry in stored["files"].items()}
            skipped = [Skipped(name, Path(path), cause) for name, path, cause in stored["skipped"]]
            return cls(dict(stored["options"]), files, skipped)
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return cls()

    def write(self, index: Path) -> None:
        if self.files or self.skipped:
            skipped = [[file.id, str(file.path), file.cause] for file in self.skipped]
            with staged_file(index / LEDGER) as stream:
                stream.write(json.dumps({"options": self.options, "files": self.files, "skipped": skipped}).encode())
        if self.skipped:
            with staged_file(index / SKIPPED_LIST) as stream:
                stream.write(_as_csv(self.skipped))
        else:
            (index / SKIPPED_LIST).unlink(missing_ok=True)

    def after_update(self, changed: set[str], skipped: list[Skipped]) -> "Ledger":
        """The index no longer holds the `changed` documents as their files have them."""
        files = {
            name: entry if changed.isdisjoint(entry.docids) else entry._replace(stamp="")
            for name, entry in self.files.items()
        }
        listed = {file.id: file for file in [*self.skipped, *skipped] if file.id not in changed}
        return Ledger(self.options, files, list(listed.values()))


class Survey:
    """Fills a ledger while files are read, and passes over those that are as an earlier one has them."""

    def __init__(self, options: dict[str, Any], earlier: Ledger | None = None, indexed: Collection[str] = ()) -> None:
        self.ledger = Ledger(options)
        self.unchanged: set[str] = set()
        self._known = earlier.files if earlier and earlier.options == options else {}
        # What kept a file from being opened may have passed, though the file is the same.
        self._to_retry = {file.id for file in earlier.skipped if file.cause == Cause.UNREADABLE} if earlier else set()
        self._indexed = indexed
        self._record_file: Entry | None = None

    def is_to_read(self, path: Path, name: str) -> bool:
        stamp, known = _stamp(path), None if name in self._to_retry else self._known.get(name)
        if stamp and known and known.stamp == stamp and all(docid in self._indexed for docid in known.docids):
            self.ledger.files[name] = known
            self.unchanged.add(name)
            return False
        self.ledger.files[name] = Entry(stamp, [])
        return True

    def start_records(self, name: str) -> None:
        self._record_file = self.ledger.files.get(name)

    def noting(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The files that are one document each come first, and have its id."""
        for document in documents:
            if entry := self._record_file or self.ledger.files.get(document.id):
                entry.docids.append(document.id)
            yield document


def _stamp(path: Path) -> str:
    """With the time of the last change of any kind, which a program cannot set back."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if path.is_file() else ""


def report_skipped(skipped: Collection[Skipped], index: AnyPath) -> None:
    if skipped:
        causes = Counter(file.cause for file in skipped).most_common()
        counts = ", ".join(f"{cause}: {count:,}" for cause, count in causes)
        files = "1 file" if len(skipped) == 1 else f"{len(skipped):,} files"
        log.warning("skipped %s (%s); the list is in %s", files, counts, Path(index, SKIPPED_LIST))


def _as_csv(skipped: Iterable[Skipped]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["id", "path", "cause"])
    for file in skipped:
        writer.writerow(map(as_text, [file.id, str(file.path), file.cause]))
    return table.getvalue().encode("utf-8-sig", "backslashreplace")  # Excel needs the mark to read UTF-8
