"""A sentence encoder applied to words or short texts. Importing this module loads torch."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import torch

from clesearch.arrays import Floats
from clesearch.errors import InputError, first_line
from clesearch.space.bert import Bert, is_plain_bert
from clesearch.space.hub import quiet_transformers
from clesearch.threads import product_pool

_BATCH_TOKENS = 384
_MAX_WORD_TOKENS = 32


def _modules(folder: Path) -> list[dict[str, Any]]:
    """Checked, because sentence-transformers would import any class that a local folder names, and load pickles."""
    try:
        listed = orjson.loads((folder / "modules.json").read_bytes()) if (folder / "modules.json").exists() else []
        modules = [{"type": str(module["type"]), "path": str(module["path"])} for module in listed]
    except (ValueError, TypeError, KeyError):
        raise InputError("modules.json cannot be read", folder) from None
    for module in modules:
        if not module["type"].startswith("sentence_transformers."):
            raise InputError(f"the model needs code of its own ({module['type']}), which is never run", folder)
    for weights in folder.rglob("pytorch_model.bin"):
        if not any(weights.parent.glob("*.safetensors")):
            raise InputError("these weights are a pickle, which can run code; only safetensors are loaded", weights)
    return modules


class _AnyModel:
    def __init__(self, folder: Path) -> None:
        from sentence_transformers import SentenceTransformer

        quiet_transformers()
        options = {"use_safetensors": True}
        self._model = SentenceTransformer(str(folder), device="cpu", local_files_only=True, model_kwargs=options)
        self._model.eval()

    def token_ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        return list(self._model.tokenizer(list(texts), truncation=True, max_length=max_tokens)["input_ids"])

    def __call__(self, ids: torch.Tensor) -> Any:
        return self._model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})["sentence_embedding"]


class Encoder:
    def __init__(self, folder: Path) -> None:
        modules = _modules(folder)
        try:
            self._model = Bert(folder) if is_plain_bert(folder, modules) else _AnyModel(folder)
        except Exception as error:  # each of the files has its own library, with its own errors
            raise InputError(f"not a sentence encoder with safetensors weights ({first_line(error)})", folder) from None
        self._tokenizing = threading.Lock()

    def encode(
        self, texts: Sequence[str], max_tokens: int = _MAX_WORD_TOKENS, batch_tokens: int = _BATCH_TOKENS
    ) -> Iterator[tuple[list[str], Floats]]:
        """Batches of texts with their vectors, in no particular order.

        The last bits of a matrix product depend on its shape and on how threads share it. So a batch holds texts of
        one length, is filled up to a fixed size, and runs on one thread: a vector then depends on its text alone.
        """
        by_length = defaultdict(list)
        with self._tokenizing:
            token_ids = self._model.token_ids(texts, max_tokens)
        for text, ids in zip(texts, token_ids, strict=True):
            by_length[len(ids)].append((text, ids))
        batches = []
        for length, group in by_length.items():
            size = max(1, batch_tokens // max(length, 1))
            batches += [(group[start : start + size], size) for start in range(0, len(group), size)]
        with product_pool() as pool:
            yield from pool.map(lambda batch: self._encode_batch(*batch), batches)

    def _encode_batch(self, batch: list[tuple[str, list[int]]], size: int) -> tuple[list[str], Floats]:
        rows = [ids for _, ids in batch]
        input_ids = torch.tensor(rows + rows[:1] * (size - len(rows)))
        with torch.inference_mode():
            output = self._model(input_ids)
        return [text for text, _ in batch], np.asarray(output[: len(batch)].float().numpy())
