"""The default space: a multilingual sentence encoder applied to single words, behind the word cache."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from clesearch.arrays import Floats
from clesearch.errors import InputError
from clesearch.progress import progress
from clesearch.space.cache import WordCache
from clesearch.space.hub import default_prompt, folder_fingerprint, model_folder
from clesearch.space.vectors import WordVectors
from clesearch.text.languages import Language

if TYPE_CHECKING:
    from clesearch.space.encoder import Encoder

FREQUENT_WORDS = 10_000
"""How many words of a query language are encoded ahead, so that most later queries need no model."""
_VOCABULARY_WORDS = 100_000
_WORDS_PER_COMMIT = 2_000
_TRIAL_WORD = "the"


class EncodedSpace:
    """Has a vector for any word, and the same one in every language."""

    costly = True

    def __init__(self, model: str, revision: str | None, fingerprint: str, prompt: str = "") -> None:
        """`revision` is the commit of a model on the hub, and None for a folder. `prompt` goes before each word."""
        self.model = model
        self.revision = revision
        self.fingerprint = fingerprint
        self.prompt = prompt
        self._cache = WordCache(fingerprint)
        self._loading = threading.Lock()
        self._loaded: Encoder | None = None
        self._prepared: set[Language] = set()

    @classmethod
    def from_model(cls, model: str) -> "EncodedSpace":
        """A model that cannot encode is refused here, before any work depends on it."""
        folder = model_folder(model)
        if not any(folder.rglob("config*.json")):
            raise InputError("holds neither a space (space.json) nor a model (config.json)", model)
        name, revision = (str(folder), None) if Path(model).is_dir() else (model, folder.name)
        prompt = default_prompt(folder)
        space = cls(name, revision, encoder_fingerprint(name, revision, prompt), prompt)
        space._embed([_TRIAL_WORD], prepare=None)  # through the cache, so a model that has passed is not loaded
        return space

    @property
    def reference(self) -> dict[str, Any]:
        return {
            "kind": "encoder",
            "model": self.model,
            "revision": self.revision,
            "fingerprint": self.fingerprint,
            "prompt": self.prompt,
        }

    def require(self, language: Language) -> None:
        """An encoder takes any text, and does not say which languages it was trained on."""

    def embed(self, language: Language, words: Sequence[str]) -> Floats:
        return self._embed(words, prepare=None)

    def embed_query_words(self, language: Language, words: Sequence[str]) -> Floats:
        return self._embed(words, prepare=language)

    def vocabulary(self, language: Language, limit: int | None = None) -> WordVectors:
        words = _frequent_words(language, limit or _VOCABULARY_WORDS)
        return WordVectors(language, words, self.embed(language, words))

    def _embed(self, words: Sequence[str], prepare: Language | None) -> Floats:
        if not words:
            return np.empty((0, 0), np.float32)
        found = self._cache.get(words)
        if missing := [word for word in dict.fromkeys(words) if word not in found]:
            # No lock: a query's few words must not wait for another's thousands, and encoding twice does no harm.
            if prepare is not None and prepare not in self._prepared:
                self._prepared.add(prepare)
                missing += _frequent_words(prepare, FREQUENT_WORDS)
            found |= self._encode(missing)
        halves = np.frombuffer(b"".join([found[word] for word in words]), np.float16)
        return halves.reshape(len(words), -1).astype(np.float32)

    def _encode(self, words: list[str]) -> dict[str, bytes]:
        """Saved as it goes, so that an interrupted run resumes. Fresh vectors are rounded as cached ones are."""
        found = self._cache.get(words)
        missing = [word for word in dict.fromkeys(words) if word not in found]
        unsaved: dict[str, bytes] = {}
        with progress("encoding words", "words", total=len(missing)) as bar:
            for batch, vectors in self._encoder().encode(missing) if missing else ():
                unsaved.update(zip(batch, map(bytes, vectors.astype(np.float16)), strict=True))
                bar.update(len(batch))
                if len(unsaved) >= _WORDS_PER_COMMIT:
                    self._cache.put(unsaved)
                    found |= unsaved
                    unsaved = {}
        self._cache.put(unsaved)
        return found | unsaved

    def _encoder(self) -> "Encoder":
        with self._loading:
            if self._loaded is None:
                folder = model_folder(self.model, self.revision)
                # A commit cannot change, but a folder can.
                if self.revision is None and encoder_fingerprint(self.model, None, self.prompt) != self.fingerprint:
                    raise InputError("the model has changed since the index was built; index again", self.model)
                from clesearch.space.encoder import Encoder

                self._loaded = Encoder(folder, self.prompt)
            return self._loaded


def encoder_fingerprint(model: str, revision: str | None, prompt: str) -> str:
    """A model on the hub is known by its name and commit, whichever of its files are cached; a folder by its files."""
    if revision is not None:
        return xxhash.xxh3_64_hexdigest(f"{model}@{revision} {prompt}".encode())
    files = folder_fingerprint(Path(model))
    return xxhash.xxh3_64_hexdigest(f"{files} {prompt}".encode()) if prompt else files


def _frequent_words(language: Language, count: int) -> list[str]:
    """Empty for a language that wordfreq lacks."""
    import wordfreq

    code = {"no": "nb", "sr": "sh", "hr": "sh", "bs": "sh"}.get(language.code, language.code)
    return wordfreq.top_n_list(code, count) if code in wordfreq.available_languages() else []
