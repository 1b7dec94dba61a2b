"""Adding, replacing and deleting documents.

The next state of the index is written beside it and swapped in, so open searchers keep the state that they opened.
Lucene's files are shared by hard links, and vectors that exist are copied, not computed.
"""

import logging
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from clesearch.documents.batch import Batch
from clesearch.documents.document import Document
from clesearch.formats.collection import paths_of, read_collection
from clesearch.formats.fields import Fields, document_fields
from clesearch.formats.ids import claim_id
from clesearch.formats.records import Record
from clesearch.index.build import derive, finish, require_apart, space_for, staged_index, write_corpus
from clesearch.index.centred import CentredWords, QuerySide, write_centred_words, write_query_side
from clesearch.index.counting import WordCounter
from clesearch.index.dense import DenseIndex, write_dense
from clesearch.index.forms import Forms, write_forms
from clesearch.index.intake import counted
from clesearch.index.local import LocalIndex
from clesearch.index.store import MANIFEST
from clesearch.lucene.writer import lucene_writer
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, fingerprints_of
from clesearch.support.arrays import Flags, Ints
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.staging import link_or_copy
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)

_STALE_SHARE = 0.1


class Update(NamedTuple):
    added: int
    replaced: int
    deleted: int
    documents: int
    """How many the index now holds."""


def update_index(
    index: AnyPath,
    add: AnyPath | Sequence[AnyPath] | Mapping[str, str] | None = None,
    delete: Iterable[str] | None = None,
    *,
    space: SpaceSource = None,
    format: str | None = None,
    encoding: str | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
) -> Update:
    """`add` is a collection, or texts by id; a document replaces one with its id. All of it happens, or nothing."""
    if isinstance(delete, str):
        raise InputError("expected a list of ids to delete, not one string")
    deleted = {unicodedata.normalize("NFC", str(docid)) for docid in delete or ()}
    with _locked(index), closing(LocalIndex(index)) as old:
        if "adopted" in old.manifest:
            raise InputError("an adopted Pyserini index is never changed; update it there and adopt it again", index)
        records = _records(
            add, index, old.language, format, encoding, document_fields(id_field, title_field, text_field)
        )
        row_of = old.documents.row_of
        if unknown := deleted - row_of.keys():
            log.warning("%d of the ids to delete are not in the index, such as %r", len(unknown), min(unknown))
        if not add and deleted == unknown:
            return Update(0, 0, 0, old.size)
        old.reread("corpus/*")  # what is copied gets new checksums, which must not come to cover old damage
        opened = _indexed_space(old, space)
        with staged_index(index, overwrite=True) as staging:
            is_kept, counter = np.ones(old.size, bool), WordCounter(old.analysis, old.vocabulary)
            shutil.copytree(
                old.folder / "lucene", staging / "lucene", copy_function=link_or_copy, ignore=lambda *_: ["write.lock"]
            )
            with lucene_writer(staging / "lucene", old.analyzer) as writer:

                def drop(docids: Iterable[str]) -> None:
                    present = [docid for docid in docids if docid in row_of]
                    writer.delete(present)
                    is_kept[[row_of[docid] for docid in present]] = False

                def replace(batch: Batch) -> None:
                    if both := deleted.intersection(batch.docids):
                        raise InputError(f"the document {min(both)!r} is to be both added and deleted")
                    drop(batch.docids)
                    writer.add(batch)

                drop(deleted)
                new = list(counted((Document(*record) for record in records), replace, counter))
                given, gone = sum(map(len, new)), int((~is_kept).sum())
                if not given and not is_kept.any():
                    raise InputError("that would leave no documents; delete the folder instead", index)
                stale = old.manifest.get("stale", 0) + given + gone
                if is_renewed := stale > _STALE_SHARE * old.size:
                    writer.compact()
                else:
                    writer.expunge()
                for block in old.documents.blocks(np.flatnonzero(~is_kept)):
                    counter.remove(block)
                blocks = chain(old.documents.blocks(np.flatnonzero(is_kept)), new)
                count, new_number = write_corpus(staging, blocks, counter)
                changes = {"build": uuid.uuid4().hex, "documents": count, "stale": 0 if is_renewed else stale}
                built = LocalIndex(staging, unfinished=old.manifest | changes)
                _derive_again(old, built, opened, None if is_renewed else (new_number[: len(old.vocabulary)], is_kept))
            finish(built)
            if not old.is_current():
                raise InputError("the index was rebuilt during the update, which was therefore not made", index)
        with suppress(InputError, OSError):  # the update is made, and the next opening reports any damage
            MANIFEST.read(old.folder)  # Lucene's files lost their other link, and the next search would verify them
    replaced = gone - len(deleted - unknown)
    return Update(given - replaced, replaced, gone - replaced, count)


