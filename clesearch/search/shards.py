"""The open shards of one or more indexes, and their documents."""

import logging
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from clesearch.documents.document import Document
from clesearch.index.store import Index
from clesearch.search.hit import Origin
from clesearch.search.models import MODELS
from clesearch.search.opening import open_rankers
from clesearch.search.places import Place
from clesearch.search.ranker import Ranker
from clesearch.search.settings import Settings
from clesearch.space.base import Space
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import Language

log = logging.getLogger(__name__)


class UnknownDocument(InputError, KeyError):
    __str__ = InputError.__str__  # a KeyError would quote its message


class Shard:
    def __init__(self, ranker: Ranker, number: int, name: str, prefix: str) -> None:
        self.ranker, self.index = ranker, ranker.index
        self.number, self.name = number, name
        """Of the index that it is part of. Ids are unique only within one."""
        self.prefix = prefix
        self.origin = Origin(self.index.language.code, self.stored)

    def stored(self, docid: str) -> Document:
        """The id is as a hit gives it. Raises `KeyError` for an unknown one."""
        if not docid.startswith(self.prefix):
            raise KeyError(docid)
        return replace(self.index.stored(docid.removeprefix(self.prefix)), id=docid)

    def close(self) -> None:
        self.origin.load = None
        self.ranker.close()


class Stored(NamedTuple):
    document: Document
    shard: Shard


class Shards:
    """They share one pool of threads, and one object for each space."""

    def __init__(
        self, place: Place, sources: Sequence[AnyPath], space: Space | None, language: Language, settings: Settings
    ) -> None:
        self.names = names = list(map(place.name, sources))
        if settings.prefix_ids and (len(set(names)) < len(names) or any(name.split() != [name] for name in names)):
            raise InputError("to prefix ids, the indexes' folders need different names without spaces")
        self._shards: list[Shard] = []
        self._watches: list[Callable[[], bool]] = []
        self._pool = ThreadPoolExecutor(settings.threads)
        indexed: dict[str, Space] = {}

        def make(index: Index) -> Ranker:
            chosen = space
            if space is None and MODELS[settings.model].uses_space and (reference := index.manifest["space"]):
                fingerprint = reference["fingerprint"]
                chosen = indexed[fingerprint] = indexed.get(fingerprint) or index.indexed_space()
            return Ranker(index, chosen, language, settings, self._pool)

        try:
            for number, (source, name) in enumerate(zip(sources, names, strict=True)):
                opened, prefix = open_rankers(place, source, make), f"{name}:" if settings.prefix_ids else ""
                self._shards += [Shard(ranker, number, name, prefix) for ranker in opened.rankers]
                self._watches.append(opened.is_current)
        except BaseException:
            self.close()
            raise
        if len(sources) > 1 and not settings.prefix_ids:
            _report_shared_ids([shard.index for shard in self._shards])

    @property
    def all(self) -> list[Shard]:
        if not self._shards:
            raise ValueError("the searcher is closed")
        return self._shards

    def is_current(self) -> bool:
        return all(watch() for watch in self._watches)

    def stored(self, docid: str, language: Language | None = None, index_number: int | None = None) -> Stored:
        """From the first shard that has it. Given a language or an index's number, no other is asked."""
        docid = unicodedata.normalize("NFC", str(docid))
        for shard in self.all:
            with suppress(KeyError):
                if language in (None, shard.index.language) and index_number in (None, shard.number):
                    return Stored(shard.stored(docid), shard)
        raise UnknownDocument(f"the index has no document {docid!r}")

    def close(self) -> None:
        shards, self._shards = self._shards, []
        self._pool.shutdown(cancel_futures=True)
        for shard in shards:
            shard.close()


def _report_shared_ids(indexes: Sequence[Index]) -> None:
    listed = [docid for index in indexes if len(index.documents) == index.size for docid in index.documents.docids]
    if repeated := len(listed) - len(set(listed)):
        advice = "each is listed once, with its best score; --prefix-ids keeps them apart"
        log.warning("%s ids occur again in another index and are taken for one document: %s", f"{repeated:,}", advice)
