"""The passage that stands for a hit, and its page."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from clesearch.documents.document import Document
from clesearch.index.analysis import Analysis
from clesearch.search.explain import Match
from clesearch.search.snippets import Meanings, Snippet, snippet


class Passage(NamedTuple):
    snippet: Snippet
    page: int | None
    """That of its first match, counted from 1; None for a document without pages."""


def meanings_of(matches: Sequence[Match], has_translations: bool) -> Meanings:
    """The matches that are worth marking."""
    meanings: dict[str, dict[str, float]] = {}
    for match in sorted(matches, key=lambda match: -match.weight):
        # Every document has a most similar word. Beside weighted translations, marking it would only mislead.
        worth = match.weight or (0 if has_translations else match.similarity or 0)
        if match.document_word is not None and worth > 0:
            meanings.setdefault(match.document_word, {})[match.query_word] = worth
    return meanings


def best_passage(document: Document, meanings: Meanings, analysis: Analysis) -> Passage:
    """From the text, since the title is shown anyway; from the title on if nothing else matches."""
    shown = snippet(document.text, meanings, analysis)
    if any(segment.words for segment in shown.segments):
        page = max(bisect_right(document.pages, shown.focus), 1)
    else:
        shown, page = snippet(document.contents, meanings, analysis), 1
    return Passage(shown, page if document.pages else None)
