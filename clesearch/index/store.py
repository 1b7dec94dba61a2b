"""An index folder: its manifest, its parts, and the data derived from them for each space."""

import logging
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import orjson

from clesearch.documents.document import Document
from clesearch.documents.filters import Filter
from clesearch.formats.manifest import ManifestFile, listing_in
from clesearch.index.affixes import Affixes, write_affixes
from clesearch.index.analysis import PAPERS, make_analysis
from clesearch.index.centred import CentredWords, QuerySide, write_centred_words, write_query_side
from clesearch.index.dense import DenseIndex, Weighting
from clesearch.index.documents import Documents
from clesearch.index.engine import DocumentVectors, Engine
from clesearch.index.field_values import FieldValues
from clesearch.index.forms import Forms, write_forms
from clesearch.index.handicaps import Handicaps, write_handicaps
from clesearch.index.lexicon import Embedder, Lexicon, word_embedder, write_lexicon
from clesearch.index.phrases import Phrases, write_phrases
from clesearch.index.recount import TOKENS, tokens_fit_frequencies
from clesearch.index.vocabulary import Vocabulary
from clesearch.index.whitening import Whitening, WordSums, write_whitening
from clesearch.lucene.analysis import Analyzer
from clesearch.lucene.query import BM25, Dirichlet
from clesearch.space.base import Space
from clesearch.space.sources import fingerprints_of, reopen_space
from clesearch.support.arrays import Floats, Ints
from clesearch.support.checksums.listing import SEAL
from clesearch.support.checksums.seal import State, identity, rebase, state_of
from clesearch.support.errors import AnyPath, InputError, first_line
from clesearch.support.staging import build_once, clear_leftovers, staged_file
from clesearch.text.languages import Language, find_language

log = logging.getLogger(__name__)

T = TypeVar("T")

MANIFEST = ManifestFile("index", "manifest.json", version=2)
AFFIXES = "dense/affixes"

_MADE_FROM = {
    "whitening": "centred",
    "whitened": "whitening",
    "from": "centred",
    "agg": "words",
    "phrases": "centred",
    "handicaps": "phrases",
}
"""By the first word of a part's name. A part fits only the very one that it was made from, and is mended with it."""


