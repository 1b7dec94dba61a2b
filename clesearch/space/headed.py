"""Word vectors from a model's first layers and a linear head, which imitates the whole at a fraction of its work."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors import safe_open

from clesearch.space.shallow import MAX_TOKENS, ShallowBert, steady_product
from clesearch.support.arrays import Floats, unit
from clesearch.support.errors import InputError, first_line
from clesearch.support.threads import product_pool

_SPELLED_OUT_UMLAUT = re.compile("(?<![aeq])([aouAOU])e(?=[a-z])")
_UMLAUTS = dict(zip("aouAOU", "äöüÄÖÜ", strict=True))
_BATCH_TOKENS = 512


class HeadedEncoder:
    """It may be shared between threads. A text of which the model knows no token gets zeros."""

    def __init__(self, folder: Path, head: Path) -> None:
        try:
            with safe_open(head, "np") as stored:
                layers = int(stored.metadata()["layers"])
                self._centre, self._matrix = (stored.get_tensor(n).astype(np.float32) for n in ("centre", "matrix"))
            self._bert = ShallowBert(folder, layers)
            self._vectors(self._bert.token_ids(["[MASK]"]))
        except Exception as error:  # each of the files has its own library, with its own errors
            cause = f"not a BERT model with safetensors weights that fits its head ({first_line(error)})"
            raise InputError(cause, folder) from None

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Floats]]:
        """Batches of texts with their vectors, in no particular order."""
        ids = dict(zip(texts, self._in_best_case(texts), strict=True))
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

        def encoded(batch: list[str]) -> tuple[list[str], Floats]:
            return batch, self._vectors([ids[text] for text in batch])

        with product_pool() as pool:
            yield from pool.map(encoded, batches)

    def _vectors(self, ids: Sequence[Sequence[int]]) -> Floats:
        return unit(steady_product(self._bert(ids) - self._centre, self._matrix.T))

    def _in_best_case(self, texts: Sequence[str]) -> list[list[int]]:
        """The token ids, with each word in the letter case that has the fewest pieces, or else as it is.

        The model knows a word only as it is usually written: `munich` falls into pieces that mean something else.
        """
        words = list(dict.fromkeys(word for text in texts for word in text.split()))
        forms = [form for word in words for form in (word, word.lower(), word.capitalize(), word.upper())]
        found = iter(self._bert.token_ids(forms))
        spelled_out = [word for word in words if _SPELLED_OUT_UMLAUT.search(word)]
        marked = [_SPELLED_OUT_UMLAUT.sub(lambda found: _UMLAUTS[found[1]], word) for word in spelled_out]
        umlauted = dict(zip(spelled_out, self._bert.token_ids(marked), strict=True))
        best = {}
        for word in words:
            given, lower, title, upper = islice(found, 4)
            choices = [given, lower, title, upper] if len(upper) == 1 else [given, lower, title]
            if word in umlauted and len(umlauted[word]) == 1:  # Kaese is Käse
                choices.append(umlauted[word])
            best[word] = min(filter(None, choices), key=len, default=[])
        return [[number for word in text.split() for number in best[word]][:MAX_TOKENS] for text in texts]
