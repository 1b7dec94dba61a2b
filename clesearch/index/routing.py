"""Which shard each document goes to. The documents wait on disk until that is settled."""

import logging
import pickle
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from clesearch.documents.detection import UNDETERMINED, detect
from clesearch.documents.document import Document
from clesearch.space.base import Space
from clesearch.support.errors import InputError
from clesearch.support.progress import progress
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)

_LAST_RESORT = "en"
_ONE_SURE_BYTES, _ALL_SURE_BYTES, _SURE_SHARE = 150, 2000, 0.05
_MANY_DOCUMENTS, _MANY_SHARE = 20, 0.2
_SAMPLES_A_STRIDE = 50


@dataclass
class _Pile:
    """The documents that seem to be in one language. Sizes are in UTF-8, where a dense script counts for more."""

    spool: IO[bytes]
    docids: list[str] = field(default_factory=list)
    is_stated: bool = False
    size: int = 0
    sure_size: int = 0
    longest_sure: int = 0

    def add(self, document: Document, is_sure: bool) -> None:
        pickle.dump(document, self.spool)
        self.docids.append(document.id)
        size = len(document.contents.encode(errors="replace"))
        self.size += size
        self.is_stated |= bool(document.language)
        if is_sure:
            self.sure_size += size
            self.longest_sure = max(self.longest_sure, size)

    def merits_shard(self, all_documents: int, all_size: int) -> bool:
        return (
            self.is_stated
            or self.longest_sure >= _ONE_SURE_BYTES
            or self.sure_size > min(_ALL_SURE_BYTES, _SURE_SHARE * all_size)
            or len(self.docids) >= max(_MANY_DOCUMENTS, _MANY_SHARE * all_documents)
        )


class Waiting:
    """The documents for one shard."""

    def __init__(self, piles: Sequence[_Pile] = ()) -> None:
        self._piles = piles
        self.docids = [docid for pile in piles for docid in pile.docids]

    def __iter__(self) -> Iterator[Document]:
        for pile in self._piles:
            pile.spool.seek(0)
            for _ in pile.docids:
                yield pickle.load(pile.spool)  # from a nameless file that this process wrote


@contextmanager
def sorted_by_language(
    documents: Iterable[Document], scratch: Path, given: Language | None = None, shards: Sequence[str] = ()
) -> Iterator[dict[str, Waiting]]:
    """By code. `shards` are those that exist, the largest first. A `given` language takes every document."""
    piles: dict[str, _Pile] = {}
    with ExitStack() as spools:
        with progress("reading", "documents") as bar:
            for document in documents:
                code, is_sure = (given.code, True) if given else _language_of(document)
                if code not in piles:
                    piles[code] = _Pile(spools.enter_context(tempfile.TemporaryFile(dir=scratch)))
                piles[code].add(document, is_sure)
                bar.update()
        yield _settled(piles, shards)


def _language_of(document: Document, thorough: bool = True) -> tuple[str, bool]:
    if document.language:
        return find_language(document.language).code, True
    detected = detect(document.contents, thorough)
    if detected.code == UNDETERMINED:
        return UNDETERMINED, False
    return find_language(detected.code).code, detected.is_sure


def _settled(piles: dict[str, _Pile], shards: Sequence[str]) -> dict[str, Waiting]:
    """A pile that merits no shard joins the main language."""
    count, size = sum(len(pile.docids) for pile in piles.values()), sum(pile.size for pile in piles.values())
    if shards:  # a small update is no measure of what is a large share
        size = max(size, round(_ALL_SURE_BYTES / _SURE_SHARE))
    guessed = sorted(piles.keys() - {UNDETERMINED}, key=lambda code: (-piles[code].size, code))
    own = [code for code in guessed if code in shards or piles[code].merits_shard(count, size)]
    main = [*shards, *own, *guessed, _LAST_RESORT][0]
    joined: dict[str, list[_Pile]] = {}
    for code, pile in piles.items():
        joined.setdefault(code if code in own else main, []).append(pile)
    return {code: Waiting(members) for code, members in joined.items()}


def require_languages(space: Space, waiting: dict[str, Waiting], codes: Collection[str]) -> None:
    """Before any shard is built, and with a document to look at."""
    for code in codes:
        try:
            space.require(find_language(code))
        except InputError as error:
            docids = waiting[code].docids
            found = f"{code} is the language of {len(docids):,} of the documents, such as {docids[0]!r}"
            advice = "leave them out, use another --space, or index all as one --language"
            raise InputError(f"{error}. But {found}; {advice}") from None


def checked_against(documents: Iterable[Document], given: Language) -> Iterator[Document]:
    """The same documents, and then a warning if most of their text is in other languages.

    The sample thins out as they go on, and each document in it stands for those that were passed over.
    """
    sure: Counter[str] = Counter()
    total = agreeing = samples = due = 0
    for number, document in enumerate(documents):
        if number == due:
            stride = 2 ** (samples // _SAMPLES_A_STRIDE)
            code, is_sure = _language_of(document, thorough=agreeing < total / 2)  # or no warning is in sight
            weight = stride * len(document.contents.encode(errors="replace"))
            sure[code] += weight * is_sure
            agreeing += weight * (code == given.code)
            total, samples, due = total + weight, samples + 1, due + stride
        yield document
    del sure[given.code]
    if sure.total() > total / 2:
        others = ", ".join(code for code, size in sure.most_common(3) if size)
        advice = "index without --language to have each document's detected"
        log.warning("indexed as %s, but most of the text seems to be in %s; %s", given.code, others, advice)
