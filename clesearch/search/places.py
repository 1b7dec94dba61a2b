"""Where indexes are: in folders on this machine, or under names in a cluster."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from clesearch.cluster import CLUSTER
from clesearch.index.capabilities import LOCAL, Support
from clesearch.support.errors import AnyPath

if TYPE_CHECKING:
    from clesearch.index.store import Index


class Place(Protocol):
    support: Support

    def shards(self, source: AnyPath) -> Sequence[AnyPath]:
        """What `open` and `manifest` take."""

    def open(self, source: AnyPath) -> "Index": ...

    def watch(self, source: AnyPath) -> Callable[[], bool]:
        """A function that turns false once shards that are being opened could get files of two states."""

    def name(self, source: AnyPath) -> str: ...

    def manifest(self, source: AnyPath) -> tuple[Path, dict[str, Any]]:
        """With the folder that its paths are relative to."""


class _Folders:
    support = LOCAL

    def shards(self, source: AnyPath) -> Sequence[AnyPath]:
        from clesearch.index.collection import shard_folders

        return shard_folders(source)

    def open(self, source: AnyPath) -> "Index":
        from clesearch.index.local import LocalIndex

        return LocalIndex(source)

    def watch(self, source: AnyPath) -> Callable[[], bool]:
        from clesearch.index.store import build_of

        folder = Path(source).resolve()
        build = build_of(folder)
        return lambda: build_of(folder) == build

    def name(self, source: AnyPath) -> str:
        return Path(source).resolve().name

    def manifest(self, source: AnyPath) -> tuple[Path, dict[str, Any]]:
        from clesearch.index.store import MANIFEST

        return Path(source), MANIFEST.read(Path(source))


class _Cluster:
    support = CLUSTER

    def __init__(self, urls: str) -> None:
        self._urls = urls

    def open(self, source: AnyPath) -> "Index":
        from clesearch.cluster.index import ClusterIndex  # its client is optional

        return ClusterIndex.open(self._urls, source)

    def shards(self, source: AnyPath) -> Sequence[AnyPath]:
        return [source]

    def watch(self, source: AnyPath) -> Callable[[], bool]:
        return lambda: True  # a build's files never change

    def name(self, source: AnyPath) -> str:
        return str(source)

    def manifest(self, source: AnyPath) -> tuple[Path, dict[str, Any]]:
        index = self.open(source)
        index.close()
        return index.folder, index.manifest


def place_of(cluster: str | None) -> Place:
    return _Folders() if cluster is None else _Cluster(cluster)
