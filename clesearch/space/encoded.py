"""The default space: a multilingual sentence encoder applied to single words, behind the word cache."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clesearch.arrays import Floats
from clesearch.errors import InputError
from clesearch.progress import progress
from clesearch.space.cache import WordCache
from clesearch.space.hub import model_fingerprint, model_folder
from clesearch.space.vectors import WordVectors
from clesearch.text.languages import Language

if TYPE_CHECKING:
    from clesearch.space.encoder import Encoder

FREQUENT_WORDS = 10_000
"""How many words of a query language are encoded ahead, so that most later queries need no model."""
_VOCABULARY_WORDS = 100_000
_WORDS_PER_COMMIT = 2_000


class EncodedSpace:
    """Has a vector for any word, and the same one in every language."""

    costly = True

    def __init__(self, model: str, revision: str | None, fingerprint: str) -> None:
        self.model = model
        self.revision = revision
        self.fingerprint = fingerprint
        self._cache = WordCache(fingerprint)
        self._encoding = threading.RLock()
        self._prepared: set[Language] = set()

    @classmethod
    def from_model(cls, model: str) -> "EncodedSpace":
        folder = model_folder(model)
        if not any(folder.rglob("config*.json")):
            raise InputError("holds neither a space (space.json) nor a model (config.json)", model)
        if Path(model).is_dir():
            return cls(str(folder), None, model_fingerprint(folder))
        return cls(model, folder.name, model_fingerprint(folder))

    @property
    def reference(self) -> dict[str, Any]:
        return {"kind": "encoder", "model": self.model, "revision": self.revision, "fingerprint": self.fingerprint}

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
            with self._encoding:
                if prepare is not None and prepare not in self._prepared:
                    missing += _frequent_words(prepare, FREQUENT_WORDS)
                    self._prepared.add(prepare)
                found |= self._encode(missing)
        halves = np.frombuffer(b"".join([found[word] for word in words]), np.float16)
        return halves.reshape(len(words), -1).astype(np.float32)

    def _encode(self, words: list[str]) -> dict[str, bytes]:
        """Saved as it goes, so that an interrupted run resumes. Fresh vectors are rounded as cached ones are."""
        found = self._cache.get(words)
        missing = [word for word in dict.fromkeys(words) if word not in found]
        unsaved: dict[str, bytes] = {}
        with progress("encoding words", "words", total=len(missing)) as bar:
            for batch, vectors in self._encoder.encode(missing) if missing else ():
                unsaved.update(zip(batch, map(bytes, vectors.astype(np.float16)), strict=True))
                bar.update(len(batch))
                if len(unsaved) >= _WORDS_PER_COMMIT:
                    self._cache.put(unsaved)
                    found |= unsaved
                    unsaved = {}
        self._cache.put(unsaved)
        return found | unsaved

    @cached_property
    def _encoder(self) -> "Encoder":
        folder = model_folder(self.model, self.revision)
        if model_fingerprint(folder) != self.fingerprint:
            raise InputError("the model has changed since the index was built; index again", self.model)
        from clesearch.space.encoder import Encoder

        return Encoder(folder)


def _frequent_words(language: Language, count: int) -> list[str]:
    """Empty for a language that wordfreq lacks."""
    import wordfreq

    code = {"no": "nb", "sr": "sh", "hr": "sh", "bs": "sh"}.get(language.code, language.code)
    return wordfreq.top_n_list(code, count) if code in wordfreq.available_languages() else []
