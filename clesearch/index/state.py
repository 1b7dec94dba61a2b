"""An index as it is before an update. Java starts only once a shard is opened."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any

from clesearch.formats.lines import read_list
from clesearch.index.collection import SHARDS, shards_by_language
from clesearch.index.local import LocalIndex
from clesearch.index.shard import DETECTS, indexed_space
from clesearch.index.store import MANIFEST, build_of
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import Language, find_language


class State:
    def __init__(self, index: AnyPath) -> None:
        top = MANIFEST.read(Path(index))
        if "adopted" in top:
            raise InputError("an adopted Pyserini index is never changed; update it there and adopt it again", index)
        self.folder, self._build = Path(index).resolve(), str(top["build"])
        self.shards = shards_by_language(self.folder, top)
        self.manifests = {code: MANIFEST.read(shard) if SHARDS in top else top for code, shard in self.shards.items()}
        self.size: int = top["documents"]
        self._docids = {code: read_list(shard / "corpus" / "docids") for code, shard in self.shards.items()}
        self._main = next(iter(self.shards))
        self._opened: dict[str, LocalIndex] = {}
        self._resources = ExitStack()

    @cached_property
    def language_of(self) -> dict[str, str]:
        """By the id of each document."""
        return {docid: code for code, docids in self._docids.items() for docid in docids}

    def holding(self, docids: set[str]) -> dict[str, set[str]]:
        """By language, those of these that each shard has. That takes no table of all ids."""
        return {code: docids.intersection(its_own) for code, its_own in self._docids.items()}

    @property
    def settings(self) -> Mapping[str, Any]:
        """The manifest of the largest shard, which the others agree with."""
        return self.manifests[self._main]

    @property
    def given_language(self) -> Language | None:
        return None if self.settings.get(DETECTS) else find_language(self._main)

    def place(self, code: str) -> Path:
        return self.shards[code].relative_to(self.folder)

    def opened(self, code: str) -> LocalIndex:
        if code not in self._opened:
            self._opened[code] = self._resources.enter_context(closing(LocalIndex(self.shards[code])))
            self.require_current()
        return self._opened[code]

    def space(self, named: SpaceSource) -> Space | None:
        return indexed_space(self.settings, self.shards[self._main], named)

    def require_current(self) -> None:
        if build_of(self.folder) != self._build:
            raise InputError("the index was rebuilt during the update, which was therefore not made", self.folder)

    def close(self) -> None:
        self._resources.close()
        self._opened.clear()
