"""Cross-lingual search on Lucene and faiss, through cross-lingual word embeddings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clesearch.opensearch import ClusterError
from clesearch.support.errors import AlignmentError, InputError

if TYPE_CHECKING:
    from clesearch.align.methods import make_method
    from clesearch.align.pipeline import align_vectors, join_spaces
    from clesearch.cluster.build import build_cluster_index
    from clesearch.cluster.update import update_cluster_index
    from clesearch.documents.document import Document
    from clesearch.formats.dictionary import read_dictionary
    from clesearch.index.build import build_index
    from clesearch.index.update import update_index
    from clesearch.search.hit import Hit
    from clesearch.search.searcher import Searcher
    from clesearch.space.sources import open_space
    from clesearch.space.vectors import load_vectors

__all__ = [
    "AlignmentError",
    "ClusterError",
    "Document",
    "Hit",
    "InputError",
    "Searcher",
    "align_vectors",
    "build_cluster_index",
    "build_index",
    "join_spaces",
    "load_vectors",
    "make_method",
    "open_space",
    "read_dictionary",
    "update_cluster_index",
    "update_index",
]

_MODULES = {
    "Document": "documents.document",
    "Hit": "search.hit",
    "Searcher": "search.searcher",
    "build_index": "index.build",
    "build_cluster_index": "cluster.build",
    "update_cluster_index": "cluster.update",
    "update_index": "index.update",
    "align_vectors": "align.pipeline",
    "join_spaces": "align.pipeline",
    "make_method": "align.methods",
    "load_vectors": "space.vectors",
    "open_space": "space.sources",
    "read_dictionary": "formats.dictionary",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` stays instant.
    if name in _MODULES:
        return getattr(import_module(f"clesearch.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'clesearch' has no attribute {name!r}")
