"""Machine translation on request."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from clesearch.serve.failures import BadRequest
from clesearch.text.languages import Language

if TYPE_CHECKING:
    from clesearch.search.papers.machine_translation import MachineTranslation

_OPEN_PAIRS = 2


class Translator:
    """A model is loaded on first need. It has a thread of its own, so that no search waits for it."""

    def __init__(self, model: str) -> None:
        self._model, self._thread = model, ThreadPoolExecutor(1)
        self._loaded: dict[tuple[Language, Language], MachineTranslation] = {}  # the one used last comes last

    async def translate(self, text: str, source: Language, target: Language) -> str:
        if source == target:
            return text
        return await asyncio.wrap_future(self._thread.submit(self._translate, text, source, target))

    def _translate(self, text: str, source: Language, target: Language) -> str:
        from clesearch.search.papers.machine_translation import LacksPair, MachineTranslation  # with torch

        try:
            translation = self._loaded.pop((source, target), None) or MachineTranslation(source, target, self._model)
        except LacksPair:  # its own message may name a folder
            raise BadRequest(f"the server's translator does not translate {source.code} to {target.code}") from None
        self._loaded[source, target] = translation
        if len(self._loaded) > _OPEN_PAIRS:
            del self._loaded[next(iter(self._loaded))]
        return translation([text])[0]

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
