"""Opening an index while updates may land."""

from collections.abc import Callable
from pathlib import Path

from clesearch.index.store import Index
from clesearch.search.places import Place
from clesearch.search.ranker import Ranker
from clesearch.support.errors import AnyPath, InputError

_ATTEMPTS = 20


def open_ranker(place: Place, source: AnyPath, make: Callable[[Index], Ranker]) -> Ranker:
    """All its files belong to one state of the index."""
    for _ in range(_ATTEMPTS):
        state, index = place.state(source), None
        try:
            index = place.open(source)
            ranker = make(index)
            if place.state(source) == state:
                return ranker
        except BaseException as error:
            if not isinstance(error, Exception) or place.state(source) == state:
                if index:
                    index.close()
                raise
        if index:
            index.close()
    raise InputError("the index changes faster than it can be opened", Path(source))
