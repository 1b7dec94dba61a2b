"""The default space: a multilingual sentence encoder applied to single words, behind the word cache."""

import logging
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xxhash

from clesearch.space import HEAD_IN_FOLDER, HEADS
from clesearch.space.cache import WordCache
from clesearch.space.coverage import TRAINED_ON, macrolanguage
from clesearch.space.hub import default_prompt, folder_fingerprint, model_folder
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Floats
from clesearch.support.errors import InputError
from clesearch.support.progress import progress
from clesearch.support.pytorch import require_torch
from clesearch.text.frequencies import frequent_words
from clesearch.text.languages import Language

log = logging.getLogger(__name__)

_VOCABULARY_WORDS = 100_000
_WORDS_PER_COMMIT = 2_000
_TRIAL_WORD = "the"
_FILES_UNDER_A_HEAD = ("config.json", "tokenizer.json", "model.safetensors")


class WordEncoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Floats]]:
        """Batches of texts with their vectors, in no particular order."""


class EncodedSpace:
    """Has a vector for any word, and the same one in every language."""

    costly = True

    def __init__(self, model: str, revision: str | None, fingerprint: str, prompt: str = "", head: str = "") -> None:
        """`revision` is the commit of a model on the hub, and None for a folder. `prompt` goes before each word.

        `head` is the name of a head's file, in the folder or else in this package. Without one, the whole model runs.
        """
        self.model = model
        self.revision = revision
        self.fingerprint = fingerprint
        self.prompt = prompt
        self.head = head
        self._cache = WordCache(fingerprint)
        self._loading = threading.Lock()
        self._loaded: WordEncoder | None = None

    @classmethod
    def from_model(cls, model: str) -> "EncodedSpace":
        """A model that cannot encode is refused here, before any work depends on it."""
        folder = model_folder(model, needed=_FILES_UNDER_A_HEAD if model in HEADS else ())
        if not any(folder.rglob("config*.json")):
            raise InputError("holds neither a space (space.json) nor a model (config.json)", model)
        name, revision = (str(folder), None) if Path(model).is_dir() else (model, folder.name)
        head = HEADS.get(model) if revision else folder / HEAD_IN_FOLDER
        head_name, prompt = (head.name, "") if head and head.is_file() else ("", default_prompt(folder))
        space = cls(name, revision, encoder_fingerprint(name, revision, prompt, head_name), prompt, head_name)
        space._embed([_TRIAL_WORD])  # through the cache, so a model that has passed is not loaded
        return space

    @property
    def reference(self) -> dict[str, Any]:
        return {
            "kind": "encoder",
            "model": self.model,
            "revision": self.revision,
            "fingerprint": self.fingerprint,
            "prompt": self.prompt,
            "head": self.head,
        }

    @property
    def languages(self) -> frozenset[str]:
        return TRAINED_ON.get(self.model, frozenset())

    def knows(self, language: Language) -> bool:
        """A model that lists no languages is taken to know them all."""
        listed = self.languages
        return not listed or language.code in listed or macrolanguage(language.code) in listed

    def require(self, language: Language) -> None:
        """An encoder takes any text, so no language is refused."""
        if not self.knows(language):
            _warn_once(self.model, language.code)

    def embed(self, language: Language, words: Sequence[str]) -> Floats:
        return self._embed(words)

    def vocabulary(self, language: Language, limit: int | None = None) -> WordVectors:
        words = frequent_words(language, limit or _VOCABULARY_WORDS)
        return WordVectors(language, words, self.embed(language, words))

    def _embed(self, words: Sequence[str]) -> Floats:
        if not words:
            return np.empty((0, 0), np.float32)
        found = self._cache.get(words)
        if missing := [word for word in dict.fromkeys(words) if word not in found]:
            # No lock: a query's few words must not wait for another's thousands, and encoding twice does no harm.
            found |= self._encode(missing)
        halves = np.frombuffer(b"".join([found[word] for word in words]), np.float16)
        return halves.reshape(len(words), -1).astype(np.float32)

    def _encode(self, words: list[str]) -> dict[str, bytes]:
        """Saved as it goes, so that an interrupted run resumes. Fresh vectors are rounded as cached ones are."""
        found: dict[str, bytes] = {}
        unsaved: dict[str, bytes] = {}
        with progress("encoding words", "words", total=len(words)) as bar:
            for batch, vectors in self._encoder().encode(words):
                unsaved.update(zip(batch, map(bytes, vectors.astype(np.float16)), strict=True))
                bar.update(len(batch))
                if len(unsaved) >= _WORDS_PER_COMMIT:
                    self._cache.put(unsaved)
                    found |= unsaved
                    unsaved = {}
        self._cache.put(unsaved)
        return found | unsaved

    def _encoder(self) -> WordEncoder:
        with self._loading:
            if self._loaded is None:
                folder = model_folder(self.model, self.revision, _FILES_UNDER_A_HEAD if self.head else ())
                # A commit cannot change, but a folder can.
                if self.revision is None and encoder_fingerprint(self.model, None, self.prompt) != self.fingerprint:
                    raise InputError("the model has changed since the index was built; index again", self.model)
                self._loaded = self._load(folder)
            return self._loaded

    def _load(self, folder: Path) -> WordEncoder:
        if self.head:
            from clesearch.space.headed import HeadedEncoder

            return HeadedEncoder(folder, (Path(__file__).parent if self.revision else folder) / Path(self.head).name)
        require_torch(f"the encoder {self.model}")
        from clesearch.space.encoder import Encoder

        return Encoder(folder, self.prompt)


@cache
def _warn_once(model: str, code: str) -> None:
    log.warning("%s was not trained on the language %s, so its translations are unreliable", model, code)


def encoder_fingerprint(model: str, revision: str | None, prompt: str, head: str = "") -> str:
    """A model on the hub is known by its name and commit, whichever of its files are cached; a folder by its files."""
    if revision is not None:
        return xxhash.xxh3_64_hexdigest(f"{model}@{revision} {prompt}{head}".encode())
    files = folder_fingerprint(Path(model))
    return xxhash.xxh3_64_hexdigest(f"{files} {prompt}".encode()) if prompt else files
