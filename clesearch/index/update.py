"""Adding, replacing and deleting documents.

The next state of the index is written beside it and swapped in, so open searchers keep the state that they opened.
"""

import logging
import os
import unicodedata
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from clesearch.documents.document import Document
from clesearch.documents.sources import Source, read_documents
from clesearch.formats.fields import document_fields
from clesearch.index.analysis import PAPERS
from clesearch.index.collection import lay_out, link_shard, moved, shard_folders, staged_index
from clesearch.index.inputs import paths_in, reading_options, require_apart
from clesearch.index.ledger import Ledger, Survey, report_skipped
from clesearch.index.routing import Waiting, checked_against, require_languages, sorted_by_language
from clesearch.index.shard import DETECTS, new_manifest, write_shard
from clesearch.index.shard_update import write_changed_shard
from clesearch.index.state import State
from clesearch.index.store import MANIFEST
from clesearch.index.sync import differing, settle
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, reference_to
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.staging import link_or_copy, sole_writer
from clesearch.text.languages import find_language

log = logging.getLogger(__name__)


class Update(NamedTuple):
    added: int
    replaced: int
    deleted: int
    documents: int
    """How many the index now holds."""


def update_index(
    index: AnyPath,
    add: Source | Mapping[str, str] | None = None,
    delete: Iterable[str] | None = None,
    *,
    sync: bool = False,
    space: SpaceSource = None,
    format: str | None = None,
    encoding: str | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
) -> Update:
    """`add` is a collection, or texts by id; a document replaces one with its id. All of it happens, or nothing.

    With `sync`, `add` is files or folders, and the index comes to hold just their documents.
    """
    deleted = ids_to_delete(delete)
    source = source_to_add(add)
    paths = paths_in(source) if source else []
    if sync and (deleted or not paths):
        raise InputError("a sync takes the files or folders to match, and no ids to delete")
    require_apart(paths, index)
    options = reading_options(
        format=format, encoding=encoding, id_field=id_field, title_field=title_field, text_field=text_field
    )
    with _locked(index) as scratch, closing(State(index)) as old:
        earlier = Ledger.read(old.folder)
        survey = Survey(earlier.options | options, earlier, old.language_of) if sync else Survey(options)
        documents = _read(source, old, survey, sync) if source else ()
        with sorted_by_language(documents, scratch, old.given_language, list(old.shards)) as waiting:
            given = {docid for pile in waiting.values() for docid in pile.docids}
            if sync:
                deleted = settle(survey, earlier, old)
            elif both := deleted & given:
                raise InputError(f"the document {min(both)!r} is to be both added and deleted")
            leaving = old.holding(given | deleted)
            gone = set[str]().union(*leaving.values())
            report_unknown(deleted - gone)
            replaced, deleted = given & gone, deleted & gone
            ledger = survey.ledger if sync else earlier.after_update(given | deleted, survey.ledger.skipped)
            if given or deleted:
                _swap_in(old, waiting, leaving, ledger, space)
            elif ledger != earlier:
                old.require_current()
                ledger.write(old.folder)
        count = old.size + len(given) - len(replaced) - len(deleted)
    report_skipped(survey.ledger.skipped, index)
    return Update(len(given) - len(replaced), len(replaced), len(deleted), count)


def ids_to_delete(delete: Iterable[str] | None) -> set[str]:
    if isinstance(delete, str):
        raise InputError("expected a list of ids to delete, not one string")
    return {unicodedata.normalize("NFC", str(docid)) for docid in delete or ()}


def report_unknown(unknown: set[str]) -> None:
    if unknown:
        log.warning("%d of the ids to delete are not in the index, such as %r", len(unknown), min(unknown))


def _locked(index: AnyPath) -> AbstractContextManager[Path]:
    """One update at a time; the next waits, and starts from the first one's result."""
    MANIFEST.read(Path(index))
    if not os.access(index, os.W_OK):
        raise InputError("the index is read-only", index)
    return sole_writer(Path(index).resolve())


def source_to_add(add: Source | Mapping[Any, Any] | None) -> Source | None:
    if not isinstance(add, Mapping):
        return add
    for docid, text in add.items():
        if not isinstance(text, str):
            raise InputError(f"the text of {docid!r} must be a string, not {type(text).__name__}")
    return [Document(str(docid), text) for docid, text in add.items()]


def _read(source: Source, old: State, survey: Survey, sync: bool) -> Iterable[Document]:
    option, given = survey.ledger.options.get, old.given_language
    documents: Iterable[Document] = read_documents(
        source,
        option("format"),
        option("encoding"),
        given.code if given else None,
        document_fields(option("id_field"), option("title_field"), option("text_field")),
        survey.ledger.skipped,
        survey.is_to_read if sync else None,
        needs_ids=not sync,
        on_records=survey.start_records,
    )
    if sync:
        documents = differing(survey.noting(documents), old)
    return checked_against(documents, given) if given else documents


def _swap_in(
    old: State, waiting: dict[str, Waiting], leaving: dict[str, set[str]], ledger: Ledger, named: SpaceSource
) -> None:
    """`leaving` has the ids that leave each shard, the replaced ones too."""
    sizes = Counter({code: manifest["documents"] - len(leaving[code]) for code, manifest in old.manifests.items()})
    sizes += Counter({code: len(pile.docids) for code, pile in waiting.items()})  # which drops the empty ones
    if not sizes:
        raise InputError("that would leave no documents; delete the folder instead", old.folder)
    if space := old.space(named):
        require_languages(space, waiting, waiting.keys() - old.shards.keys())
    with staged_index(old.folder, overwrite=True) as staging:
        for code, place in lay_out(staging, sizes).items():
            if code not in old.shards:
                _write_new_shard(staging, place, old, waiting[code], code, space)
            elif code in waiting or leaving[code]:
                shard = old.opened(code)
                manifest = moved(shard.manifest, old.place(code), place)
                write_changed_shard(
                    staging / place, shard, waiting.get(code, Waiting()), leaving[code], manifest, space
                )
            else:
                _keep_shard(staging, place, old, code)
        ledger.write(staging)
        old.require_current()
        old.close()  # Windows renames no folder with an open file
    with suppress(InputError, OSError):  # the update is made, and the next opening reports any damage
        for folder in shard_folders(old.folder):
            MANIFEST.read(folder)  # linked files lost their other link, and the next search would verify them


def _write_new_shard(staging: Path, place: Path, old: State, new: Waiting, code: str, space: Space | None) -> None:
    reference = reference_to(space, old.folder) if space else None
    manifest = new_manifest(find_language(code), reference, old.settings["encoded_words"]) | {DETECTS: True}
    stemmer = "none" if old.settings["analysis"] == PAPERS else "default"
    write_shard(staging / place, new, moved(manifest, Path(), place), stemmer, space)


def _keep_shard(staging: Path, place: Path, old: State, code: str) -> None:
    shard, folder = old.shards[code], staging / place
    if place == old.place(code):
        link_shard(shard, folder)
        link_or_copy(shard / MANIFEST.name, folder / MANIFEST.name)
    else:  # the index gains its second language, or loses it
        manifest = MANIFEST.read(shard, reread="corpus/*")  # new checksums must not come to cover old damage
        link_shard(shard, folder)
        MANIFEST.write(folder, moved(manifest, old.place(code), place) | {"build": uuid.uuid4().hex})
