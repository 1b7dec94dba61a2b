"""Building an index from a collection, or around a Pyserini index."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from clesearch.documents.document import Document
from clesearch.documents.sources import Source, read_documents
from clesearch.formats.fields import document_fields
from clesearch.index import ENCODED_WORDS
from clesearch.index.adopted import is_lucene_index, reference_to_adopted
from clesearch.index.collection import lay_out, moved, staged_index
from clesearch.index.inputs import paths_in, reading_options, require_apart
from clesearch.index.ledger import Survey, report_skipped
from clesearch.index.routing import checked_against, require_languages, sorted_by_language
from clesearch.index.shard import DETECTS, new_manifest, require_encoded_words, space_for, write_around, write_shard
from clesearch.lucene.analysis import require_stemmer
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, reference_to
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import find_language


def build_index(
    collection: Source,
    index: AnyPath,
    language: str | None = None,
    *,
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
    """Index files, folders, `Document`s or mappings, or adopt a Pyserini index, and return the number of documents.

    Without `language`, each document's is its own or detected. On any failure the folder `index` is as it was.
    """
    given = None if language is None else find_language(language)
    target, sources = Path(index).resolve(), paths_in(collection)
    require_stemmer(stemmer)
    require_apart(sources, index)
    require_encoded_words(encoded_words)
    fields = document_fields(id_field, title_field, text_field)
    if adopted := next(filter(is_lucene_index, sources), None):
        if len(sources) > 1 or format or fields.named or stemmer != "default":
            cause = "a Pyserini index is adopted as it is: alone, and without --format, --stemmer or fields"
            raise InputError(cause, adopted)
        if not given:
            raise InputError("a Pyserini index has one language; name it with --language", adopted)
        with staged_index(index, overwrite) as staging:
            opened = space_for(space, given)
            manifest = new_manifest(given, reference_to(opened, target) if opened else None, encoded_words)
            return write_around(staging, adopted, manifest | {"adopted": reference_to_adopted(adopted, target)}, opened)

    survey = Survey(
        reading_options(
            format=format, encoding=encoding, id_field=id_field, title_field=title_field, text_field=text_field
        )
    )
    only = survey.is_to_read if any(map(Path.is_dir, sources)) else None
    code, skipped = given.code if given else None, survey.ledger.skipped
    documents = survey.noting(
        read_documents(collection, format, encoding, code, fields, skipped, only, on_records=survey.start_records)
    )
    with staged_index(index, overwrite) as staging:
        opened = space_for(space, given)
        if given:
            manifest = new_manifest(given, reference_to(opened, target) if opened else None, encoded_words)
            count = write_shard(staging, checked_against(documents, given), manifest, stemmer, opened)
        else:
            count = _write_shards(staging, target, documents, opened, stemmer, encoded_words)
        survey.ledger.write(staging)
    report_skipped(skipped, index)
    return count


def _write_shards(
    staging: Path, target: Path, documents: Iterable[Document], space: Space | None, stemmer: str, encoded_words: int
) -> int:
    reference = reference_to(space, target) if space else None
    with sorted_by_language(documents, staging) as waiting:
        if space:
            require_languages(space, waiting, waiting.keys())
        sizes = {code: len(pile.docids) for code, pile in waiting.items()}
        for code, place in lay_out(staging, sizes).items():
            manifest = new_manifest(find_language(code), reference, encoded_words) | {DETECTS: True}
            write_shard(staging / place, waiting[code], moved(manifest, Path(), place), stemmer, space)
    return sum(sizes.values())
