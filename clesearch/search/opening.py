"""Opening an index while updates may land."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from clesearch.index.store import Index
from clesearch.search.places import Place
from clesearch.search.ranker import Ranker
from clesearch.support.errors import AnyPath, InputError

_ATTEMPTS = 20


class Opened(NamedTuple):
    rankers: list[Ranker]
    """One for each shard."""
    is_current: Callable[[], bool]
    """A shard cannot tell by itself that another has changed or been added."""


def open_rankers(place: Place, source: AnyPath, make: Callable[[Index], Ranker]) -> Opened:
    """All their files belong to one state of the index."""
    for _ in range(_ATTEMPTS):
        is_current = place.watch(source)
        with ExitStack() as opened:
            try:
                rankers = []
                for shard in place.shards(source):
                    index = place.open(shard)
                    opened.callback(index.close)
                    rankers.append(make(index))
            except Exception:
                if is_current():
                    raise
            else:
                if is_current():
                    opened.pop_all()
                    return Opened(rankers, is_current)
    raise InputError("the index changes faster than it can be opened", Path(source))
