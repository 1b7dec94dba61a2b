"""Document vectors, in Pyserini's faiss layout."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clesearch.documents.filters import Filter
from clesearch.formats.lines import write_list
from clesearch.index import faiss_files
from clesearch.index.documents import Documents
from clesearch.index.engine import NO_HITS, Listed
from clesearch.index.faiss_files import Signs, faiss_threads, flat_rows, flat_writer, load_faiss, read_flat
from clesearch.index.lexicon import Lexicon
from clesearch.index.ties import padded, with_whole_ties
from clesearch.index.vocabulary import Vocabulary
from clesearch.support.arrays import Flags, Floats, Ints, kept_rows, load_mapped, places_in, save_array, unit
from clesearch.support.staging import flush_to_disk
from clesearch.support.threads import in_parallel

_BITS, _FEWER_BITS = 512, 256
_FEWER_FROM = 2_000_000  # documents, where scanning the bits takes longer than Lucene's search


@dataclass(frozen=True)
class Weighting:
    """A document's vector is Σ tf · idf · v over its words, scaled to length 1 (Litschko et al. 2018)."""

    idf: bool = True
    stored_lengths: bool = False

    @property
    def name(self) -> str:
        return ("agg-idf" if self.idf else "agg-add") + ("-stored-lengths" if self.stored_lengths else "")

    def encoder(self, vocabulary: Vocabulary, lexicon: Lexicon) -> Callable[[Documents], Floats]:
        weights = np.ones(len(lexicon.numbers), np.float32)
        if self.idf:
            weights *= vocabulary.plain_idf[lexicon.numbers]
        if self.stored_lengths:
            weights *= lexicon.lengths

        def summed(documents: Documents) -> Floats:
            known = documents.counts(len(vocabulary))[:, lexicon.numbers]
            known.data *= weights[known.indices]
            return unit(known @ lexicon.vectors)

        return summed


class Kept(NamedTuple):
    """The vectors of the documents that an update keeps."""

    folder: Path
    has_vector: Flags
    planes: Floats | None


