"""Lists of documents' ids: one on each line, the id column of a table, or the ids of JSON records."""

import logging
import re

from clesearch.formats.fields import DOCUMENT_FIELDS, Choice, Fields, document_fields
from clesearch.formats.ids import checked_id
from clesearch.formats.json_objects import read_objects
from clesearch.formats.lines import extension, read_head
from clesearch.formats.names import column_names, is_prose
from clesearch.formats.tables import filled_columns, read_table, read_top, rows_under
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')


def read_ids(path: AnyPath, encoding: str | None = None, id_field: str | None = None) -> list[str]:
    """The ids are to be deleted, so among several columns only a header can point them out."""
    fields = document_fields(id_field)
    if extension(path) in (".jsonl", ".ndjson", ".json") or _JSON_START.match(read_head(path)):
        return _ids_of_objects(path, fields, encoding)
    wanted = fields.ids

    def id_columns(row: list[str]) -> list[int]:
        if len(row) == 2 and is_prose(row[1]):
            return []
        known = wanted if len(row) > 1 else (*wanted, *DOCUMENT_FIELDS.ids)
        return [column for column, name in enumerate(column_names(row)) if name in known]

    def is_plain(line: str) -> bool:
        """Whether commas belong to the ids."""
        return (
            extension(path) != ".csv" and not re.search('[\t"]|^sep=', line) and not id_columns(re.split("[,;]", line))
        )

    table = read_table(path, encoding, "tsv" if extension(path) == ".tsv" else "csv", is_plain)
    if not (rows := [*read_top(table, id_columns, path), *table]):
        return []
    number, first = rows[0]
    if _JSON_START.match(first[0].encode()):
        raise InputError("holds JSON, whose ids are read only from a file named .jsonl", path, number)
    columns = id_columns(first) or filled_columns(rows)
    if len(columns) > 1:
        cause = (
            f"{len(columns)} columns may hold the ids; keep one, "
            f"or have a header that calls just one {wanted[0]}, or name it with --id-field"
        )
        raise InputError(cause, path, number)
    (column,) = columns
    has_header = bool(id_columns(first))
    if has_header:
        rows = list(rows_under(first, iter(rows[1:]), path))
    ids = [checked_id(row[column].strip(), path, line) for line, row in rows]
    if has_header:
        log.info("%s:%s: id: %s (column %s)", path, number, first[column].strip(), column + 1)
    return ids


def _ids_of_objects(path: AnyPath, fields: Fields, encoding: str | None) -> list[str]:
    ids = []
    for number, row in read_objects(path, fields, encoding, {}):
        choice = Choice(fields.id_among(row, path, number))
        ids.append(checked_id(choice.id_of(row, path, number), path, number))
    return ids
