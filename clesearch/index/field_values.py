"""The names of a corpus's fields, and which documents have each value of the fields with few values."""

from array import array
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from clesearch.documents.filters import field_values
from clesearch.support.arrays import Flags, load_mapped, save_blocks

_MOST_VALUES = 50
_LONGEST_VALUE = 100
_SUMMARY, _ROWS = "fields.json", "field-rows.npy"


class FieldValues:
    """The rows of one value follow those of another, in the order of the summary."""

    def __init__(self, folder: Path) -> None:
        has_fields = (folder / _SUMMARY).exists()
        self._totals: dict[str, dict[str, int]] = orjson.loads((folder / _SUMMARY).read_bytes()) if has_fields else {}
        self._rows = load_mapped(folder / _ROWS) if has_fields else np.empty(0, np.int32)
        self.names = frozenset(self._totals)
        self.uncounted = frozenset(name for name, totals in self._totals.items() if not totals)

    def counts(self, is_counted: Flags | None = None) -> dict[str, dict[str, int]]:
        """By field and value, how many of these documents, or of all, have it. The commonest value is first."""
        found, start = {}, 0
        for name, totals in self._totals.items():
            counts = {}
            for value, total in totals.items():
                rows = self._rows[start : start + total]
                start += total
                if count := total if is_counted is None else int(np.count_nonzero(is_counted[rows])):
                    counts[value] = count
            if counts:
                found[name] = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
        return found


class FieldValuesWriter:
    def __init__(self) -> None:
        self._rows: dict[str, dict[str, array[int]]] = {}
        self._uncounted: set[str] = set()

    def add(self, row: int, fields: Mapping[str, Any]) -> None:
        for name, value in field_values(fields):
            if name in self._uncounted:
                continue
            by_value = self._rows.setdefault(name, {})
            if not value:
                continue
            rows = by_value.setdefault(value, array("i"))
            if not rows or rows[-1] != row:  # a list may repeat a value
                rows.append(row)
            if len(by_value) > _MOST_VALUES or len(value) > _LONGEST_VALUE:
                self._uncounted.add(name)
                by_value.clear()

    def write(self, folder: Path) -> None:
        if not self._rows:
            return
        totals, lists = {}, []
        for name, by_value in self._rows.items():
            totals[name] = {value: len(rows) for value, rows in by_value.items()}
            lists += list(by_value.values())
        (folder / _SUMMARY).write_bytes(orjson.dumps(totals))
        save_blocks(folder / _ROWS, map(np.asarray, lists), (sum(map(len, lists)),), np.int32)
