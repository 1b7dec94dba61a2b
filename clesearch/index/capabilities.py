"""What an engine can do. It is known before any index is opened."""

from typing import NamedTuple


class Support(NamedTuple):
    name: str
    """For messages."""
    searches_vectors: bool = True
    max_hits: int | None = None


LOCAL = Support("an index on this machine")
