"""What a search returns."""

from typing import NamedTuple


class _Pair(NamedTuple):
    docid: str
    score: float


class Hit(_Pair):
    """It unpacks and compares as `(docid, score)`."""

    confidence: float | None = None
    """From 0 to 1, where 0.5 divides likely matches from weak ones. The papers' models give none."""
