"""Bilingual dictionaries: one pair a line, in TSV or CSV, or with a space between."""

import logging
import re
from collections import Counter

from clesearch.formats.lines import extension
from clesearch.formats.names import plain_name
from clesearch.formats.tables import filled_columns, read_table, read_top
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import LANGUAGES, NAMES

log = logging.getLogger(__name__)

_SOURCE = re.compile(r"(source|src)(word|term|text)?|word|term")
_TARGET = re.compile(r"((target|tgt|trg)(word|term|text)?|translations?)\d*")
_SCORE = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?", re.IGNORECASE)
_ALTERNATIVES = re.compile(r"[^\W\d][^\s,;|]*( ?[,;|] ?[^\W\d][^\s,;|]*)+")
_EXPECTED = "expected a word and its translation, with a tab (in a .csv file, a comma) between them"


def read_dictionary(path: AnyPath, encoding: str | None = None) -> list[tuple[str, str]]:
    """The pairs as written. Several translations have a line or a named column each, or share a cell as `a, b`."""
    rows = read_table(path, encoding)
    if not (top := read_top(rows, _named_columns, path)):
        raise InputError("holds no word pairs", path)
    named = _named_columns(top[0][1]) or _language_columns(*top[0], path)
    body = [*(top[1:] if named else top), *rows]
    columns = named or _bare_columns(body)
    pairs: list[tuple[str, str]] = []
    skipped: Counter[str] = Counter()
    unread: set[int] = set()
    used = first_skipped = 0
    has_columns = any(sum(map(bool, map(str.strip, row))) > 1 for _, row in top)
    for number, row in body:
        if not has_columns and len(filled := list(filter(str.strip, row))) == 1:
            row = filled  # stray tabs around `dog Hund`
        cells = _cells(row)
        if len(cells) < 2:
            raise InputError(_EXPECTED, path, number)
        is_spaced = len(row) == 1
        if is_spaced and not (named and len(cells) <= len(_cells(top[0][1]))):
            cells = cells[:2] + [word for word in cells[2:] if not _SCORE.fullmatch(word)]
        else:
            unread.update(column for column, cell in enumerate(cells) if cell and column not in columns)
            cells = [cells[column] if column < len(cells) else "" for column in columns]
        if is_spaced and len(cells) > 2:
            skipped["with a phrase but no tab"] += 1
        elif not cells[0] or not any(cells[1:]):
            skipped["with an empty side"] += 1
        else:
            pairs += [(cells[0], translation) for cell in cells[1:] if cell for translation in _translations(cell)]
            used += 1
            continue
        first_skipped = first_skipped or number
    if skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        summary = f"{skipped.total():,} of {skipped.total() + used:,} lines ({reasons})"
        if skipped.total() > used:
            raise InputError(f"{_EXPECTED}, but cannot use {summary}", path, first_skipped)
        log.warning("%s: skipped %s, the first on line %s", path, summary, first_skipped)
    if not pairs:
        raise InputError("holds no word pairs", path)
    read = f"word: {_listed(columns[:1])}; translation: {_listed(columns[1:])}"
    place = f"{path}:{top[0][0]}" if named else f"{path}: no header, so {pairs[0][0][:40]!r} is the first word"
    # Two plain columns leave nothing to choose, but a spreadsheet may have a header with unknown names.
    if named or unread or extension(path) == ".csv":
        log.info("%s: %s%s", place, read, f"; not read: {_listed(sorted(unread))}" if unread else "")
    return pairs


def _listed(columns: list[int]) -> str:
    return ", ".join(f"column {column + 1}" for column in columns)


def _bare_columns(body: list[tuple[int, list[str]]]) -> list[int]:
    """The first two columns, not counting empty ones or, among more than two, those of numbers."""
    rows = [(number, row) for number, row in body if sum(map(bool, map(str.strip, row))) > 1]
    if len(filled := filled_columns(rows)) <= 2:
        return filled or [0, 1]
    words = [(number, ["" if _SCORE.fullmatch(cell) else cell for cell in _cells(row)]) for number, row in rows]
    columns = filled_columns(words)
    return (columns if len(columns) > 1 else filled)[:2]


def _cells(row: list[str]) -> list[str]:
    return row[0].split() if len(row) == 1 else [" ".join(cell.split()) for cell in row]


def _translations(cell: str) -> list[str]:
    return re.split(r" ?[,;|] ?", cell) if _ALTERNATIVES.fullmatch(cell) else [cell]


def _named_columns(row: list[str]) -> list[int] | None:
    """The source's column and then the translations', if the row is a header such as `source,target,notes`."""
    names = list(map(plain_name, _cells(row)))
    sources = [column for column, name in enumerate(names) if _SOURCE.fullmatch(name)]
    targets = [column for column, name in enumerate(names) if _TARGET.fullmatch(name)]
    return [sources[0], *targets] if sources and targets else None


def _language_columns(number: int, row: list[str], path: AnyPath) -> list[int] | None:
    """The same for `English,German` or `en,de`."""
    cells = _cells(row)
    codes = {column: NAMES.get(cell.lower(), cell.lower()) for column, cell in enumerate(cells) if cell}
    columns = [column for column, code in codes.items() if code in LANGUAGES]
    if len(columns) < 2 or columns[:2] != list(codes)[:2] or codes[columns[0]] == codes[columns[1]]:
        return None
    if len(columns) > 2:
        raise InputError(f"the header names {len(columns)} languages; keep the columns of two", path, number)
    return columns
