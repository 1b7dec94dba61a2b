"""Documents as the numbers of their surface words. Every dense variant is one sparse product away from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from clesearch.documents.details import fields_in, restored
from clesearch.documents.document import Document
from clesearch.formats.lines import read_list, write_list
from clesearch.index.field_values import FieldValuesWriter
from clesearch.index.orders import sorted_numbers
from clesearch.index.stored_details import Details, DetailsWriter, load_details
from clesearch.support.arrays import Ints, load_mapped, places_in, save_array, save_blocks, spans

_BLOCK_DOCUMENTS = 10_000
_BLOCK_TOKENS = 1 << 21


def _no_text(row: int) -> str:
    raise LookupError("these documents were made without their text")


@dataclass(frozen=True, eq=False)
class Documents:
    """A collection or a part of one. Document `row` is `tokens[offsets[row] : offsets[row + 1]]`."""

    docids: Sequence[str]
    tokens: Ints
    offsets: Ints
    lengths: Ints
    """In characters."""
    title_sizes: Ints
    """In words. A title is a first line that is short, and has more lines below it."""
    text: Callable[[int], str] = _no_text
    stored_tie_order: Ints | None = None
    details: Details | None = None
    """None if no document has a title, fields or pages."""

    @classmethod
    def load(cls, folder: Path, text: Callable[[int], str] = _no_text) -> Self:
        tokens, offsets, lengths, ties = (
            load_mapped(folder / f"{name}.npy") for name in ("tokens", "offsets", "lengths", "tie-order")
        )
        has_titles = (folder / "title-sizes.npy").exists()  # format 1 has none
        title_sizes = load_mapped(folder / "title-sizes.npy") if has_titles else np.zeros(len(lengths), np.uint8)
        return cls(
            read_list(folder / "docids"), tokens, offsets, lengths, title_sizes, text, ties, load_details(folder)
        )

    @classmethod
    def joined(cls, parts: Sequence["Documents"]) -> Self:
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]))
        tokens, lengths = (
            np.concatenate([part.tokens for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )
        title_sizes = np.concatenate([part.title_sizes for part in parts])
        docids = [docid for part in parts for docid in part.docids]
        details: Details | None = None
        if any(part.details for part in parts):
            details = [each for part in parts for each in part.all_details()].__getitem__
        return cls(docids, tokens, offsets, lengths, title_sizes, details=details)

    def __len__(self) -> int:
        return len(self.docids)

    @cached_property
    def tie_order(self) -> Ints:
        """Each document's place among equal scores."""
        return _by_falling_id(self.docids) if self.stored_tie_order is None else self.stored_tie_order

    @cached_property
    def row_of(self) -> dict[str, int]:
        return dict(zip(self.docids, range(len(self)), strict=True))

    def stored(self, row: int, language: str | None = None) -> Document:
        return restored(self.docids[row], self.text(row), self.details(row) if self.details else b"", language)

    def all_details(self) -> list[bytes]:
        return list(map(self.details, range(len(self)))) if self.details else [b""] * len(self)

    def words_of(self, row: int) -> Ints:
        return self.tokens[self.offsets[row] : self.offsets[row + 1]]

    def words_of_each(self, rows: Ints) -> Ints:
        """One document after another."""
        starts, stops = self.offsets[rows].tolist(), self.offsets[rows + 1].tolist()
        return np.concatenate([self.tokens[:0], *map(self.tokens.__getitem__, map(slice, starts, stops))])

    def sizes(self, rows: Ints) -> Ints:
        """In words."""
        return self.offsets[rows + 1] - self.offsets[rows]

    def select(self, rows: Ints) -> "Documents":
        sizes = self.sizes(rows)
        docids = list(map(self.docids.__getitem__, rows.tolist()))
        is_run = len(rows) and (np.diff(rows) == 1).all()
        places = (
            slice(self.offsets[rows[0]], self.offsets[rows[-1] + 1]) if is_run else spans(self.offsets[rows], sizes)
        )
        tokens = self.tokens[places]
        offsets, of_all = np.append(0, np.cumsum(sizes)), self.details
        details = (lambda row: of_all(int(rows[row]))) if of_all else None
        return Documents(docids, tokens, offsets, self.lengths[rows], self.title_sizes[rows], details=details)

    def blocks(self, rows: Ints | None = None) -> Iterator["Documents"]:
        """These rows, or all, in parts of bounded size."""
        rows = np.arange(len(self)) if rows is None else rows
        load = np.cumsum(self.sizes(rows) + _BLOCK_TOKENS // _BLOCK_DOCUMENTS) // _BLOCK_TOKENS
        for start, stop in pairwise([*np.flatnonzero(np.diff(load, prepend=-1)).tolist(), len(rows)]):
            yield self.select(rows[start:stop])

    def counts(self, words: int) -> Any:
        """A sparse matrix of documents by words."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.tokens), np.float32)
        counts = csr_array((ones, self.tokens.copy(), self.offsets.copy()), (len(self), words))
        counts.sum_duplicates()
        return counts


def _by_falling_id(docids: Sequence[str], first_rows_order: Ints | None = None) -> Ints:
    """trec_eval puts the later id first among equal scores. `first_rows_order` is an earlier result for some."""
    known = None if first_rows_order is None else np.argsort(first_rows_order)[::-1]
    return places_in(sorted_numbers(len(docids), docids.__getitem__, known)[::-1], len(docids))


class DocumentsWriter:
    """The words wait in the file `spool`, since their final numbers are known only at the end."""

    def __init__(self, folder: Path, spool: IO[bytes]) -> None:
        self._folder, self._spool = folder, spool
        self._details, self._field_values = DetailsWriter(folder), FieldValuesWriter()
        self._docids: list[str] = []
        self._sizes: list[Ints] = []
        self._lengths: list[Ints] = []
        self._title_sizes: list[Ints] = []

    def __len__(self) -> int:
        return len(self._docids)

    def add(self, block: Documents) -> None:
        details = block.all_details()
        self._details.add(details)
        if block.details:
            for row, each in enumerate(details, len(self)):
                self._field_values.add(row, fields_in(each))
        self._docids += block.docids
        self._sizes.append(np.diff(block.offsets))
        self._lengths.append(block.lengths)
        self._title_sizes.append(block.title_sizes)
        self._spool.write(block.tokens.tobytes())

    def write(self, new_number: Ints, kept_tie_order: Ints | None = None) -> None:
        """`kept_tie_order` is that of the first documents before an update."""
        folder = self._folder
        self._details.write()
        self._field_values.write(folder)
        offsets = np.cumsum(np.concatenate([[0], *self._sizes]))
        self._spool.seek(0)
        pieces = iter(lambda: self._spool.read(4 * _BLOCK_TOKENS), b"")
        tokens = (new_number.take(np.frombuffer(piece, np.int32)) for piece in pieces)
        save_blocks(folder / "tokens.npy", tokens, (int(offsets[-1]),), np.int32)
        save_array(folder / "offsets.npy", offsets)
        save_array(folder / "lengths.npy", np.concatenate(self._lengths))
        save_array(folder / "title-sizes.npy", np.concatenate(self._title_sizes))
        save_array(folder / "tie-order.npy", _by_falling_id(self._docids, kept_tie_order))
        write_list(folder / "docids", self._docids)
