"""From files to a saved space."""

from collections.abc import Sequence
from typing import NamedTuple

from clesearch.align.cl_cd import ClCd
from clesearch.align.method import Method
from clesearch.align.pipeline import align_vectors, check_dictionary_use, join_spaces
from clesearch.formats.collection import read_collection
from clesearch.formats.dictionary import read_dictionary
from clesearch.space.published import resolve_vectors
from clesearch.space.stored import StoredSpace, staged_space
from clesearch.space.vectors import WordVectors, load_vectors
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import find_language


class Side(NamedTuple):
    language: str
    path: str
    """Vectors or, for `cl-cd`, documents."""
    dictionary: str | None = None
    """From this language to the target's."""


def align_files(
    sources: Sequence[Side],
    target: Side,
    method: Method,
    output: AnyPath,
    *,
    max_words: int = 200_000,
    encoding: str | None = None,
    keep_failed: bool = False,
    overwrite: bool = False,
) -> None:
    """With several sources, the target is their pivot. What is quick to check is checked first."""
    codes = [find_language(side.language).code for side in [*sources, target]]
    if len(set(codes)) < len(codes):
        raise InputError(f"each side needs a language of its own, but they are {', '.join(codes)}")
    if isinstance(method, ClCd) and len(sources) > 1:
        raise InputError("cl-cd trains on two languages, so it takes one source")
    for source in sources:
        check_dictionary_use(method, source.dictionary is not None)
    dictionaries = [read_dictionary(side.dictionary, encoding) if side.dictionary else None for side in sources]

    def load(side: Side) -> WordVectors:
        return load_vectors(resolve_vectors(side.path, side.language, max_words), side.language, max_words)

    def align(source: WordVectors, pivot: WordVectors, place: int) -> StoredSpace:
        name = sources[place].dictionary
        return align_vectors(source, pivot, method, dictionaries[place], keep_failed=keep_failed, dictionary_name=name)

    with staged_space(output, overwrite) as staging:
        if isinstance(method, ClCd):
            documents = [read_collection(side.path, encoding=encoding) for side in (sources[0], target)]
            trained = method.train(documents[0], codes[0], documents[1], codes[1])
            first, second = (
                WordVectors(side.language, side.words[:max_words], side.matrix[:max_words]) for side in trained
            )
            spaces = [align(first, second, 0)]
        else:
            loaded, pivot = [load(side) for side in sources], load(target)
            spaces = [align(loaded.pop(0), pivot, place) for place in range(len(sources))]
        join_spaces(spaces, codes[-1]).write(staging)
