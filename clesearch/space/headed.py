"""Word vectors from a model's first layers and a linear head, which imitates the whole at a fraction of its work."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from clesearch.space.gpu import DeviceProducts, usable_gpu
from clesearch.space.pieces import MAX_TOKENS
from clesearch.space.shallow import ShallowBert, steady_product
from clesearch.support.arrays import Floats, unit
from clesearch.support.errors import InputError, first_line
from clesearch.support.threads import cores, product_pool

_SPELLED_OUT_UMLAUT = re.compile("(?<![aeq])([aouAOU])e(?=[a-z])")
_UMLAUTS = dict(zip("aouAOU", "äöüÄÖÜ", strict=True))
_BATCH_TOKENS = 256
_GPU_FROM = 10_000  # tokens a core, or several seconds: loading torch and CUDA takes a few


class HeadedEncoder:
    """It may be shared between threads. A text of which the model knows no token gets zeros."""

    def __init__(self, folder: Path, head: Path) -> None:
        try:
            with safe_open(head, "np") as stored:
                layers = int(stored.metadata()["layers"])
                self._centre, self._matrix = (stored.get_tensor(n).astype(np.float32) for n in ("centre", "matrix"))
            self._bert = ShallowBert(folder, layers)
            if not len(self._centre) == len(self._matrix) == self._bert.width:
                raise ValueError(f"the head takes {len(self._matrix)} values, and the model gives {self._bert.width}")
        except Exception as error:  # each of the files has its own library, with its own errors
            cause = f"not a BERT model with safetensors weights that fits its head ({first_line(error)})"
            raise InputError(cause, folder) from None

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Floats]]:
        """Batches of texts with their vectors, in no particular order."""
        ids = self._token_ids(texts)
        if unknown := [text for text in ids if not ids[text]]:
            yield unknown, np.zeros((len(unknown), self._matrix.shape[1]), np.float32)
        batches: list[list[str]] = []
        room = 0
        for text in sorted((text for text in ids if ids[text]), key=lambda text: len(ids[text])):
            if len(ids[text]) > room:
                batches.append([])
                room = _BATCH_TOKENS
            batches[-1].append(text)
            room -= len(ids[text])

        bert = self._bert
        if sum(map(len, ids.values())) >= _GPU_FROM * cores() and (device := usable_gpu()):
            bert = bert.multiplying_by(DeviceProducts(device))

        def encoded(batch: list[str]) -> tuple[list[str], Floats]:
            return batch, unit(steady_product(bert([ids[text] for text in batch]) - self._centre, self._matrix.T))

        with product_pool() as pool:
            yield from pool.map(encoded, batches)

    def _token_ids(self, texts: Sequence[str]) -> dict[str, list[int]]:
        of_word = cache(self._in_best_case)
        return {text: [number for word in text.split() for number in of_word(word)][:MAX_TOKENS] for text in texts}

    def _in_best_case(self, word: str) -> list[int]:
        """The token ids of the letter case that has the fewest pieces, or else of the word as it is.

        The model knows a word only as it is usually written: `munich` falls into pieces that mean something else.
        """
        pieces = self._bert.pieces
        if len(given := pieces(word)) == 1:
            return given
        choices = [given, *(pieces(form) for form in (word.lower(), word.capitalize()) if form != word)]
        umlauted = _SPELLED_OUT_UMLAUT.sub(lambda found: _UMLAUTS[found[1]], word)  # Kaese is Käse
        choices += [[pieces.numbers[form]] for form in (word.upper(), umlauted) if form in pieces.numbers]
        return min(filter(None, choices), key=len, default=[])