class Index(ABC):
    """The part of an index that grows with the vocabulary. Subclasses say where the documents are."""

    def __init__(self, folder: AnyPath, unfinished: dict[str, Any] | None = None) -> None:
        """`unfinished` is the manifest of an index that is being built, and has none on disk yet."""
        self.manifest, self._is_unfinished = unfinished or MANIFEST.read(Path(folder)), bool(unfinished)
        if "language" not in self.manifest:
            raise InputError("the index has several languages; name one of the folders in its shards/", folder)
        self.folder = Path(folder).resolve()
        self._rereads = False
        if not unfinished:
            self._require_recount()
        self.size: int = self.manifest["documents"]
        self.language = find_language(self.manifest["language"])
        self.analyzer = Analyzer(self.language, self.manifest["stemmer"])
        self.analysis = make_analysis(self.manifest.get("analysis", PAPERS), self.language, self.analyzer)
        self._build, self._encoded_words = self.manifest["build"], self.manifest["encoded_words"]
        self._fingerprints = fingerprints_of(self.manifest["space"])
        self.vocabulary = self._load(self.folder / "corpus", lambda folder: Vocabulary(folder, self.size))
        self.field_values = self._load(self.folder / "corpus", FieldValues)
        self.field_names = self.field_values.names
        self._parts: dict[Path, object] = {}
        self._identities: dict[Path, str | None] = {}

    documents: Documents
    """Those whose words the folder holds: all of them, or a sample."""

    @abstractmethod
    def engine(self, similarity: Dirichlet | BM25, field: str) -> Engine: ...

    @abstractmethod
    def text(self, docid: str) -> str:
        """Raises `KeyError` for an unknown id."""

    @abstractmethod
    def stored(self, docid: str) -> Document:
        """With the index's language. Raises `KeyError` for an unknown id."""

    @abstractmethod
    def field_counts(self, filters: Sequence[Filter] = ()) -> dict[str, dict[str, int]]:
        """For each field with few values, how many of the documents that pass have each value."""

    @abstractmethod
    def dense(self, space: Space, weighting: Weighting) -> DenseIndex: ...

    @abstractmethod
    def whitened(self, space: Space) -> DocumentVectors: ...

    @abstractmethod
    def count(self, filters: Sequence[Filter]) -> int:
        """How many documents pass."""

    def is_current(self) -> bool:
        """Whether the index has been neither updated nor rebuilt since it was opened."""
        return self._is_unfinished or build_of(self.folder) == str(self._build)

    def reread(self, pattern: str = "*") -> None:
        """Read every byte of the files that fit, and of each part from now on, whatever is on record as verified."""
        MANIFEST.read(self.folder, pattern)
        self._rereads = True
        self._require_recount()

    def _require_recount(self) -> None:
        is_sampled = TOKENS in listing_in(self.manifest).only_sampled(self.folder)
        if is_sampled and not tokens_fit_frequencies(self.folder, self._rereads):
            raise MANIFEST.damaged(self.folder, f"{TOKENS} no longer fits the words' frequencies")

    def indexed_space(self) -> Space:
        if self.manifest["space"] is None:
            raise InputError("the index was built without a space; name one with --space", self.folder)
        return reopen_space(self.manifest["space"], self.folder)

    def embedder(self, space: Space) -> Embedder:
        return word_embedder(self.vocabulary, space, self.language, self._encoded_words)

    def lexicon(self, space: Space) -> Lexicon:
        return self.part(space, "words", Lexicon, lambda new: write_lexicon(new, self.vocabulary, self.embedder(space)))

    @property
    def forms(self) -> Forms:
        return self.part(None, "forms", Forms, lambda new: write_forms(new, self.vocabulary, self.language))

    @property
    def affixes(self) -> Affixes:
        return self.affixes_after(None)

    def affixes_after(self, earlier: tuple[Affixes, Ints] | None) -> Affixes:
        vocabulary, forms, language = self.vocabulary, self.forms, self.language
        return self.part(
            None,
            AFFIXES,
            lambda folder: Affixes(folder, vocabulary, language),
            lambda new: write_affixes(new, vocabulary, forms, language, earlier),
        )

    def centred_words(self, space: Space) -> CentredWords:
        return self.part(
            space, "centred", CentredWords, lambda new: write_centred_words(new, self.vocabulary, self.embedder(space))
        )

    def whitening(self, space: Space) -> Whitening:
        sums = WordSums(self.vocabulary, self.forms, self.centred_words(space))
        return self.part(
            space,
            "whitening",
            lambda folder: Whitening(folder, sums),
            lambda new: write_whitening(new, self.documents, sums),
        )

    def query_side(self, space: Space, language: Language) -> QuerySide:
        words = self.centred_words(space)
        return self.part(
            space,
            f"from-{language.code}",
            lambda folder: QuerySide(folder, words),
            lambda new: write_query_side(new, words, space, language),
        )

    def phrases(self, space: Space) -> Phrases:
        words = self.centred_words(space)
        return self.part(
            space,
            "phrases",
            Phrases,
            lambda new: write_phrases(new, self.documents, self.vocabulary, words, space, self.language),
        )

    def handicaps(self, space: Space, language: Language, phrase_hubness: Floats | None = None) -> Handicaps:
        parts = self.centred_words(space), self.phrases(space), self.query_side(space, language)
        return self.part(
            space,
            f"handicaps-{language.code}",
            Handicaps,
            lambda new: write_handicaps(new, self.vocabulary, *parts, language, self.language, phrase_hubness),
        )

    def place(self, space: Space | None, name: str) -> Path:
        """Of a part, within the index."""
        if space is None:
            return Path(name)
        return Path("dense", "indexed" if space.fingerprint in self._fingerprints else space.fingerprint, name)

    def part(self, space: Space | None, name: str, load: Callable[[Path], T], build: Callable[[Path], None]) -> T:
        """A folder that is built on first need, and again if it is damaged."""
        if (place := self.place(space, name)) not in self._parts:
            source = _MADE_FROM.get(name.partition("-")[0])
            folder = self._sound_part(place, build, source and self._identities[place.with_name(source)])
            self._identities[place] = identity(folder)
            self._parts[place] = self._load(folder, load)
        return cast(T, self._parts[place])

    def _sound_part(self, place: Path, build: Callable[[Path], None], basis: str | None) -> Path:
        """In the index, or in a folder for now if that cannot be written."""

        def build_if_current(new: Path) -> None:
            build(new)
            self.prepare_to_replace(place)

        if self.is_current():
            folder = self.folder / place
            if self._is_unfinished:  # an update has copied it, and has kept what it rests on
                rebase(folder, basis)
            state = state_of(folder, basis, self._rereads)
            if state is State.SOUND or (state is State.ONLY_SAMPLED and not self.is_writable):
                clear_leftovers(folder.parent)
                return folder
            if folder.exists():
                log.warning("%s: %s, so it is built again", folder, state.value)
            if self.is_writable:
                return build_once(folder, build_if_current, basis)
        return build_once(Path(self._scratch.name) / place, build, basis)

    @property
    def is_writable(self) -> bool:
        return os.access(self.folder / "dense" if (self.folder / "dense").exists() else self.folder, os.W_OK)

    def prepare_to_replace(self, place: Path) -> None:
        """A manifest that lists the part's files would be wrong afterwards."""
        is_listed = not self._is_unfinished and (place / SEAL).as_posix() in self.manifest["checksums"]
        if is_listed and not (self.folder / SEAL).exists():  # a sealed copy from a cluster must stay as it is
            with staged_file(self.folder / MANIFEST.name) as stream:
                self._require_current()  # a later swap takes the staged file away with the old folder
                stream.write(MANIFEST.without_sealed_folders(self.folder, self.manifest))
        self._require_current()

    def _require_current(self) -> None:
        if not self.is_current():  # what was built would land in the index that has taken this one's place
            raise InputError("the index changed while it was being opened; try again", self.folder)

    def _load(self, folder: Path, load: Callable[[Path], T]) -> T:
        try:
            return load(folder)
        except (FileNotFoundError, EOFError, ValueError, RuntimeError) as error:  # the last are faiss's
            raise MANIFEST.damaged(self.folder, f"{folder.name}: {first_line(error)}") from None

    @cached_property
    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="clesearch-", ignore_cleanup_errors=True)

    def close(self) -> None:
        if "_scratch" in vars(self):
            self._scratch.cleanup()


def build_of(folder: AnyPath) -> str | None:
    """What tells the index that is now at this place from any other."""
    try:
        return str(orjson.loads(Path(folder, MANIFEST.name).read_bytes())["build"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
