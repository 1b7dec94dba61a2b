"""What indexing and search need of a space, wherever it came from."""

from collections.abc import Sequence
from typing import Any, Protocol

from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats
from clesearch.text.languages import Language


class Space(Protocol):
    @property
    def fingerprint(self) -> str:
        """A hash of the content: equal for spaces that give the same vectors."""

    @property
    def reference(self) -> dict[str, Any]:
        """What an index records in order to open this space again."""

    @property
    def costly(self) -> bool:
        """Whether a word's vector is computed rather than looked up, so that rare words are better left out."""

    @property
    def languages(self) -> frozenset[str]:
        """The codes of those that it was made for. Empty for an encoder that does not say."""

    def knows(self, language: Language) -> bool:
        """False if it was not made for the language, so that its vectors, if it gives any, say little."""

    def require(self, language: Language) -> None:
        """Raise `InputError` if the space has no vectors for the language, and warn if it has only poor ones."""

    def embed(self, language: Language, words: Sequence[str]) -> Floats:
        """One row a word, at its stored length; zeros for an unknown word."""

    def vocabulary(self, language: Language, limit: int | None = None) -> WordVectors:
        """The language's most frequent words."""
