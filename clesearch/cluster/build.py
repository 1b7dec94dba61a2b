"""Building an index in a cluster."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from clesearch.cluster.index import FIELD_VALUES, ClusterIndex
from clesearch.cluster.packed import NEW_NUMBERS, packed
from clesearch.cluster.sample import sampled
from clesearch.documents.batch import Batch
from clesearch.documents.details import fields_in
from clesearch.documents.document import Document
from clesearch.documents.files import Skipped
from clesearch.documents.sources import Source, read_documents
from clesearch.formats.fields import document_fields
from clesearch.index import ENCODED_WORDS
from clesearch.index.adopted import is_lucene_index
from clesearch.index.analysis import Analysis, analysis_for, make_analysis
from clesearch.index.counting import WordCounter
from clesearch.index.documents import Documents
from clesearch.index.field_values import FieldValuesWriter
from clesearch.index.inputs import paths_in
from clesearch.index.intake import counted
from clesearch.index.routing import checked_against
from clesearch.index.shard import derive, new_manifest, require_encoded_words, space_for, write_corpus
from clesearch.index.store import MANIFEST
from clesearch.index.whitening import SAMPLE
from clesearch.lucene.analysis import Analyzer, require_stemmer
from clesearch.lucene.query import CONTENTS
from clesearch.opensearch import REPLICAS, SHARDS, ClusterError, builds
from clesearch.opensearch.builds import Build
from clesearch.opensearch.bulk import bulk_loader
from clesearch.opensearch.connection import Connection, Missing
from clesearch.opensearch.files import cached_folder, files_layout, forget_earlier, upload
from clesearch.opensearch.scoring import FIELDS, documents_layout, source_of
from clesearch.opensearch.statistics import TermCounter
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, reference_to
from clesearch.support.arrays import save_array
from clesearch.support.errors import InputError
from clesearch.support.interrupts import about_to_publish
from clesearch.support.staging import build_once
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)


class Recipe(NamedTuple):
    language: Language
    space: Space | None
    stemmer: str
    encoded_words: int
    shards: int
    replicas: int


def build_cluster_index(
    collection: Source,
    index: str,
    language: str,
    *,
    cluster: str,
    shards: int = SHARDS,
    replicas: int = REPLICAS,
    space: SpaceSource = None,
    stemmer: str = "default",
    format: str | None = None,
    encoding: str | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
    encoded_words: int = ENCODED_WORDS,
    overwrite: bool = False,
) -> int:
    """As `build_index`, under the name `index` in the cluster with these comma-separated URLs.

    Until all is loaded and counted, the name means what it did before.
    """
    name, found = builds.checked_name(index), find_language(language)
    require_stemmer(stemmer)
    for option, value, least in (("shards", shards, 1), ("replicas", replicas, 0)):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{option} must be a whole number of at least {least}, not {value!r}")
    require_encoded_words(encoded_words)
    if adopted := next(filter(is_lucene_index, paths_in(collection)), None):
        raise InputError("a Pyserini index is adopted on this machine only; give a cluster the collection", adopted)
    skipped: list[Skipped] = []
    fields = document_fields(id_field, title_field, text_field)
    documents = checked_against(read_documents(collection, format, encoding, found.code, fields, skipped), found)
    with closing(Connection(cluster)) as connection:
        old = builds.build_to_replace(connection, name, overwrite)
        recipe = Recipe(found, space_for(space, found), stemmer, encoded_words, int(shards), int(replicas))
        count = replace_build(connection, name, documents, recipe, old)
    report_unread(skipped)
    return count


def replace_build(
    connection: Connection, name: str, documents: Iterable[Document], recipe: Recipe, old: Build | None
) -> int:
    """`old` is what the name means now. If that changes meanwhile, nothing is replaced."""
    language, space = recipe.language, recipe.space
    manifest = new_manifest(language, None, recipe.encoded_words)
    own = manifest["build"]
    build = Build(name, own, old.lineage, old.generation + 1) if old else Build(name, own, own, 1)
    folder, analyzer = cached_folder(build), Analyzer(language, recipe.stemmer)
    manifest |= {"space": space and reference_to(space, folder), "stemmer": recipe.stemmer, "analyzer": analyzer.name}
    manifest["analysis"] = analysis_for(recipe.stemmer)
    analysis = make_analysis(manifest["analysis"], language, analyzer)

    def fill(new: Path) -> None:
        manifest["documents"] = _load(connection, build, new, documents, analysis, analyzer)
        derive(ClusterIndex(new, connection, build, unfinished=manifest), space)
        MANIFEST.write(new, manifest)
        upload(connection, build, new)

    try:
        builds.create(connection, build, build.documents, documents_layout(recipe.shards, recipe.replicas))
        builds.create(connection, build, build.files, files_layout(recipe.replicas))
        # After ours exist, so that of two builds that start together at most one goes on.
        builds.discard(connection, name, builds.other_builds(connection, build))
        build_once(folder, fill)
        builds.require_count(connection, build.documents, manifest["documents"], refresh=True)
        live = builds.build_to_replace(connection, name, overwrite=old is not None)
        if live not in (old, None):
            raise ClusterError(f"{name}: was changed by someone else meanwhile, so this change was not made")
        about_to_publish(name)
        builds.publish(connection, build, live)
    except BaseException as error:
        _abandon(connection, build)
        if isinstance(error, Missing):
            raise ClusterError(f"{name}: this build's index is gone; has a later build taken over?") from error
        raise
    _retire(connection, build, old)
    return int(manifest["documents"])


def report_unread(skipped: Sequence[Skipped]) -> None:
    """A cluster has no folder in which to leave the list."""
    for file in skipped:
        log.warning("skipped %s: %s", file.id, file.cause)


def _load(
    connection: Connection,
    build: Build,
    folder: Path,
    documents: Iterable[Document],
    analysis: Analysis,
    analyzer: Analyzer,
) -> int:
    """Terms are made here, so that the cluster needs no analyzer and cannot differ from ours."""
    words, count = WordCounter(analysis), 0
    field_values = FieldValuesWriter()
    counters = {field: TermCounter() for field in (CONTENTS, analysis.field)}
    with bulk_loader(connection, builds.loading(build.documents)) as loader:

        def sink(batch: Batch, numbered: Documents) -> None:
            nonlocal count
            for place, document in enumerate(batch.documents):
                analysed = {CONTENTS: analyzer.terms(batch.contents[place])}
                if batch.terms is not None:
                    analysed[analysis.field] = batch.terms[place].split()
                for field, terms in analysed.items():
                    counters[field].add(terms)
                # Keyed by number, since an id may be longer than the 512 bytes of an `_id`.
                source = source_of(document, batch.details[place], packed(numbered, place), analysed)
                loader.add(str(count), source, f"the document {document.id[:80]!r}")
                field_values.add(count, fields_in(batch.details[place]))
                count += 1

        _, new_numbers = write_corpus(folder, sampled(counted(documents, sink, words), SAMPLE), words)
    save_array(folder / NEW_NUMBERS, new_numbers)
    (folder / FIELD_VALUES).mkdir()
    field_values.write(folder / FIELD_VALUES)
    for field, counter in counters.items():
        counter.write(folder / FIELDS[field].terms)
    return count


def _abandon(connection: Connection, build: Build) -> None:
    shutil.rmtree(cached_folder(build).parent, ignore_errors=True)
    with suppress(OSError):
        cached_folder(build).parent.parent.rmdir()
    with suppress(ClusterError):  # the next build clears what a cluster that is down cannot
        builds.discard(connection, build.name, [build.documents, build.files])


def _retire(connection: Connection, build: Build, old: Build | None) -> None:
    forget_earlier(build)
    try:
        if old:
            builds.discard(connection, build.name, [old.documents, old.files])
    except ClusterError as error:
        log.warning("the new index is in use, but the old one stays until the next build: %s", error)
