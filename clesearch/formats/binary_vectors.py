"""Word vector files in word2vec's binary format."""

from typing import BinaryIO

import numpy as np

from clesearch.formats.lines import open_bytes
from clesearch.support.arrays import Floats
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.progress import progress

MAX_DIMENSION = 100_000
_MAX_WORD_BYTES = 100_000
_BUFFER_BYTES = 1 << 16


class Fields:
    """A binary stream, field by field. One that ends too soon is an `InputError`."""

    def __init__(self, stream: BinaryIO, path: AnyPath) -> None:
        self._stream, self._path = stream, path
        self._buffer, self._place = b"", 0

    def take(self, size: int) -> bytes:
        while (missing := self._place + size - len(self._buffer)) > 0:
            self._fill(missing)
        self._place += size
        return self._buffer[self._place - size : self._place]

    def word(self, end: bytes) -> bytes:
        while (stop := self._buffer.find(end, self._place)) < 0:
            if len(self._buffer) - self._place > _MAX_WORD_BYTES:
                raise InputError(f"the file is damaged: a word is longer than {_MAX_WORD_BYTES:,} bytes", self._path)
            self._fill(1)
        return self.take(stop + 1 - self._place)[:-1]

    def _fill(self, size: int) -> None:
        if not (more := self._stream.read(max(size, _BUFFER_BYTES))):
            raise InputError("the file is cut short: it ends before all that its header promises", self._path)
        self._buffer, self._place = self._buffer[self._place :] + more, 0


def read_word2vec(path: AnyPath, limit: int) -> tuple[list[bytes], Floats]:
    """The first `limit` words, still undecoded, and their vectors."""
    with open_bytes(path) as stream:
        header = stream.readline(100).split()
        if len(header) != 2 or not all(map(bytes.isdigit, header)) or not 2 <= int(header[1]) <= MAX_DIMENSION:
            raise InputError("neither a fastText model nor word2vec's binary format", path)
        count, dimension = min(int(header[0]), limit), int(header[1])
        fields, words, numbers = Fields(stream, path), [], bytearray()  # grown, as the header may be wrong
        with progress("reading vectors", "words", range(count)) as bar:
            for _ in bar:
                words.append(fields.word(b" ").lstrip(b"\n"))  # only some writers end a row with one
                numbers += fields.take(4 * dimension)
                if len(words) == 1 and _is_text(bytes(numbers)):
                    raise InputError("holds text, though .bin means binary; name it .vec", path)
    return words, require_finite(words, np.frombuffer(numbers, "<f4").reshape(count, dimension), path)


def require_finite(words: list[bytes], vectors: Floats, path: AnyPath) -> Floats:
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        word = words[finite.argmin()].decode(errors="replace")[:50]
        raise InputError(f"the vector of {word!r} holds a value that is not finite", path)
    return vectors


def _is_text(row: bytes) -> bool:
    line = row.partition(b"\n")[0]
    return len(line) >= len(row) // 3 and not line.strip(b"0123456789.eE+- \r")