class DenseIndex:
    """With `planes`, a shortlist comes from the signs of random projections (Charikar 2002)."""

    def __init__(self, folder: Path, passing: Callable[[Sequence[Filter]], Flags] | None = None) -> None:
        """`passing` says for each row of the collection whether it passes, and is needed only to filter."""
        self.folder, self._passing = folder, passing
        self._index = read_flat(folder / "index")
        self.rows: Ints = load_mapped(folder / "rows.npy")
        self.size, self.dimension = len(self.rows), int(self._index.d)
        self._vectors = flat_rows(folder / "index", self.size, self.dimension, np.float32)
        self.planes: Floats | None = load_mapped(folder / "planes.npy") if (folder / "compressed").exists() else None
        self._signs = None if self.planes is None else Signs(folder / "compressed")

    def nearest(self, queries: Floats, depth: int, exact: bool, filters: Sequence[Filter] = ()) -> list[Listed]:
        is_allowed, size = None, self.size
        if filters:
            assert self._passing, "these vectors were opened apart from their index"
            is_allowed = self._passing(filters)[self.rows]
            size = int(np.count_nonzero(is_allowed))
        if not size:
            return [NO_HITS] * len(queries)

        def deeper(query: Floats, hits: int) -> tuple[Ints, Floats]:
            rows, scores = self._search(query[None], hits, exact, is_allowed)
            return rows[0], scores[0]

        first = self._search(queries, padded(depth), exact, is_allowed)
        return [
            Listed(*with_whole_ties(partial(deeper, query), depth, size, (rows, scores)))
            for query, rows, scores in zip(queries, *first, strict=True)
        ]

    def _search(self, queries: Floats, depth: int, exact: bool, is_allowed: Flags | None) -> tuple[Ints, Floats]:
        """For each query, the rows and cosines of the best documents, in no exact order."""
        queries = np.ascontiguousarray(queries, np.float32)
        among = None if is_allowed is None else faiss_files.only(is_allowed)
        places: Ints
        if depth >= (self.size if is_allowed is None else np.count_nonzero(is_allowed)):
            places = np.arange(self.size) if is_allowed is None else np.flatnonzero(is_allowed)
            places = np.tile(places, (len(queries), 1))
        elif self._signs and self.planes is not None and not exact:
            signs = np.packbits(np.vecdot(queries[:, None], self.planes) > 0, axis=1)  # pair by pair, as below
            places = self._signs.nearest(signs, depth, among)
        else:
            _, places = self._index.search(queries, depth, params=among)
        # Scored again pair by pair: the last bits of the search's own scores depend on the size of the batch.
        return self.rows[places], self._products(queries, places)

    def of(self, documents: Documents, rows: Ints) -> Floats:
        if not self.size:
            return np.zeros((len(rows), self.dimension), np.float32)
        places = np.minimum(np.searchsorted(self.rows, rows), self.size - 1)
        vectors: Floats = self._vectors[places]  # `take` would first copy them all, as faiss's file is not aligned
        vectors[self.rows[places] != rows] = 0
        return vectors

    def copy_kept(self, is_kept: Flags, folder: Path) -> "Kept":
        """The slow part of an update, which can be done before the new documents are read."""
        flags = is_kept[self.rows]
        with flat_writer(folder / "index", self.dimension) as add:
            for block in kept_rows(self._vectors, flags):
                add(block)
        if self.planes is not None:
            signs = flat_rows(self.folder / "compressed", self.size, len(self.planes) // 8, np.uint8)
            with flat_writer(folder / "compressed", len(self.planes), binary=True) as add:
                for block in kept_rows(signs, flags):
                    add(block)
        for path in folder.iterdir():
            flush_to_disk(path)
        return Kept(folder, places_in(self.rows, len(is_kept))[is_kept] >= 0, self.planes)

    def _products(self, queries: Floats, places: Ints) -> Floats:
        scores, pointer = np.empty(places.shape, np.float32), load_faiss().swig_ptr
        with faiss_threads(1):  # more would wait for each other on the cores that Lucene is using
            self._index.compute_distance_subset(
                len(queries), pointer(queries), places.shape[1], pointer(scores), pointer(places)
            )
        return scores


def write_dense(
    folder: Path,
    documents: Documents,
    encode: Callable[[Documents], Floats],
    dimension: int,
    compressed: bool = False,
    kept: Kept | None = None,
) -> None:
    """Documents whose vector is zero are left out, as in the papers. Those that are `kept` are the first ones."""
    bits = _BITS if len(documents) < _FEWER_FROM else _FEWER_BITS
    planes = _planes(dimension, bits) if compressed and len(documents) >= faiss_files.COMPRESSED_FROM else None
    has_vector = [np.empty(0, bool)]
    if kept:
        planes, has_vector = kept.planes, [kept.has_vector]
        for path in kept.folder.iterdir():
            path.rename(folder / path.name)

    def encoded(block: Documents) -> tuple[Flags, Floats, NDArray[Any] | None]:
        vectors = encode(block)
        is_kept = np.asarray(vectors.any(axis=1))
        vectors = vectors if is_kept.all() else vectors[is_kept]
        return is_kept, vectors, None if planes is None else np.packbits(vectors @ planes.T > 0, axis=1)

    with ExitStack() as files:
        add_vectors = files.enter_context(flat_writer(folder / "index", dimension))
        if planes is not None:
            save_array(folder / "planes.npy", planes)
            add_signs = files.enter_context(flat_writer(folder / "compressed", len(planes), binary=True))
        blocks = documents.blocks(np.arange(len(has_vector[0]), len(documents)))
        for is_kept, vectors, signs in in_parallel(encoded, blocks):
            has_vector.append(is_kept)
            add_vectors(vectors)
            if signs is not None:
                add_signs(signs)
    rows = np.flatnonzero(flags := np.concatenate(has_vector))
    write_list(folder / "docid", list(compress(documents.docids, flags.tolist())))
    save_array(folder / "rows.npy", rows)


def _planes(dimension: int, bits: int) -> Floats:
    """Normals that are as near to right angles as their number allows, which makes the signs tell most."""
    size = max(dimension, bits)
    planes: Floats = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0][:bits, :dimension]
    return np.ascontiguousarray(planes, np.float32)