@contextmanager
def _locked(index: AnyPath) -> Iterator[None]:
    """One update at a time; the next waits, and starts from the first one's result."""
    MANIFEST.read(Path(index))
    if not os.access(index, os.W_OK):
        raise InputError("the index is read-only", index)
    with FileLock(Path(index, "update.lock")):
        yield


def _records(
    add: AnyPath | Sequence[AnyPath] | Mapping[str, str] | None,
    index: AnyPath,
    language: Language,
    file_format: str | None,
    encoding: str | None,
    fields: Fields,
) -> Iterable[Record]:
    if not add:
        return ()
    if not isinstance(add, Mapping):
        require_apart(paths_of(add), index)
        return read_collection(add, file_format, encoding, language=language.code, needs_ids=True, fields=fields)
    seen: set[str] = set()
    records = []
    for number, (docid, text) in enumerate(add.items(), 1):
        records.append(Record(claim_id(str(docid), seen, "the documents to add", number), text))
        if not isinstance(text, str):
            raise InputError(f"the text of {docid!r} must be a string, not {type(text).__name__}")
    return records


def _indexed_space(index: LocalIndex, named: SpaceSource) -> Space | None:
    if named is None:
        return index.indexed_space() if index.manifest["space"] else None
    space = space_for(named, index.language)
    recorded = index.manifest["space"]
    is_same = space.fingerprint in fingerprints_of(recorded) if space else recorded is None
    if not is_same:
        raise InputError("--space is not the space that was indexed; to change it, index again", index.folder)
    return space


def _query_languages(index: LocalIndex, space: Space) -> list[Language]:
    """Those that have been searched from, so that the next search need not wait."""
    folders = (index.folder / index.place(space, "")).glob("from-*")
    return [find_language(folder.name.removeprefix("from-")) for folder in sorted(folders)]


def _derive_again(old: LocalIndex, new: LocalIndex, space: Space | None, kept: tuple[Ints, Flags] | None) -> None:
    if space:
        if kept and len(old.centred_words(space).numbers):
            _carry_over(old, new, space, *kept)
        derive(new, space)
        for language in _query_languages(old, space):
            new.handicaps(space, language)


def _carry_over(old: LocalIndex, new: LocalIndex, space: Space, new_number: Ints, is_kept: Flags) -> None:
    """New words and documents get vectors by the old centre and whitening. The others keep theirs."""
    vocabulary, old_words, old_dense = new.vocabulary, old.centred_words(space), old.whitened(space)
    shutil.copytree(old.folder / old.place(space, "whitening"), new.folder / new.place(space, "whitening"))
    with ThreadPoolExecutor(1) as pool:  # copying and flushing leave the GIL free
        write = partial(write_forms, vocabulary=vocabulary, language=new.language, earlier=(old.forms, new_number))
        forms = pool.submit(new.part, None, "forms", Forms, write)
        earlier = old_words, new_number, space.costly
        write = partial(write_centred_words, vocabulary=vocabulary, embed=new.embedder(space), earlier=earlier)
        words = new.part(space, "centred", CentredWords, write)
        forms.result()

        encode, dimension = new.whitening(space).vectors, len(words.centre)
        write = partial(
            write_dense, documents=new.documents, encode=encode, dimension=dimension, earlier=(old_dense, is_kept)
        )
        dense = pool.submit(new.part, space, "whitened", DenseIndex, write)
        for language in _query_languages(old, space):
            side = old.query_side(space, language), new_number[old_words.numbers] >= 0
            write = partial(write_query_side, words=words, space=space, language=language, earlier=side)
            new.part(space, f"from-{language.code}", partial(QuerySide, words=words), write)
        dense.result()
