"""A sentence encoder applied to words or short texts. Importing this module loads torch."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import orjson
import torch

from clesearch.space.bert import Bert, is_plain_bert
from clesearch.space.gpu import usable_gpu
from clesearch.space.hub import quiet_transformers
from clesearch.support.arrays import Floats
from clesearch.support.errors import InputError, first_line
from clesearch.support.threads import product_pool

_BATCH_TOKENS = 384
_MAX_WORD_TOKENS = 32
_TOKENIZED_AT_ONCE = 1_000  # under a lock, since a tokenizer keeps its limit as state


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


class _Model(Protocol):
    def token_ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]: ...

    def __call__(self, ids: torch.Tensor) -> torch.Tensor:
        """Texts × tokens, without padding, to texts × dimensions."""


class _TransformerModel:
    def __init__(self, model: Any, prompt: str) -> None:
        self._model, self._prompt = model, prompt
        ids = model.tokenizer(prompt)["input_ids"] if prompt else []
        # Counted as sentence-transformers does, for a pooling that leaves the prompt out.
        self._prompt_length = len(ids) - 1 if ids and ids[-1] in model.tokenizer.all_special_ids else len(ids)

    def token_ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        prompted, limit = [self._prompt + text for text in texts], self._prompt_length + max_tokens
        return list(self._model.tokenizer(prompted, truncation=True, max_length=limit)["input_ids"])

    def __call__(self, ids: torch.Tensor) -> Any:
        features: dict[str, Any] = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if self._prompt:
            features["prompt_length"] = self._prompt_length
        return self._model(features)["sentence_embedding"]


class _StaticModel:
    """A mean of token vectors. It has no limit on a text's length."""

    def __init__(self, model: Any, prompt: str) -> None:
        self._model, self._prompt = model, prompt

    def token_ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        prompted = [self._prompt + text for text in texts]
        return [encoding.ids for encoding in self._model.tokenizer.encode_batch(prompted, add_special_tokens=False)]

    def __call__(self, ids: torch.Tensor) -> Any:
        texts, tokens = ids.shape
        offsets = torch.arange(texts, device=ids.device) * tokens
        return self._model({"input_ids": ids.flatten(), "offsets": offsets})["sentence_embedding"]


def _load(folder: Path, modules: list[dict[str, Any]], prompt: str, device: str) -> _Model:
    if not prompt and is_plain_bert(folder, modules):
        return Bert(folder, device)
    from sentence_transformers import SentenceTransformer

    quiet_transformers()
    options = {"use_safetensors": True}
    model = SentenceTransformer(str(folder), device=device, local_files_only=True, model_kwargs=options).eval()
    is_static = type(model[0]).__name__ == "StaticEmbedding"
    return _StaticModel(model, prompt) if is_static else _TransformerModel(model, prompt)


class Encoder:
    """It may be shared between threads, and none waits for another's texts."""

    def __init__(self, folder: Path, prompt: str) -> None:
        modules = _modules(folder)
        self._tokenizing, self._device = threading.Lock(), usable_gpu() or "cpu"
        try:
            self._model = _load(folder, modules, prompt, self._device)
            [(_, trial)] = self.encode(["a"], batch_tokens=1)  # some models load, and then take no plain text
        except Exception as error:  # each of the files has its own library, with its own errors
            raise InputError(f"not a sentence encoder with safetensors weights ({first_line(error)})", folder) from None
        if not np.isfinite(trial).all():
            raise InputError("the model's weights are damaged: it gives vectors that are not numbers", folder)

    def encode(
        self, texts: Sequence[str], max_tokens: int = _MAX_WORD_TOKENS, batch_tokens: int = _BATCH_TOKENS
    ) -> Iterator[tuple[list[str], Floats]]:
        """Batches of texts with their vectors, in no particular order.

        The last bits of a matrix product depend on its shape and on how threads share it. So a batch holds texts of
        one length, is filled up to a fixed size, and runs on one thread: a vector then depends on its text alone.
        """
        by_length = defaultdict(list)
        for start in range(0, len(texts), _TOKENIZED_AT_ONCE):
            some = texts[start : start + _TOKENIZED_AT_ONCE]
            with self._tokenizing:
                token_ids = self._model.token_ids(some, max_tokens)
            for text, ids in zip(some, token_ids, strict=True):
                by_length[len(ids)].append((text, ids))
        batches = []
        for length, group in by_length.items():
            size = max(1, batch_tokens // max(length, 1))
            batches += [(group[start : start + size], size) for start in range(0, len(group), size)]
        with product_pool() as pool:
            yield from pool.map(lambda batch: self._encode_batch(*batch), batches)

    def _encode_batch(self, batch: list[tuple[str, list[int]]], size: int) -> tuple[list[str], Floats]:
        rows = [ids for _, ids in batch]
        input_ids = torch.tensor(rows + rows[:1] * (size - len(rows)), dtype=torch.long, device=self._device)
        with torch.inference_mode():
            output = self._model(input_ids)
        return [text for text, _ in batch], np.asarray(output[: len(batch)].float().cpu().numpy())
