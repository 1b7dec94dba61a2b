"""The next state of a shard. Lucene's files are shared by hard links, and vectors that exist are copied."""

import shutil
import tempfile
import uuid
from collections.abc import Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clesearch.index.centred import CentredWords, QuerySide, write_centred_words, write_query_side
from clesearch.index.counting import WordCounter
from clesearch.index.dense import DenseIndex, Kept, write_dense
from clesearch.index.documents import Documents
from clesearch.index.forms import Forms, write_forms
from clesearch.index.intake import counted
from clesearch.index.lexicon import Embedder
from clesearch.index.local import LocalIndex
from clesearch.index.phrases import Phrases, is_sampled, kept_phrases, write_kept_phrases
from clesearch.index.routing import Waiting
from clesearch.index.shard import derive, finish, write_corpus
from clesearch.lucene.writer import lucene_writer
from clesearch.space.base import Space
from clesearch.support.arrays import Ints
from clesearch.support.staging import link_or_copy
from clesearch.text.languages import Language, find_language

_STALE_SHARE = 0.1
_WELL_WITHIN = 0.9  # of the words that an encoder takes


def write_changed_shard(
    folder: Path, old: LocalIndex, new: Waiting, gone: Collection[str], manifest: dict[str, Any], space: Space | None
) -> None:
    """`gone` are all the ids that leave `old`, the replaced ones too."""
    old.reread("corpus/*")  # what is copied gets new checksums, which must not come to cover old damage
    is_kept = ~np.fromiter(map(set(gone).__contains__, old.documents.docids), bool, old.size)
    stale = manifest.get("stale", 0) + len(new.docids) + len(gone)
    is_renewed = stale > _STALE_SHARE * old.size
    # The pool's work is copying, hashing and NumPy's, which leave the GIL free.
    with tempfile.TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor(2) as pool:
        vectors = None
        if space and not is_renewed and len(old.centred_words(space).numbers):
            vectors = pool.submit(lambda: old.whitened(space).copy_kept(is_kept, Path(scratch)))
        counter = WordCounter(old.analysis, old.vocabulary)
        for block in old.documents.blocks(np.flatnonzero(~is_kept)):
            counter.remove(block)
        shutil.copytree(
            old.folder / "lucene", folder / "lucene", copy_function=link_or_copy, ignore=lambda *_: ["write.lock"]
        )
        with lucene_writer(folder / "lucene", old.analyzer) as writer:

            def blocks() -> Iterable[Documents]:
                yield from old.documents.blocks(np.flatnonzero(is_kept))
                yield from counted(new, lambda batch, _: writer.add(batch), counter)
                if is_renewed:
                    writer.compact()
                else:
                    writer.expunge()

            writer.delete(gone)
            count, new_number = write_corpus(folder, blocks(), counter, old.documents.tie_order[is_kept])
            changes = {"build": uuid.uuid4().hex, "documents": count, "stale": 0 if is_renewed else stale}
            built = LocalIndex(folder, unfinished=manifest | changes)
            if space and vectors:
                _carry_over(old, built, space, new_number[: len(old.vocabulary)], vectors, pool)
            derive(built, space)
            if space:
                for language in _query_languages(old, space):
                    built.handicaps(space, language)
    finish(built)


def _query_languages(index: LocalIndex, space: Space) -> list[Language]:
    """Those that have been searched from, so that the next search need not wait."""
    folders = (index.folder / index.place(space, "")).glob("from-*")
    return [find_language(folder.name.removeprefix("from-")) for folder in sorted(folders)]


def _carry_over(
    old: LocalIndex, new: LocalIndex, space: Space, new_number: Ints, vectors: Future[Kept], pool: ThreadPoolExecutor
) -> None:
    """New words and documents get vectors by the old centre and whitening. The others keep theirs."""
    vocabulary, old_words = new.vocabulary, old.centred_words(space)
    shutil.copytree(old.folder / old.place(space, "whitening"), new.folder / new.place(space, "whitening"))
    earlier = old_words, new_number, space.costly
    write = partial(write_forms, vocabulary=vocabulary, language=new.language, earlier=(old.forms, new_number))
    forms = pool.submit(new.part, None, "forms", Forms, write)
    write = partial(
        write_centred_words, vocabulary=vocabulary, embed=_embedder(new, space, new_number), earlier=earlier
    )
    words = new.part(space, "centred", CentredWords, write)
    forms.result()

    affixes = pool.submit(new.affixes_after, (old.affixes, _new_stem_numbers(old, new, new_number)))
    encode, dimension = new.whitening(space).vectors, len(words.centre)

    def write_vectors(folder: Path) -> None:
        write_dense(folder, new.documents, encode, dimension, kept=vectors.result())

    dense = pool.submit(new.part, space, "whitened", DenseIndex, write_vectors)
    _carry_query_sides(old, new, space, new_number)
    affixes.result()
    dense.result()


def _embedder(new: LocalIndex, space: Space, new_number: Ints) -> Embedder:
    """Any update moves old words to and fro across the limit of an encoder's. Those just inside wait for a renewal."""
    embed, is_waiting = new.embedder(space), np.zeros(len(new.vocabulary), bool)
    if len(new_number) > (limit := new.manifest["encoded_words"]):
        is_waiting[new_number[new_number >= _WELL_WITHIN * limit]] = True
    return lambda numbers: embed(numbers[~is_waiting[numbers]])


def _carry_query_sides(old: LocalIndex, new: LocalIndex, space: Space, new_number: Ints) -> None:
    """With the phrases of a large collection, and their hubness."""
    old_words, words, kept = old.centred_words(space), new.centred_words(space), None
    if is_sampled(old.documents):
        kept = kept_phrases(old.phrases(space), new_number, new.vocabulary)
        write = partial(write_kept_phrases, old=old.phrases(space), kept=kept, new_number=new_number)
        new.part(space, "phrases", Phrases, write)
    for language in _query_languages(old, space):
        side = old.query_side(space, language), new_number[old_words.numbers] >= 0
        write = partial(write_query_side, words=words, space=space, language=language, earlier=side)
        new.part(space, f"from-{language.code}", partial(QuerySide, words=words), write)
        known = None if kept is None else old.handicaps(space, language).phrase_hubness
        new.handicaps(space, language, None if known is None else known[kept])


def _new_stem_numbers(old: LocalIndex, new: LocalIndex, new_number: Ints) -> Ints:
    """Of the old stems; -1 if none of a stem's old words is left."""
    numbers, is_kept = np.full(len(old.vocabulary.stems), -1, np.int32), new_number >= 0
    numbers[old.vocabulary.stem_of[is_kept]] = new.vocabulary.stem_of[new_number[is_kept]]
    return numbers
