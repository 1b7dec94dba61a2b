"""Changing the documents of an index in a cluster.

Scores rest on counts of the whole collection, so the next build is loaded beside the live one, from its stored texts.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from clesearch.cluster.build import Recipe, replace_build, report_unread
from clesearch.cluster.index import ClusterIndex
from clesearch.documents.details import normalised
from clesearch.documents.document import Document
from clesearch.documents.files import Skipped
from clesearch.documents.sources import Source, read_documents
from clesearch.formats.fields import document_fields
from clesearch.index.shard import indexed_space
from clesearch.index.update import Update, ids_to_delete, report_unknown, source_to_add
from clesearch.opensearch import builds
from clesearch.opensearch.connection import Connection
from clesearch.space.sources import SpaceSource
from clesearch.support.errors import InputError


def update_cluster_index(
    index: str,
    add: Source | Mapping[str, str] | None = None,
    delete: Iterable[str] | None = None,
    *,
    cluster: str,
    sync: bool = False,
    space: SpaceSource = None,
    format: str | None = None,
    encoding: str | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
) -> Update:
    """As `update_index`, for the name `index` in the cluster with these comma-separated URLs."""
    changes, source = _Changes(ids_to_delete(delete), sync), source_to_add(add)
    if sync and (changes.to_delete or not source):
        raise InputError("a sync takes the files or folders to match, and no ids to delete")
    with closing(ClusterIndex.open(cluster, index)) as old, closing(Connection(cluster)) as connection:
        fields = document_fields(id_field, title_field, text_field)
        new: Iterable[Document] = ()
        if source:
            new = read_documents(
                source, format, encoding, old.language.code, fields, changes.skipped, needs_ids=not sync
            )
        opened = indexed_space(old.manifest, old.folder, space)
        layout = builds.layout_of(connection, old.build)
        recipe = Recipe(old.language, opened, old.manifest["stemmer"], old.manifest["encoded_words"], *layout)
        count = replace_build(connection, index, changes.applied(new, old.all_stored()), recipe, old.build)
    report_unread(changes.skipped)
    report_unknown(changes.to_delete - changes.deleted)
    return Update(len(changes.given) - changes.replaced, changes.replaced, len(changes.deleted), count)


class _Changes:
    def __init__(self, to_delete: set[str], is_sync: bool) -> None:
        self.to_delete, self._is_sync = to_delete, is_sync
        self.skipped: list[Skipped] = []
        self.given: set[str] = set()
        self.deleted: set[str] = set()
        self.replaced = 0

    def applied(self, new: Iterable[Document], old: Iterable[Document]) -> Iterator[Document]:
        for document in map(normalised, new):
            if document.id in self.to_delete:
                raise InputError(f"the document {document.id!r} is to be both added and deleted")
            self.given.add(document.id)
            yield document
        if self._is_sync and not self.given:
            raise InputError("the folder holds no readable documents, so nothing is synced")
        unreadable, kept = {skipped.id for skipped in self.skipped}, 0
        for document in old:
            if document.id in self.given:
                self.replaced += 1
            elif document.id in self.to_delete or (self._is_sync and document.id not in unreadable):
                self.deleted.add(document.id)
            else:
                kept += 1
                yield document
        if not kept and not self.given:
            raise InputError("that would leave no documents; delete the index instead")
