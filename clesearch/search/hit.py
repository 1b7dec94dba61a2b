"""What a search returns."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from clesearch.documents.document import Document


class Origin:
    """Where the hits of one shard get their documents, for as long as it is open."""

    def __init__(self, language: str | None = None, load: Callable[[str], Document] | None = None) -> None:
        self.language, self.load = language, load

    def __reduce__(self) -> tuple[type["Origin"], tuple[str | None]]:
        return Origin, (self.language,)  # an open index cannot travel


class _Pair(NamedTuple):
    docid: str
    score: float


class Hit(_Pair):
    """It unpacks and compares as `(docid, score)`.

    The first use of `title`, `fields` or `text` reads all three, and needs the searcher to be open. The hit then keeps
    them, through pickling too.
    """

    confidence: float | None = None
    """From 0 to 1, where 0.5 divides likely matches from weak ones. The papers' models give none."""
    origin = Origin()

    @property
    def language(self) -> str | None:
        return self.origin.language

    @property
    def title(self) -> str:
        return self._document.title

    @property
    def fields(self) -> Mapping[str, Any]:
        return self._document.fields

    @property
    def text(self) -> str:
        return self._document.text

    @cached_property
    def _document(self) -> Document:
        if self.origin.load is None:
            raise ValueError("read a hit's title, fields or text before its searcher is closed or the hit is pickled")
        return self.origin.load(self.docid)
