"""What comes of reading a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Cause(StrEnum):
    IMAGE = "image"
    UNSUPPORTED = "unsupported type"
    NO_COLLECTION = "no collection of ids and texts"
    ENCRYPTED = "encrypted"
    SCANNED = "scanned"
    EMPTY = "no text"
    BROKEN = "broken"
    ENCODING = "wrong encoding"
    TOO_LARGE = "too large"
    TOO_SLOW = "too slow"
    UNREADABLE = "cannot be opened"


@dataclass(frozen=True, slots=True)
class Skipped:
    id: str
    path: Path
    cause: str


class SkipError(Exception):
    """The file gives no document."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Extract:
    """What a reader finds in a file. What the file does not state is empty."""

    text: str
    title: str = ""
    date: str = ""
    """ISO 8601, with or without a time."""
    url: str = ""
    pages: Sequence[int] = ()


def paged(texts: Sequence[str], title: str, date: str) -> Extract:
    starts = []
    length = 0
    for text in texts:
        starts.append(length)
        length += len(text) + 1
    return Extract("\n".join(texts), title, date, pages=tuple(starts))
