"""Several spaces side by side. They go wrong on different words, so together they beat each alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xxhash

from clesearch.space.base import Space
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, unit
from clesearch.text.languages import Language


class CombinedSpace:
    """A word's vector is its unit vectors in all the spaces, end to end, with zeros where one lacks it."""

    def __init__(self, parts: Sequence[Space]) -> None:
        self._parts = parts
        self.costly = any(part.costly for part in parts)
        self.fingerprint = combined_fingerprint([part.fingerprint for part in parts])

    @property
    def reference(self) -> dict[str, Any]:
        return {"kind": "combined", "parts": [part.reference for part in self._parts], "fingerprint": self.fingerprint}

    @property
    def languages(self) -> frozenset[str]:
        return frozenset(code for part in self._parts for code in part.languages)

    def knows(self, language: Language) -> bool:
        return any(part.knows(language) for part in self._parts)

    def require(self, language: Language) -> None:
        for part in self._parts:
            part.require(language)

    def embed(self, language: Language, words: Sequence[str]) -> Floats:
        return np.hstack([unit(part.embed(language, words)) for part in self._parts])

    def vocabulary(self, language: Language, limit: int | None = None) -> WordVectors:
        """That of the first space that has one."""
        words = next(filter(None, (part.vocabulary(language, limit).words for part in self._parts)), [])
        return WordVectors(language, words, self.embed(language, words))


def combined_fingerprint(parts: Sequence[str]) -> str:
    return xxhash.xxh3_64_hexdigest(" ".join(parts).encode())
