"""From what the user names to rankers."""

from collections.abc import Callable
from pathlib import Path

from clesearch.errors import AnyPath, InputError
from clesearch.index.local import LocalIndex
from clesearch.index.store import Index, build_of
from clesearch.search.ranker import Ranker

_ATTEMPTS = 20


def open_in_cluster(cluster: str, name: AnyPath) -> Index:
    from clesearch.opensearch.index import ClusterIndex  # its client is optional

    return ClusterIndex.open(cluster, name)


def open_ranker(source: AnyPath, make: Callable[[Index], Ranker], cluster: str | None = None) -> Ranker:
    """All its files belong to one state of the index, even if an update lands meanwhile."""
    if cluster is not None:
        remote = open_in_cluster(cluster, source)
        try:
            return make(remote)
        except BaseException:
            remote.close()
            raise
    for _ in range(_ATTEMPTS):
        build, index = build_of(source), None
        try:
            index = LocalIndex(source)
            ranker = make(index)
            if build_of(source) == build:
                return ranker
        except BaseException as error:
            if not isinstance(error, Exception) or build_of(source) == build:
                if index:
                    index.close()
                raise
        if index:
            index.close()
    raise InputError("the index changes faster than it can be opened", Path(source))
