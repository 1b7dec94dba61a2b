"""Bytes to numbered lines. Every text file comes in through here."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from clesearch.formats.impostors import refuse_impostor
from clesearch.support.errors import AnyPath, InputError, first_line
from clesearch.support.staging import staged_file

MAX_LINE_LENGTH = 20_000_000
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_HEAD_LENGTH = 8192
_BLOCK_LENGTH = 1 << 18
_DECOMPRESSION_ERRORS = ("error", "IsalError", "LZMAError", "ZstdError", "BadGzipFile")

# Undecodable bytes become NUL, which no text holds, so that the fault is found on its own line.
codecs.register_error("clesearch.nul", lambda error: ("\0", error.end))


def extension(path: AnyPath) -> str:
    """The extension that names the format: `.tsv` for `Topics.TSV.gz`."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in COMPRESSED else name).suffix


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[BinaryIO]:
    """A plain or compressed file."""
    try:
        refuse_impostor(path)
        with xopen(Path(path), "rb", threads=0) as stream:
            yield stream
    except Exception as error:
        # Each decompressor has its own error class, and which of them are installed depends on the platform.
        if isinstance(error, EOFError) or type(error).__name__ in _DECOMPRESSION_ERRORS:
            raise InputError(f"the compressed data is cut short or damaged ({first_line(error)})", path) from None
        if isinstance(error, OSError):
            raise InputError(f"cannot be read: {error.strerror or first_line(error)}", path) from None
        raise


def read_head(path: AnyPath) -> bytes:
    """A file's first bytes. A pipe gives none, as it can be read only once."""
    if not Path(path).is_file():
        return b""
    with open_bytes(path) as stream:
        return stream.read(_HEAD_LENGTH)


def known_encoding(encoding: str | None) -> str:
    """The name, checked. None means UTF-8."""
    name = "utf-8" if encoding is None else encoding
    try:
        "".encode(name)
    except LookupError:
        raise InputError(f"unknown encoding {name!r}") from None
    return name


@contextmanager
def _open_text(path: AnyPath, encoding: str, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding, errors="clesearch.nul", newline=newline)
        except UnicodeError as error:  # UTF-16 without its byte-order mark
            raise InputError(f"not {encoding} text ({error}); check --encoding", path, 1) from None


def _not_text(encoding: str, path: AnyPath, number: int) -> InputError:
    return InputError(
        f"not {encoding} text; unless it is a binary file, name its encoding with --encoding", path, number
    )


def read_lines(
    path: AnyPath, encoding: str | None = None, keep_blank: bool = False, newline: str | None = None
) -> Iterator[tuple[int, str]]:
    """Each line with its number, without line end or byte-order mark. `newline` means what it does to `open`."""
    encoding = known_encoding(encoding)
    with _open_text(path, encoding, newline) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
            if "\0" in line:
                raise _not_text(encoding, path, number)
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters", path, number)
            line = line.removeprefix("\ufeff").removesuffix("\n")
            if keep_blank or (line and not line.isspace()):
                yield number, line


def read_blocks(path: AnyPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """The text in large pieces, each with the number of its first line. Only a very long line is split."""
    encoding, number = known_encoding(encoding), 1
    with _open_text(path, encoding) as text:
        while block := text.read(_BLOCK_LENGTH) + text.readline(_BLOCK_LENGTH):
            if "\0" in block:
                raise _not_text(encoding, path, number + block.count("\n", 0, block.index("\0")))
            yield number, block
            number += block.count("\n")


@contextmanager
def write_bytes(path: AnyPath) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, compressed if its name says so."""
    suffix = Path(path).suffix.lower()
    with staged_file(path) as stream:
        if suffix in COMPRESSED:
            with xopen(stream, "wb", threads=0, format=suffix[1:]) as compressed:
                yield compressed
        else:
            yield stream


def write_list(path: Path, items: list[str]) -> None:
    path.write_bytes("\n".join([*items, ""]).encode())


def read_list(path: Path) -> list[str]:
    """What `write_list` wrote."""
    return path.read_bytes().decode().split("\n")[:-1]
