"""Texts with each word replaced by its meaning."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import regex

from clesearch.index.analysis import tokenizer
from clesearch.search.gloss.meanings import Meanings
from clesearch.search.operators import BadQuery
from clesearch.search.shards import Shards
from clesearch.text.languages import Language

_CACHED_WORDS = 100_000
_LATIN = regex.compile(r"\p{Latin}")


class GlossedWord(NamedTuple):
    text: str
    """As it is written."""
    gloss: str | None
    """None if its meaning is doubtful."""


class Gloss(NamedTuple):
    text: str
    words: list[GlossedWord]


class Glosser:
    """Into one language, from those of some shards. It may be shared between threads."""

    def __init__(self, shards: Shards, target: Language) -> None:
        self._shards, self._target = shards, target
        self._meanings: dict[Language, Meanings] = {}
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str], source: Language) -> list[Gloss]:
        glosses = []
        for text in texts:
            tokens = tokenizer(source).tokens(text)
            written = [text[token.start : token.end] for token in tokens]
            found = written if source == self._target or not written else self._meanings_for(source)(written)
            words = list(map(GlossedWord, written, found))
            whole = text if source == self._target else " ".join(word.gloss or word.text for word in words)
            glosses.append(Gloss(whole, words))
        return glosses

    def _meanings_for(self, source: Language) -> Meanings:
        with self._lock:
            if source not in self._meanings:
                shard = next((shard for shard in self._shards.all if shard.index.language == source), None)
                if shard is None:
                    raise BadQuery(f"the index has no documents in {source.code}, so it cannot gloss that language")
                if shard.ranker.setup.given_space is None and shard.index.manifest["space"] is None:
                    raise BadQuery("a gloss needs a space, and the index was built without one")
                self._meanings[source] = Meanings(shard.ranker.setup.open_space(), source, self._target)
            return self._meanings[source]
