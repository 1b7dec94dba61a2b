"""Tells a collection, broken or not, from other JSON and tables, such as settings or a bank statement."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

import orjson

from clesearch.formats.fields import Fields
from clesearch.formats.ids import claim_id
from clesearch.formats.json_objects import read_objects
from clesearch.formats.lines import read_lines
from clesearch.formats.names import column_names, is_prose, plain_name
from clesearch.formats.tables import HEAD_ROWS, read_table, rows_under
from clesearch.support.errors import InputError


def is_collection(path: Path, file_format: str, fields: Fields, encoding: str | None) -> bool:
    """Whether the file starts as records with an id and a text do."""
    with suppress(InputError):
        if file_format == "jsonl":
            return _has_record_line(path, fields, encoding) or _starts_with_record(path, fields, encoding)
        return _is_table_of_texts(path, file_format, fields, encoding)
    return False


def _has_record_line(path: Path, fields: Fields, encoding: str | None) -> bool:
    """Among the first few, as the very first may be the broken one."""
    for number, line in islice(read_lines(path, encoding), HEAD_ROWS):
        with suppress(orjson.JSONDecodeError, InputError):
            if line.startswith("{"):
                fields.choose([plain_name(name) for name in orjson.loads(line)], path, number)
                return True
    return False


def _starts_with_record(path: Path, fields: Fields, encoding: str | None) -> bool:
    for number, row in read_objects(path, fields, encoding, {}):
        claim_id(fields.choose(row, path, number).id_of(row, path, number), set(), path, number)
        return True
    return False


def _is_table_of_texts(path: Path, file_format: str, fields: Fields, encoding: str | None) -> bool:
    rows = read_table(path, encoding, file_format)
    if (first := next(rows, None)) is None:
        return False
    header = first[1]
    names = column_names(header)
    if not set(names).isdisjoint(fields.ids):
        return not set(names).isdisjoint(fields.for_header(header).text_names)
    if len(names) == 2 and is_prose(header[1]):  # no header, but an id and a text
        return len(header[0].split()) == 1
    # `Date,Description` and `customer_id,item_description` only seem to have ids, if these are repeated.
    fields = fields.for_header(header)
    columns = [names.index(name) for name in fields.ids if name in names]
    if set(names).isdisjoint(fields.text_names) or (not columns and len(names) > 2):
        return False
    seen: set[str] = set()
    for number, row in rows_under(header, rows, path):
        claim_id(row[columns[0] if columns else 0].strip(), seen, path, number)
    return True
