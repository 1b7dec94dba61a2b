"""Which searchers a server offers, and how each is opened."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clesearch.search.models import MODELS
from clesearch.search.places import place_of
from clesearch.search.searcher import Searcher
from clesearch.search.settings import Settings, models_for
from clesearch.space import stored
from clesearch.space.base import Space
from clesearch.space.sources import SpaceSource, open_space, reopen_space
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.pytorch import require_torch
from clesearch.text.languages import LANGUAGES, find_language


class Choice(NamedTuple):
    language: str
    model: str

    @property
    def has_translations(self) -> bool:
        return MODELS[self.model].has_translations


class Catalogue:
    def __init__(
        self,
        indexes: Sequence[AnyPath],
        language: str = "en",
        *,
        model: str = Settings.model,
        space: SpaceSource = None,
        prefix_ids: bool = False,
        glossary: Sequence[tuple[str, str]] | None = None,
        cluster: str | None = None,
        translator: str | None = None,
    ) -> None:
        if translator:
            require_torch("a translator")
        self.translator = translator
        """The model that translates documents on request."""
        self._place = place_of(cluster)
        Settings(model=model).require_support(self._place.support)
        self.default = Choice(find_language(language).code, model)
        self._indexes, self._cluster, self._prefix_ids, self._glossary = indexes, cluster, prefix_ids, glossary
        self._given = None if space is None else open_space(space)
        self._indexed: dict[str, Space] = {}
        self._indexed_lock = threading.Lock()
        try:
            spaces = self._spaces()
        except InputError:  # a model that needs the space says so when it is opened
            spaces = []
        # A mere request should not be able to start a download.
        self.models = [
            name
            for name in models_for(self._place.support)
            if name == model or (not MODELS[name].downloads and (spaces or not MODELS[name].uses_space))
        ]
        self.languages = sorted(_languages_of(spaces) | {self.default.language})

    def choose(self, language: str | None, model: str | None) -> Choice:
        choice = Choice(find_language(language or self.default.language).code, model or self.default.model)
        if choice.language not in self.languages:
            raise InputError(f"language must be one of {', '.join(self.languages)}")
        if choice.model not in self.models:
            raise InputError(f"model must be one of {', '.join(self.models)}")
        return choice

    def open(self, choice: Choice) -> Searcher:
        space = self._given
        if MODELS[choice.model].uses_space and len(spaces := self._spaces()) == 1:
            space = spaces[0]
        has_glossary = choice == self.default or (choice.language == self.default.language and choice.has_translations)
        glossary = self._glossary if has_glossary else None
        return Searcher(
            self._indexes,
            choice.language,
            space=space,
            cluster=self._cluster,
            model=choice.model,
            prefix_ids=self._prefix_ids,
            glossary=glossary,
        )

    def _spaces(self) -> list[Space]:
        """Empty if an index has none. They are kept, or every searcher would load an encoder of its own."""
        if self._given:
            return [self._given]
        # The shards of an index have one space.
        spaces, manifests = {}, [self._first_manifest(index) for index in self._indexes]
        with self._indexed_lock:
            for folder, manifest in manifests:
                if (reference := manifest["space"]) is None:
                    return []
                fingerprint = reference["fingerprint"]
                spaces[fingerprint] = self._indexed.get(fingerprint) or reopen_space(reference, folder)
            self._indexed = spaces
        return list(spaces.values())

    def _first_manifest(self, index: AnyPath) -> tuple[Path, dict[str, Any]]:
        while True:
            is_current = self._place.watch(index)
            try:
                return self._place.manifest(self._place.shards(index)[0])
            except InputError:
                if is_current():  # else an update has just taken the shard away
                    raise


def _languages_of(spaces: Sequence[Space]) -> set[str]:
    """Those that all stored spaces have. An encoder takes any, and so is given its own and Lucene's."""
    parts = [part for space in spaces for part in space.reference.get("parts", [space.reference])]
    listed = [set(stored.MANIFEST.read(Path(part["path"]))["languages"]) for part in parts if "path" in part]
    return set.intersection(*listed) if listed else set(LANGUAGES).union(*(space.languages for space in spaces))
