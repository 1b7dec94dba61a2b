"""Glosses for the texts of a searcher's documents."""

import threading
from collections.abc import Sequence

from clesearch.search.gloss.meanings import Meanings
from clesearch.search.gloss.wording import Gloss, reworded, unchanged, words_of
from clesearch.search.operators import BadQuery
from clesearch.search.shards import Shards
from clesearch.text.languages import Language


class Glosser:
    """Into one language, from those of some shards. It may be shared between threads."""

    def __init__(self, shards: Shards, target: Language) -> None:
        self._shards, self._target = shards, target
        self._meanings: dict[Language, Meanings] = {}
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str], source: Language) -> list[Gloss]:
        words = [words_of(text, source) for text in texts]
        if source == self._target:
            return list(map(unchanged, texts, words))
        meanings = self._meanings_for(source)(placed.word for listed in words for placed in listed)
        return [reworded(text, listed, meanings, self._target) for text, listed in zip(texts, words, strict=True)]

    def close(self) -> None:
        self._meanings = {}

    def _meanings_for(self, source: Language) -> Meanings:
        with self._lock:
            if source not in self._meanings:
                self._meanings[source] = self._open(source)
            return self._meanings[source]

    def _open(self, source: Language) -> Meanings:
        setups = [shard.ranker.setup for shard in self._shards.all if shard.index.language == source]
        if not setups:
            raise BadQuery(f"the index has no documents in {source.code}, so it cannot gloss that language")
        for setup in setups:
            if setup.given_space or setup.index.manifest["space"]:
                return Meanings(setup.open_space(), setup.index, self._target)
        raise BadQuery("a gloss needs a space, and the index was built without one")
