"""Files that give a number for a topic and a document, which is what judgments and runs both are."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from clesearch.formats.ids import checked_id
from clesearch.formats.names import DOCUMENT_IDS, TOPIC_IDS, plain_name
from clesearch.formats.tables import read_table, read_top
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

_TOPICS = (*TOPIC_IDS, "query")
_DOCUMENTS = (*DOCUMENT_IDS, "document", "doc")
_QUOTED = re.compile(r'".+"')
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Layouts:
    values: tuple[str, ...]
    """What a header may call the number, best first."""
    bare: Mapping[int, str]
    """The columns of a file without a header, by their count. The first is the usual one."""

    def find(self, names: list[str]) -> list[int] | None:
        """The columns of topic, document and number."""
        wanted = [
            [names.index(name) for name in group if name in names] for group in (_TOPICS, _DOCUMENTS, self.values)
        ]
        return [found[0] for found in wanted] if all(wanted) else None

    def is_plain(self, line: str) -> bool:
        """Whether the line is as trec_eval reads it, so that commas and quotation marks belong to the ids."""
        words = line.split()
        if not (columns := self.find(self.bare.get(len(words), "").split())):
            return False
        is_csv = all(word.endswith((",", ";")) for word in words[:-1])
        is_quoted = "\t" in line and _QUOTED.fullmatch(words[columns[1]])
        return not is_csv and not is_quoted and bool(_NUMBER.fullmatch(words[columns[2]]))


def read_columns(path: AnyPath, encoding: str | None, layouts: Layouts) -> Iterator[tuple[int, str, str, str, str]]:
    """Each row's line, topic and document, and its number's name and text."""
    rows = read_table(path, encoding, is_plain=layouts.is_plain)
    if not (top := read_top(rows, lambda row: layouts.find(_names(row)), path)):
        return
    number, first = top[0]
    names, header = _names(first), None
    columns = layouts.find(names)
    # Only under a header do cells count. Otherwise any white space splits, as in trec_eval.
    by_cell = bool(columns) and len(first) > 1
    if columns:
        header = first
    else:
        words = " ".join(first).split()
        names = layouts.bare.get(len(words), next(iter(layouts.bare.values()))).split()
        columns = layouts.find(names)
        assert columns
        if len(words) == len(names) and words[columns[2]].lower() in layouts.values:
            header = first
    (topic_at, docid_at, value_at), width = columns, len(names)
    name, spelled, topic = names[value_at], None, ""
    for number, row in chain(top, rows):
        if row == header:  # which comes again in files that were joined
            continue
        cells = [cell.strip() for cell in row] if by_cell else " ".join(row).split()
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            raise InputError(f"{len(cells)} columns, but `{' '.join(names)}` is expected", path, number)
        if cells[topic_at] != spelled:
            topic = checked_id(spelled := cells[topic_at], path, number)
        yield number, topic, checked_id(cells[docid_at], path, number), name, cells[value_at]
    if header:
        read = (
            f"topic: column {topic_at + 1}; document: column {docid_at + 1}; {names[value_at]}: column {value_at + 1}"
        )
        log.info("%s:%s: %s", path, top[0][0], read)


def _names(row: list[str]) -> list[str]:
    names = list(map(plain_name, row if len(row) > 1 else row[0].lstrip("# ").split()))
    while names and not names[-1]:
        names.pop()
    return names


def whole_number(text: str) -> int | None:
    """Also for `1.0`, as pandas and spreadsheets write it."""
    try:
        value = float(text)
    except ValueError:
        return None
    return int(value) if value.is_integer() else None
