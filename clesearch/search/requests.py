"""Checks of what a caller asks for."""

from collections.abc import Mapping
from numbers import Real

from clesearch.search.plan import Edits
from clesearch.support.errors import InputError
from clesearch.text.folding import plain
from clesearch.text.languages import Language
from clesearch.text.words import fold

MAX_QUERY_LENGTH = 200_000


def checked_edits(edits: Edits, language: Language) -> Edits:
    """By the query's words as they are matched."""
    for word, weights in edits.items():
        if not isinstance(weights, Mapping) or not all(isinstance(w, Real) and 0 <= w <= 1 for w in weights.values()):
            raise InputError(f"the translations of {word!r} must be given as {{word: weight from 0 to 1}}")
    return {fold(plain(word), language): weights for word, weights in edits.items()}


def require_texts(topics: Mapping[str, str]) -> None:
    for topic, text in topics.items():
        if not isinstance(text, str):
            raise InputError(f"topic {topic}: a query must be a string, not {type(text).__name__}")
        if len(text) > MAX_QUERY_LENGTH:
            raise InputError(f"topic {topic}: the query is longer than the limit of {MAX_QUERY_LENGTH:,} characters")
        if text.encode(errors="ignore").decode() != text:
            raise InputError(f"topic {topic}: the query is not UTF-8 text")
