"""Term counts of the whole collection. They travel with each query, so no score depends on a shard."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson

from clesearch.support.arrays import Ints, load_mapped, save_array


class TermCounter:
    def __init__(self) -> None:
        self._frequency: Counter[str] = Counter()
        self._document_frequency: Counter[str] = Counter()
        self._documents = 0

    def add(self, terms: Sequence[str]) -> None:
        """Of one document. As in Lucene, one without terms does not count."""
        self._frequency.update(terms)
        self._document_frequency.update(set(terms))
        self._documents += bool(terms)

    def write(self, folder: Path) -> None:
        folder.mkdir()
        terms = list(self._frequency)
        (folder / "terms.json").write_bytes(orjson.dumps({"documents": self._documents, "terms": terms}))
        for name, counts in (("frequency", self._frequency), ("df", self._document_frequency)):
            save_array(folder / f"{name}.npy", np.fromiter(map(counts.__getitem__, terms), np.int64, len(terms)))


class TermStatistics:
    def __init__(self, folder: Path) -> None:
        listed = orjson.loads((folder / "terms.json").read_bytes())
        self.documents: int = listed["documents"]
        self.numbers: dict[str, int] = {term: number for number, term in enumerate(listed["terms"])}
        self.frequency: Ints = load_mapped(folder / "frequency.npy")
        self.document_frequency: Ints = load_mapped(folder / "df.npy")
        self.tokens = int(self.frequency.sum())
