"""Building an index in a cluster."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from numbers import Integral
from pathlib import Path

from clesearch.cluster.index import ClusterIndex
from clesearch.cluster.sample import sampled
from clesearch.documents.batch import Batch
from clesearch.documents.document import Document
from clesearch.formats.collection import paths_of, read_collection
from clesearch.formats.fields import document_fields
from clesearch.formats.records import Record
from clesearch.index import ENCODED_WORDS
from clesearch.index.adopted import is_lucene_index
from clesearch.index.analysis import Analysis, analysis_for, make_analysis
from clesearch.index.counting import WordCounter
from clesearch.index.intake import counted
from clesearch.index.shard import derive, new_manifest, space_for, write_corpus
from clesearch.index.store import MANIFEST
from clesearch.index.whitening import SAMPLE
from clesearch.lucene.analysis import Analyzer, require_stemmer
from clesearch.lucene.query import CONTENTS
from clesearch.opensearch import REPLICAS, SHARDS, ClusterError, builds
from clesearch.opensearch.builds import Build
from clesearch.opensearch.bulk import bulk_loader
from clesearch.opensearch.connection import Connection, Missing
from clesearch.opensearch.files import cached_folder, files_layout, forget_earlier, upload
from clesearch.opensearch.scoring import FIELDS, document, documents_layout
from clesearch.opensearch.statistics import TermCounter
from clesearch.space.sources import SpaceSource, reference_to
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.interrupts import about_to_publish
from clesearch.support.staging import build_once
from clesearch.text.languages import find_language

log = logging.getLogger(__name__)


def build_cluster_index(
    collection: AnyPath | Sequence[AnyPath],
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
    if adopted := next(filter(is_lucene_index, map(Path, paths_of(collection))), None):
        raise InputError("a Pyserini index is adopted on this machine only; give a cluster the collection", adopted)
    fields = document_fields(id_field, title_field, text_field)
    records = read_collection(collection, format, encoding, language=found.code, fields=fields)
    with closing(Connection(cluster)) as connection:
        old = builds.build_to_replace(connection, name, overwrite)
        opened, manifest = space_for(space, found), new_manifest(found, None, encoded_words)
        own = manifest["build"]
        build = Build(name, own, old.lineage, old.generation + 1) if old else Build(name, own, own, 1)
        folder, analyzer = cached_folder(build), Analyzer(found, stemmer)
        manifest |= {"space": opened and reference_to(opened, folder), "stemmer": stemmer, "analyzer": analyzer.name}
        manifest["analysis"] = analysis_for(stemmer)
        analysis = make_analysis(manifest["analysis"], found, analyzer)

        def fill(new: Path) -> None:
            manifest["documents"] = _load(connection, build, new, records, analysis, analyzer)
            derive(ClusterIndex(new, connection, build, unfinished=manifest), opened)
            MANIFEST.write(new, manifest)
            upload(connection, build, new)

        try:
            builds.create(connection, build, build.documents, documents_layout(int(shards), int(replicas)))
            builds.create(connection, build, build.files, files_layout(int(replicas)))
            # After ours exist, so that of two builds that start together at most one goes on.
            builds.discard(connection, name, builds.other_builds(connection, build))
            build_once(folder, fill)
            builds.require_count(connection, build.documents, manifest["documents"], refresh=True)
            old = builds.build_to_replace(connection, name, overwrite)  # the name may have been taken meanwhile
            about_to_publish(name)
            builds.publish(connection, build, old)
        except BaseException as error:
            _abandon(connection, build)
            if isinstance(error, Missing):
                raise ClusterError(f"{name}: this build's index is gone; has a later build taken over?") from error
            raise
        _retire(connection, build, old)
    return int(manifest["documents"])


def _load(
    connection: Connection,
    build: Build,
    folder: Path,
    records: Iterable[Record],
    analysis: Analysis,
    analyzer: Analyzer,
) -> int:
    """Terms are made here, so that the cluster needs no analyzer and cannot differ from ours."""
    words, count = WordCounter(analysis), 0
    counters = {field: TermCounter() for field in (CONTENTS, analysis.field)}
    with bulk_loader(connection, builds.loading(build.documents)) as loader:

        def sink(batch: Batch) -> None:
            nonlocal count
            for place, (docid, text) in enumerate(zip(batch.docids, batch.contents, strict=True)):
                analysed = {CONTENTS: analyzer.terms(text)}
                if batch.terms is not None:
                    analysed[analysis.field] = batch.terms[place].split()
                for field, terms in analysed.items():
                    counters[field].add(terms)
                # Keyed by number, since an id may be longer than the 512 bytes of an `_id`.
                loader.add(str(count), document(docid, text, analysed), f"the document {docid[:80]!r}")
                count += 1

        write_corpus(folder, sampled(counted((Document(*record) for record in records), sink, words), SAMPLE), words)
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
