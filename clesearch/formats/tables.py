"""Lines to rows of cells: CSV in a spreadsheet's dialects, and TSV with or without quoting."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, islice

from clesearch.formats.lines import MAX_LINE_LENGTH, extension, read_lines
from clesearch.formats.names import column_names
from clesearch.support.errors import AnyPath, InputError

Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[int, list[str]]]
"""The number of each row's first line, and its cells. Empty rows are left out."""

HEAD_ROWS = 10
_SEP_LINE = re.compile(r'"?sep=([^\w"])"?[,;\t]*', re.IGNORECASE)
_FIRST_DELIMITER = re.compile(r'\s*?(?:"(?:[^"]|"")*+"|[^,;\t]*) *([,;\t])')
_UNSPACED_CSV = re.compile(r"\S*\w\"?[,;]\S+")
_TSV_CELL = re.compile(r'"((?:[^"]|"")*+)"(?=\t|\Z)|[^\t]*')
_OPEN_CELL = re.compile(r'(?:\A|\t)"(?:[^"]|"")*+\Z')


def read_table(
    path: AnyPath, encoding: str | None, file_format: str | None = None, is_plain: Callable[[str], bool] | None = None
) -> Rows:
    """Without `file_format`, it is `csv` if the extension or a first line such as `a,b` says so, and else `tsv`.

    If the first line `is_plain`, each line is one cell, whatever the file's name.
    """
    lines = dropwhile(lambda item: not item[1].strip(), read_lines(path, encoding, keep_blank=True))
    if (first := next(lines, None)) is None:
        return iter(())
    line = first[1]
    if is_plain and is_plain(line):
        return ((number, [line]) for number, line in chain([first], lines) if line and not line.isspace())
    if declared := _SEP_LINE.fullmatch(line):
        return _csv_rows(lines, declared[1], path)
    if file_format == "csv" or (not file_format and (extension(path) == ".csv" or _UNSPACED_CSV.fullmatch(line))):
        # The first cell is an id or a word, so what ends it is the delimiter. Counting would be misled by the text.
        return _csv_rows(chain([first], lines), match[1] if (match := _FIRST_DELIMITER.match(line)) else ",", path)
    return _tsv_rows(chain([first], lines))


def read_top(rows: Rows, is_header: Callable[[list[str]], object], path: AnyPath) -> list[tuple[int, list[str]]]:
    """Takes the first rows. A header below other rows is refused, as these could be either a title or data."""
    top = list(islice(rows, HEAD_ROWS))
    if top and not is_header(top[0][1]):
        for number, row in top[1:]:
            if is_header(row):
                cause = "this looks like the header row; remove the lines above it, or put a header above them"
                raise InputError(cause, path, number)
    return top


def filled_columns(rows: Iterable[tuple[int, list[str]]]) -> list[int]:
    return sorted({column for _, row in rows for column, cell in enumerate(row) if cell.strip()})


def rows_under(header: list[str], rows: Rows, path: AnyPath) -> Rows:
    """The rows, which must fit the header."""
    width = len(column_names(header))
    for number, row in rows:
        if len(row) != width and (len(row) < width or any(map(str.strip, row[width:]))):
            raise InputError(f"{len(row)} columns, but the header has {width}", path, number)
        if row != header:  # which comes again in files that were joined
            yield number, row


def _csv_rows(lines: Iterable[tuple[int, str]], delimiter: str, path: AnyPath) -> Rows:
    numbers: list[int] = []  # of the lines that the current row spans

    def texts() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line + "\n"

    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    try:
        for row in csv.reader(texts(), delimiter=delimiter, strict=True, skipinitialspace=True):
            if any(map(str.strip, row)):
                yield numbers[0], row
            numbers.clear()
    except csv.Error as error:
        raise InputError(f"not valid CSV ({error}); check the quotation marks", path, numbers[0]) from None


def _tsv_rows(lines: Lines) -> Rows:
    # Not the csv module: most TSV files don't quote, and a text that opens with a quotation mark would swallow others.
    # So a quoted cell spans a tab or a line only where the rows would otherwise have the wrong width.
    ahead: deque[tuple[int, str]] = deque()
    width = 0
    while item := ahead.popleft() if ahead else next(lines, None):
        number, line = item
        if '"' not in line:
            row = line.split("\t")
            if not line or line.isspace():
                continue
        else:
            if _OPEN_CELL.search(line):
                line = _with_continuation(line, lines, ahead, width or 2)
            row = line.split("\t")
            if "\n" in line or len(row) > (width or 2):
                row = _quoted_cells(line)
            else:
                row = [_quoted_cells(cell)[0] if cell.startswith('"') else cell for cell in row]
            if not any(map(str.strip, row)):
                continue
        width = width or max(len(row), 2)
        yield number, row


def _with_continuation(line: str, lines: Lines, ahead: deque[tuple[int, str]], width: int) -> str:
    """The line with those that complete its open cell. If there are none, what was read is left in `ahead`."""
    parts, length, is_short = [line], len(line), line.count("\t") + 1 < width
    for number, following in chain(list(ahead), _remembered(lines, ahead)):
        parts.append(following)
        length += len(following)
        is_row = following.count("\t") + 1 >= width
        if '"' in following.replace('""', ""):
            if not (cell := _TSV_CELL.match(f'"{following}')) or cell[1] is None or (is_row and not is_short):
                break
            if not _OPEN_CELL.search(following[cell.end() - 1 :]):
                while ahead and ahead[0][0] <= number:
                    ahead.popleft()
                return "\n".join(parts)
        elif is_row or length > MAX_LINE_LENGTH:
            break
    return line


def _remembered(lines: Lines, ahead: deque[tuple[int, str]]) -> Lines:
    for item in lines:
        ahead.append(item)
        yield item


def _quoted_cells(line: str) -> list[str]:
    cells, position = [], 0
    while position <= len(line) and (cell := _TSV_CELL.match(line, position)):
        cells.append(cell[0] if cell[1] is None else cell[1].replace('""', '"'))
        position = cell.end() + 1
    return cells
