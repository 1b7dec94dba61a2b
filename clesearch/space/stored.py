"""A space that is a table of vectors for each language, in memory or memory-mapped from a folder."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from clesearch.formats.lines import read_list, write_list
from clesearch.formats.manifest import ManifestFile, listing_in
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats, load_mapped, save_array
from clesearch.support.checksums.verified import passes
from clesearch.support.errors import AnyPath, InputError, first_line
from clesearch.support.staging import staged_folder
from clesearch.text.languages import Language, find_language
from clesearch.text.words import fold, strip_accents

log = logging.getLogger(__name__)

MANIFEST = ManifestFile("space", "space.json", version=1)


class StoredSpace:
    """Aligned vectors of two or more languages, with a `record` of how they were made."""

    costly = False

    def __init__(self, sides: Iterable[WordVectors], record: dict[str, Any]) -> None:
        sides = list(sides)
        check_comparable(sides)
        self.sides = {side.language.code: side for side in sides}
        self.record = record
        self.folder: Path | None = None

    @classmethod
    def load(cls, folder: AnyPath, reread: bool = False) -> "StoredSpace":
        """With `reread`, every byte is checked even if it has been verified before."""
        path = Path(folder)
        manifest = MANIFEST.read(path, "*" if reread else "")
        try:
            sides = [
                WordVectors(find_language(code), read_list(path / f"{code}.words"), load_mapped(path / f"{code}.npy"))
                for code in manifest["languages"]
            ]
            space = cls(sides, dict(manifest["record"]))
            space.fingerprint = manifest["fingerprint"]
        except (ValueError, KeyError, TypeError) as error:  # where the checksums only sample
            raise MANIFEST.damaged(path, first_line(error)) from None
        if any(len(side.words) != len(side.matrix) for side in sides):
            raise MANIFEST.damaged(path, "the words and the vectors differ in number")
        sampled = [path / name for name in listing_in(manifest).only_sampled(path)]
        if sampled and not passes(sampled, space.fingerprint, space._content_hash, reread):
            raise MANIFEST.damaged(path, "its words or vectors have changed")
        if space.record.get("failed"):
            log.warning("%s: this space failed its check when it was aligned", folder)
        space.folder = path.resolve()
        return space

    def save(self, folder: AnyPath, overwrite: bool = False) -> None:
        with staged_space(folder, overwrite) as staging:
            self.write(staging)
        self.folder = Path(folder).resolve()

    def write(self, folder: Path) -> None:
        for code, side in self.sides.items():
            write_list(folder / f"{code}.words", side.words)
            save_array(folder / f"{code}.npy", np.ascontiguousarray(side.matrix, np.float32))
        MANIFEST.write(folder, {"languages": list(self.sides), "fingerprint": self.fingerprint, "record": self.record})

    @cached_property
    def fingerprint(self) -> str:
        return self._content_hash()

    def _content_hash(self) -> str:
        digest = xxhash.xxh3_64()
        for code, side in sorted(self.sides.items()):
            digest.update("\n".join([code, *side.words]).encode())
            digest.update(np.ascontiguousarray(side.matrix, np.float32).data)
        return digest.hexdigest()

    @property
    def reference(self) -> dict[str, Any]:
        if self.folder is None:
            raise InputError("save the space before indexing with it: the index refers to its folder")
        return {"kind": "stored", "path": str(self.folder), "fingerprint": self.fingerprint}

    @property
    def languages(self) -> frozenset[str]:
        return frozenset(self.sides)

    def knows(self, language: Language) -> bool:
        return language.code in self.sides

    def require(self, language: Language) -> None:
        if not self.knows(language):
            raise InputError(f"the space has no {language.code}; it has {', '.join(self.sides)}", self.folder)

    def embed(self, language: Language, words: Sequence[str]) -> Floats:
        side = self.vocabulary(language)
        row_of, folded = side.row_of, (word if word.islower() else fold(word, language) for word in words)
        rows = np.array(
            [row_of[word] if word in row_of else row_of.get(strip_accents(word), -1) for word in folded],
            int,
        )
        vectors: Floats = side.matrix[rows]
        vectors[rows < 0] = 0
        return vectors

    def vocabulary(self, language: Language, limit: int | None = None) -> WordVectors:
        self.require(language)
        side = self.sides[language.code]
        return side if limit is None else WordVectors(side.language, side.words[:limit], side.matrix[:limit])


@contextmanager
def staged_space(folder: AnyPath, overwrite: bool) -> Iterator[Path]:
    """Where to write a space. Enter it before long work, so that a taken name is refused first."""
    with staged_folder(folder, is_ours=MANIFEST.marks, own_names=_own_names, overwrite=overwrite) as staging:
        yield staging


def _own_names(folder: Path) -> list[str]:
    """The manifest is searched as text, since a damaged one must not stop the space from being replaced."""
    listed = re.search(rb'"languages": *\[([^]]*)', (folder / MANIFEST.name).read_bytes())
    codes = re.findall(rb"[a-z]+", listed[1]) if listed else []
    return [MANIFEST.name, *(code.decode() + suffix for code in codes for suffix in (".words", ".npy"))]


def check_comparable(sides: Sequence[WordVectors]) -> None:
    codes = [side.language.code for side in sides]
    if len(set(codes)) < len(codes):
        raise InputError(f"each set of vectors needs a language of its own, but they are {', '.join(codes)}")
    if len({side.matrix.shape[1] for side in sides}) > 1:
        sizes = ", ".join(f"{side.language.code} has {side.matrix.shape[1]}" for side in sides)
        raise InputError(f"the vectors have unequal dimensions: {sizes}")
