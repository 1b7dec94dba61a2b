"""Files of texts with ids, which is what collections and topics both are."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from clesearch.formats.fields import Choice, Fields, Row
from clesearch.formats.json_objects import read_objects
from clesearch.formats.names import column_names, is_prose, plain_name
from clesearch.formats.tables import Rows, filled_columns, read_table, read_top, rows_under
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_NUMBERINGS = ("nr", "№", "nummer", "номер", "编号")
_NUMBERED_NAMES = re.compile(r"(\D*)0\t(?:\1)1|(\D+)1\t(?:\2)2")
_MAX_CHOICES = 1000


class Record(NamedTuple):
    id: str
    text: str


Entries = Iterator[tuple[int, Row, Choice]]
"""Each record's line, its values, and what they are."""


class RecordReader:
    """Reads the JSON, TSV and CSV files of one collection or set of topics, and says once what it takes from them."""

    def __init__(self, fields: Fields, encoding: str | None) -> None:
        self._fields, self._encoding = fields, encoding
        self._reported: set[str] = set()
        self._reports: list[str] = []
        self.names: set[str] = set()
        """Of the keys and columns that have been met."""
        self.spellings: dict[str, str] = {}
        """How each plain name was first written."""

    def read(self, path: AnyPath, file_format: str) -> Entries:
        yield from self._objects(path) if file_format == "jsonl" else self._table(path, file_format)
        while self._reports:  # only now, so that a refusal stands alone
            log.info("%s", self._reports.pop(0))

    def _objects(self, path: AnyPath) -> Entries:
        choices: dict[tuple[str, ...], Choice] = {}
        for number, row in read_objects(path, self._fields, self._encoding, self.spellings):
            if (choice := choices.get(names := tuple(row))) is None:
                choice = self._fields.choose(names, path, number)
                if len(choices) < _MAX_CHOICES:
                    choices[names] = choice
                    if len(names) > 2:  # an id and a text leave nothing to choose
                        self._report(choice, f"{path}:{number}")
                self.names.update(names)
            yield number, row, choice

    def _table(self, path: AnyPath, file_format: str) -> Entries:
        rows = read_table(path, self._encoding, file_format)
        if not (top := read_top(rows, self._is_header, path)):
            return
        number, first = top[0]
        if not self._is_header(first):
            self._refuse_half_header(first, path, number)
            yield from self._bare_rows(top, rows, path)
            return
        names = column_names(first)
        choice = self._header_choice(first, path, number)
        for name, cell in zip(names, first, strict=False):
            self.spellings.setdefault(name, cell.strip() or name)
        self.names.update(names)
        self._report(choice, f"{path}:{number}")
        for number, row in rows_under(first, chain(top[1:], rows), path):
            yield number, dict(zip(names, row, strict=False)), choice

    def _is_header(self, row: list[str]) -> bool:
        """A header names a text. Unless it names the id too, its first cell stands for that, and has no digit."""
        fields = self._fields if _has_digit(row[0]) else self._fields.for_header(row)
        names, texts = [plain_name(cell) for cell in row], fields.text_names
        if any(name in fields.ids for name in names):
            return any(name in texts or name in fields.named for name in names)
        return any(name in texts for name in names[1:]) and not _has_digit(next(filter(None, names)))

    def _header_choice(self, header: list[str], path: AnyPath, number: int) -> Choice:
        fields, names = self._fields.for_header(header), column_names(header)
        for name in (*fields.ids, *fields.text_names):
            if names.count(name) > 1:
                raise InputError(f"two columns are called {name}", path, number)
        pair = names if len(names) == 2 else [name for name in names if " " not in name]
        if len(pair) == 2 and pair[0] not in fields.text_names and fields.ids[0] not in fields.named:
            fields = replace(fields, ids=(*fields.ids, pair[0]))
        return fields.choose(names, path, number)

    def _refuse_half_header(self, row: list[str], path: AnyPath, number: int) -> None:
        """`ID,Idaho` and `Column1,Column2` may be either."""
        fields, cells = self._fields, [cell for cell in row if cell.strip()]
        if fields.named:
            raise InputError(f"the first row is not a header with {', '.join(fields.named)}", path, number)
        is_known = plain_name(cells[0]) in (*fields.ids, *_NUMBERINGS, *fields.text_names)
        if (is_known and len(cells) > 1 and not is_prose(cells[1])) or _NUMBERED_NAMES.fullmatch("\t".join(cells)):
            flags = " (or pass --id-field and --text-field)" if fields.has_flags else ""
            cause = (
                "may be a header or a record; "
                f"if a header, call the columns id and text{flags}; if a record, put such a header above it"
            )
            raise InputError(cause, path, number)

    def _bare_rows(self, top: list[tuple[int, list[str]]], rows: Rows, path: AnyPath) -> Entries:
        filled = filled_columns(top)
        left, right = filled if len(filled) == 2 else (0, 1)
        id_name, text_name = f"column {left + 1}", f"column {right + 1}"
        choice = Choice(id_name, texts=((text_name,),))
        if not _has_digit(first := next(filter(str.strip, top[0][1]))):  # or else there is nothing to choose
            self._report(choice, f"{path}: no header, so {first[:40]!r} is the first id")
        for number, row in chain(top, rows):
            if len(row) <= right:
                cause = "an id and a text are expected, with a tab (in a .csv file, a comma) between them"
                raise InputError(f"one column, but {cause}", path, number)
            if len(row) > 2 and any(cell.strip() for column, cell in enumerate(row) if column not in (left, right)):
                flags = " (or with --id-field and --text-field)" if self._fields.has_flags else ""
                cause = (
                    f"{len(row)} columns, but an id and a text are expected; "
                    f"name them id and text in a header row{flags}, or quote a text that holds the delimiter"
                )
                raise InputError(cause, path, number)
            yield number, {id_name: row[left], text_name: row[right]}, choice

    def _report(self, choice: Choice, place: str) -> None:
        read = (choice.id, *choice.titles, *chain(*choice.texts), *choice.spare)
        news = {*read, *(f"not {name}" for name in choice.unread)} - self._reported
        if news:
            self._reported |= news
            self._reports.append(f"{place}: {choice}")


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
