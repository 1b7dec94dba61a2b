"""The titles, fields and pages of a corpus, by row. A corpus without any has none of these files."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from clesearch.support.arrays import Ints, load_mapped, save_array

Details = Callable[[int], bytes]

_DATA, _OFFSETS = "details", "details-offsets.npy"


def load_details(folder: Path) -> Details | None:
    if not (folder / _OFFSETS).exists():
        return None
    data, offsets = np.asarray(np.memmap(folder / _DATA, np.uint8, "r")), load_mapped(folder / _OFFSETS)
    return lambda row: data[offsets[row] : offsets[row + 1]].tobytes()


class DetailsWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: list[Ints] = []

    def add(self, details: Sequence[bytes]) -> None:
        self._sizes.append(np.fromiter(map(len, details), np.int32, len(details)))
        if any(details):
            with (self._folder / _DATA).open("ab") as stream:
                stream.writelines(details)

    def write(self) -> None:
        if (self._folder / _DATA).exists():
            save_array(self._folder / _OFFSETS, np.cumsum(np.concatenate([[0], *self._sizes])))
