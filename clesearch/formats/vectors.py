"""Word vector files: the `.vec` text format, and telling it from the binary ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import BinaryIO

import numpy as np
import orjson

from clesearch.formats.binary_vectors import MAX_DIMENSION, read_word2vec
from clesearch.formats.fasttext_vectors import is_fasttext, read_fasttext
from clesearch.formats.lines import MAX_LINE_LENGTH, extension, open_bytes
from clesearch.support.arrays import Floats
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.progress import progress

_BLOCK_ROWS = 10_000
_DECIMAL = re.compile(rb"[-+]?(\d+\.\d*|\.\d+)([eE][-+]?\d+)?")
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


def read_vectors(path: AnyPath, limit: int) -> tuple[list[bytes], Floats]:
    """As `read_vec`, for any format: fastText's is known by its first bytes, and word2vec's by `.bin`."""
    if is_fasttext(path):
        return read_fasttext(path, limit)
    return read_word2vec(path, limit) if extension(path) == ".bin" else read_vec(path, limit)


def read_vec(path: AnyPath, limit: int) -> tuple[list[bytes], Floats]:
    """The first `limit` rows: their words, still undecoded, and their vectors."""
    with open_bytes(path) as stream:
        return parse_vec(iter(partial(stream.readline, MAX_LINE_LENGTH), b""), limit, path)


def write_vec(stream: BinaryIO, words: Sequence[bytes], vectors: Floats) -> None:
    """With a header, and each number in the fewest digits that give the same float32 back."""
    stream.write(b"%d %d\n" % vectors.shape)
    with progress("writing vectors", "words", total=len(words)) as bar:
        for start in range(0, len(words), _BLOCK_ROWS):
            block = np.ascontiguousarray(vectors[start : start + _BLOCK_ROWS], np.float32)
            rows = orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].replace(b",", b" ").split(b"] [")
            stream.write(b"".join(b"%b %b\n" % row for row in zip(words[start : start + len(rows)], rows, strict=True)))
            bar.update(len(rows))


def parse_vec(raw_lines: Iterable[bytes], limit: int, path: AnyPath) -> tuple[list[bytes], Floats]:
    """As `read_vec`, from lines of any origin. None is asked for beyond the last row needed."""
    numbered = enumerate(raw_lines, 1)
    lines = ((number, text) for number, line in numbered if (text := line.rstrip()))
    number, first = next(lines, (1, b""))
    first = first.removeprefix(b"\xef\xbb\xbf")
    columns = first.split()
    if len(columns) == 2 and all(column.isdigit() and len(column) < 20 for column in columns):
        declared, dimension = map(int, columns)
    else:
        declared, dimension = 0, _dimension_of(first)
        lines = (line for line in chain([(number, first)], lines))
    if not 2 <= dimension <= MAX_DIMENSION:
        raise InputError("not a vector file: expected `count dimension`, or a word and its numbers", path, number)
    words, vectors = _read_rows(islice(lines, limit), dimension, min(declared, limit), path)
    if len(words) < min(declared, limit):
        raise InputError(f"the header promises {declared:,} words, but the file ends after {len(words):,}", path)
    return words, vectors


def _dimension_of(line: bytes) -> int:
    """The numbers at the end of a first row, whose word may hold a space, be one, or be a number."""
    columns = line.split()
    return len(list(takewhile(_NUMBER.fullmatch, reversed(columns if line[:1].isspace() else columns[1:]))))


def _read_rows(
    lines: Iterator[tuple[int, bytes]], dimension: int, expected: int, path: AnyPath
) -> tuple[list[bytes], Floats]:
    words: list[bytes] = []
    blocks = [np.empty((0, dimension), np.float32)]
    with progress("reading vectors", "words", total=expected or None) as bar:
        while block := list(islice(lines, _BLOCK_ROWS)):
            rows = [line.partition(b" ") for _, line in block]
            vectors = _parse_regular([row[2] for row in rows], dimension)
            if vectors is None:
                parsed = [_parse_line(line, dimension, path, number) for number, line in block]
                words += [word for word, _ in parsed]
                vectors = np.array([vector for _, vector in parsed])
            else:
                words += [row[0] for row in rows]
            if not (finite := np.isfinite(vectors).all(axis=1)).all():
                raise InputError("the vector holds a value that is not finite", path, block[finite.argmin()][0])
            blocks.append(vectors)
            bar.update(len(block))
    return words, np.concatenate(blocks)


def _parse_regular(rows: list[bytes], dimension: int) -> Floats | None:
    """Rows of exactly `dimension` numbers with single spaces, at Arrow's speed; None if any row is otherwise."""
    import pyarrow
    from pyarrow import csv

    names = [str(column) for column in range(dimension)]
    # In Arrow's own memory: its threads would need the GIL to free Python's, and abort if that is during the exit.
    content = pyarrow.BufferOutputStream()
    content.write(b"\n".join(rows))
    try:
        table = csv.read_csv(
            content.getvalue(),
            csv.ReadOptions(column_names=names, block_size=1 << 22),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.float32()), null_values=[]),
        )
    except pyarrow.ArrowInvalid:
        return None
    if table.num_rows != len(rows):
        return None
    return np.concatenate([np.asarray(batch.to_tensor()) for batch in table.to_batches()])


def _parse_line(line: bytes, dimension: int, path: AnyPath, number: int) -> tuple[bytes, Floats]:
    # From the right, because published files have words that hold a space or are nothing else.
    columns = line.rsplit(None, dimension)
    if line[:1].isspace() and len(columns) == dimension:
        columns.insert(0, b"")
    if len(columns) <= dimension:
        raise InputError(f"{len(columns) - 1} numbers, but {dimension} are expected", path, number)
    if (extra := columns[0].split()[1:]) and all(map(_DECIMAL.fullmatch, extra)):
        raise InputError(f"{dimension + len(extra)} numbers, but {dimension} are expected", path, number)
    try:
        with np.errstate(over="ignore"):
            return columns[0], np.array(columns[1:], np.float32)
    except ValueError:
        raise InputError(f"expected a word and {dimension} numbers", path, number) from None
