"""Files of texts with ids, which is what collections and topics both are."""

import logging
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import regex

from clesearch.errors import AnyPath, InputError
from clesearch.formats.ids import claim_id
from clesearch.formats.json_objects import read_objects
from clesearch.formats.lines import read_lines
from clesearch.formats.names import Fields, plain_name
from clesearch.formats.tables import Rows, read_table, read_top

log = logging.getLogger(__name__)

_ID_LIKE = ("", "no", "number", "key", "name", "file", "filename", "url")  # pandas leaves its index unnamed
_LARGEST_EXACT_FLOAT = 2**53
_DIGIT = regex.compile(r"\d")
# Two cells in one style: capitalised, in lower case, or in a script without case.
_NAMES = regex.compile(
    r"\p{Lu}\D*\t\p{Lu}[^\d\s]*( [^\d\s]+){0,4}(?<![.?!])|\p{Ll}\D*\t[\p{Ll}_]+|\p{Lo}+\t\p{Lo}{1,6}"
)
_NUMBERED_NAMES = regex.compile(r"(\D*)0\t(?:\1)1|(\D+)1\t(?:\2)2")


class Record(NamedTuple):
    id: str
    text: str


Row = Mapping[str, Any]
"""Values by plain name."""


def read_records(
    path: AnyPath, file_format: str, fields: Fields, encoding: str | None, seen: set[str], line_prefix: str = ""
) -> Iterator[Record]:
    """The records of one file, whose ids are checked against `seen` and added to it."""
    if file_format == "lines":
        for number, line in read_lines(path, encoding):
            yield Record(claim_id(f"{line_prefix}{number}", seen, path, number), line)
        return
    first_id, (first_text,) = fields.ids[0], fields.texts[0]
    for number, row in read_rows(path, file_format, fields, encoding):
        # The usual names are tried first, as this runs for millions of lines.
        if type(identifier := row.get(first_id)) is not str:
            identifier = id_of(row, fields, path, number)
        if type(text := row.get(first_text)) is not str or not text:
            text = text_of(row, fields, path, number)
        yield Record(claim_id(identifier.strip(), seen, path, number), text)


def read_rows(path: AnyPath, file_format: str, fields: Fields, encoding: str | None) -> Iterator[tuple[int, Row]]:
    if file_format == "jsonl":
        return read_objects(path, fields, encoding)
    rows = read_table(path, encoding, file_format)
    top = read_top(rows, lambda row: _is_header(row, fields), path)
    if top and (names := _header(*top[0], fields, path)):
        return _named_rows(chain(top[1:], rows), top[0][1], names, path)
    filled = sorted({column for _, row in top for column, cell in enumerate(row) if cell.strip()})
    columns = filled if len(filled) == 2 else [0, 1]
    pairs = [[row[column].strip() for column in columns] for _, row in top if len(row) > columns[1]]
    if len(pairs) == len(top) > 1 and _may_be_header(*pairs):
        wanted = f"{fields.ids[0]} and {fields.text_names[0]}"
        raise InputError(f"may be a header or a record; name the columns {wanted} in a header row", path, top[0][0])
    return _bare_rows(chain(top, rows), columns, fields, path)


def id_of(row: Row, fields: Fields, path: AnyPath, number: int) -> str:
    for name in fields.ids:
        identifier = row.get(name)
        if type(identifier) in (str, int):
            return str(identifier).strip()
        if type(identifier) is float and identifier.is_integer() and abs(identifier) < _LARGEST_EXACT_FLOAT:
            return str(int(identifier))
        if name in row:
            raise InputError(f"no id: {name} holds neither a string nor an exact whole number", path, number)
    raise InputError(f"no id: expected one of {', '.join(fields.ids)}", path, number)


def text_of(row: Row, fields: Fields, path: AnyPath, number: int) -> str:
    """Null counts as empty, but a record that names no text is refused."""
    for group in fields.texts:
        parts = []
        for name in group:
            if (part := row.get(name)) is not None and part != "":
                if not isinstance(part, str):
                    raise InputError(f"the text ({name}) is not a string", path, number)
                parts.append(part)
        if parts:
            return "\n".join(parts)
    if row.keys().isdisjoint(fields.text_names):
        raise InputError(f"no text: expected one of {', '.join(fields.text_names)}", path, number)
    return ""


def _is_header(row: list[str], fields: Fields) -> bool:
    names = set(map(plain_name, row))
    return not names.isdisjoint(fields.ids) and not names.isdisjoint(fields.text_names)


def _header(number: int, row: list[str], fields: Fields, path: AnyPath) -> list[str] | None:
    """The columns' names, if the first row gives them. Of two columns, one known name is enough."""
    names = list(map(plain_name, row))
    while names and not names[-1]:
        names.pop()
    if _is_header(row, fields):
        for name in (*fields.ids, *fields.text_names):
            if names.count(name) > 1:
                raise InputError(f"two columns are called {name}", path, number)
        if unread := [name for name in names if name and name not in (*fields.ids, *fields.text_names)]:
            log.info("%s: these columns are not read: %s", path, ", ".join(unread))
        return names
    if len(names) == 2:
        if names[0] in fields.text_names:
            raise InputError(f"no id: name a column one of {', '.join(fields.ids)}", path, number)
        is_id = names[0] in (*fields.ids, "nr", "№")
        if names[1] in fields.text_names and (is_id or names[0] in _ID_LIKE or names[0].endswith("id")):
            return [fields.ids[0], names[1]]
        if is_id:
            return [fields.ids[0], fields.text_names[0]]
    elif len(names) > 2 and names[0] in fields.ids:
        raise InputError(f"no text: name a column one of {', '.join(fields.text_names)}", path, number)
    return None


def _may_be_header(first: list[str], *others: list[str]) -> bool:
    """Names in any language, such as `Nummer;Inhalt`, above ids that have digits; or `Column1,Column2`."""
    line = "\t".join(first)
    if _NAMES.fullmatch(line):
        return all(_DIGIT.search(identifier) for identifier, _ in others)
    return bool(_NUMBERED_NAMES.fullmatch(line))


def _named_rows(rows: Rows, header: list[str], names: list[str], path: AnyPath) -> Iterator[tuple[int, Row]]:
    width = len(names)
    for number, row in rows:
        if len(row) != width and (len(row) < width or any(map(str.strip, row[width:]))):
            raise InputError(f"{len(row)} columns, but the header has {width}", path, number)
        if row != header:  # which comes again in files that were joined
            yield number, dict(zip(names, row, strict=False))


def _bare_rows(rows: Rows, columns: list[int], fields: Fields, path: AnyPath) -> Iterator[tuple[int, Row]]:
    (left, right), id_name, text_name = columns, fields.ids[0], fields.text_names[0]
    for number, row in rows:
        if len(row) <= right:
            cause = "one column, but an id and a text are expected, with a tab (in a .csv file, a comma) between them"
            raise InputError(cause, path, number)
        if len(row) > 2 and any(cell.strip() for column, cell in enumerate(row) if column not in columns):
            cause = (
                f"{len(row)} columns, but an id and a text are expected; "
                f"name them {id_name} and {text_name} in a header row, or quote a text that holds the delimiter"
            )
            raise InputError(cause, path, number)
        yield number, {id_name: row[left], text_name: row[right]}
