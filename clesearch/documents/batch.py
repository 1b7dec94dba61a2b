"""Documents on their way into an engine."""

from collections.abc import Sequence
from typing import NamedTuple

from clesearch.documents.document import Document


class Batch(NamedTuple):
    documents: Sequence[Document]
    """Normalised."""
    contents: Sequence[str]
    terms: Sequence[str] | None
    """Each document's for the field `words`, with spaces between, if the index has that field."""
    details: Sequence[bytes]
    """Each document's `details_of`."""

    @property
    def docids(self) -> list[str]:
        return [document.id for document in self.documents]
